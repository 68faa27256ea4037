"""The note for the session hook. It writes nothing, and parses nothing if HOT_STATE.md is valid."""

from hotstate.bundle.snapshot import Snapshot
from hotstate.bundle.tasks import choose_workstream
from hotstate.note.body import Body
from hotstate.note.frame import Frame
from hotstate.note.hot_state import HotStateFile


def deliver(snapshot: Snapshot, trigger: str) -> tuple[str, Body]:
    """The text and the body of this chat's note, exactly as `compile_note` gives them."""
    workstream = choose_workstream(snapshot)
    stored = HotStateFile(snapshot)
    body = stored.valid_body()
    frame = Frame(snapshot, workstream, trigger, ignored=False)
    if body is not None and body.variant == frame.variant and stored.has_current_flags():
        return frame.around(body), body

    from hotstate.memory.store import Store
    from hotstate.note.compile import compile_note

    note = compile_note(Store(snapshot), workstream, trigger)
    return note.text, note.body
