"""The session hook: inject the note. It writes nothing and reads no transcript."""

from hotstate.bundle.snapshot import Snapshot
from hotstate.bundle.workstreams import choose_workstream
from hotstate.hooks.event import Event, Reply
from hotstate.note.deliver import deliver


def inject_note(event: Event) -> Reply:
    snapshot = Snapshot(event.context)
    trigger = "subagent" if event.name == "SubagentStart" else event.field("source")
    text = deliver(snapshot, choose_workstream(snapshot), trigger)
    if "\n## Problems" in text:
        return Reply(text, "hotstate: part of the memory is not in the note. Run doctor.")
    return Reply(text)
