"""The session hook: inject the note. It writes nothing and reads no transcript."""

from hotstate.bundle.snapshot import Snapshot
from hotstate.bundle.tasks import choose_workstream
from hotstate.hooks.event import Event, Reply
from hotstate.note.frame import Frame
from hotstate.note.hot_state import Body, HotStateFile


def note_for(snapshot: Snapshot, trigger: str) -> tuple[str, Body]:
    """Exactly what `compile_note` gives. Nothing is parsed if HOT_STATE.md is valid."""
    workstream = choose_workstream(snapshot)
    stored = HotStateFile(snapshot)
    body = stored.valid_body()
    frame = Frame(snapshot, workstream, trigger)
    if body is not None and body.variant == frame.variant and stored.has_current_flags():
        return frame.around(body), body

    from hotstate.memory.store import Store
    from hotstate.note.compile import compile_note

    note = compile_note(Store(snapshot), workstream, trigger)
    return note.text, note.body


def inject_note(event: Event) -> Reply:
    is_subagent = event.name == "SubagentStart" or event.subagent
    text, body = note_for(event.snapshot, "subagent" if is_subagent else event.field("source"))
    warning = "hotstate: part of the memory is not in the note. Run doctor."
    return Reply(text, warning if body.problems else "")
