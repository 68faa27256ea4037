"""The text that a hook injects. It writes nothing, and parses nothing if HOT_STATE.md holds."""

import time

from hotstate.bundle.layout import DEFAULT_WORKSTREAM, HOT_STATE
from hotstate.bundle.snapshot import Snapshot
from hotstate.bundle.workstreams import stamp_of
from hotstate.note import invocation
from hotstate.note.budget import BODY_BYTES, NOTE_BYTES
from hotstate.note.frame import STATE_HEADING, Frame, label_state
from hotstate.note.hot_state import HotFile
from hotstate.text.strings import size

_IGNORED = f"{HOT_STATE} was written by hand and is not used: save in the memory files.\n"


def deliver(snapshot: Snapshot, workstream: str, source: str) -> str:
    context, today = snapshot.context, time.strftime("%Y-%m-%d")
    stored = HotFile(snapshot)
    frame = Frame(
        source,
        snapshot.last_change(),
        invocation.command(context),
        invocation.index_path(context),
        label_state(workstream, stamp_of(snapshot, workstream), context.branch, today),
        _IGNORED if stored.hand_written else "",
    )
    # An unusually long frame (a deep folder, long branch names) takes its room from the body.
    room = min(BODY_BYTES, NOTE_BYTES - size(frame.largest_overhead()) + size(STATE_HEADING))
    applies = workstream == DEFAULT_WORKSTREAM and size(stored.body) <= room == BODY_BYTES
    if applies and stored.verdict(today)[0] in ("PASS", "DEGRADED"):
        return frame.around(stored.body)

    from hotstate.memory.store import Store
    from hotstate.note.body import Body

    return frame.around(Body(Store(snapshot), workstream, today, room).render())
