"""The session hook: inject the note. It writes nothing and reads no transcript."""

from hotstate.hooks.event import Event, Reply
from hotstate.note.deliver import deliver


def inject_note(event: Event) -> Reply:
    trigger = event.field("source")
    if event.name == "SubagentStart" or event.subagent:
        trigger = "subagent"
    text, body = deliver(event.snapshot, trigger)
    if body.problems:
        return Reply(text, "hotstate: part of the memory is not in the note. Run doctor.")
    return Reply(text)
