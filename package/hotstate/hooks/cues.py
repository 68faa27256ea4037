"""After a tool call: the rules for the files that it touched, and entries that name what it did."""

import re

from hotstate.clients.running import running
from hotstate.cues.call import read_call
from hotstate.cues.index import EntryIndex
from hotstate.cues.match import MOST_GUESSES, best_matches
from hotstate.entry import Entry
from hotstate.event_table import FAILURE_EVENT
from hotstate.hooks.delivery import deliver
from hotstate.hooks.event import Event, Reply


def add_cues(event: Event) -> Reply | None:
    context = event.context
    if not context.chat:
        return None
    chat = running(context.client)
    succeeded = event.name != FAILURE_EVENT and chat.call_succeeded(event.payload)
    call = read_call(event.payload, context.workspace, context.cwd, succeeded)
    index = event.deliverable.index
    just_saved = _just_saved(event, index)
    return deliver(event, best_matches(call, index), MOST_GUESSES, just_saved)


def _just_saved(event: Event, index: EntryIndex) -> list[Entry]:
    """The chat has these from the reply of our own command. A rule still comes with its files."""
    reply = str(event.payload.get("tool_response"))
    ids = re.findall(r"Saved [a-z]+ ([0-9a-f]{8}): ", reply)[:20] if "Saved " in reply else []
    return [e for own in ids for e in index.holding(own) if e.id == own and not e.paths]
