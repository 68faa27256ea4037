"""The prompt hook: entries that are relevant to a prompt and that the chat does not have yet."""

from hotstate.cues.match import with_newer_decisions
from hotstate.hooks.delivery import Delivery
from hotstate.hooks.event import Event, Reply
from hotstate.search.rank import relevant_to

MOST_RECALLED = 3


def add_relevant_entries(event: Event) -> Reply | None:
    if not event.context.chat or event.subagent or not event.field("prompt"):
        return None
    memory = event.deliverable()
    entries = memory.index.entries()
    positions = relevant_to(event.field("prompt"), [entry.full_text for entry in entries])
    with event.chat_record() as record:
        delivery = Delivery(event.context, record, memory)
        matches = [entries[position] for position in positions]
        delivery.add_offers(
            with_newer_decisions(matches, memory.index, delivery.is_new, MOST_RECALLED)
        )
    return Reply(delivery.text()) if delivery.text() else None
