"""The prompt hook: entries that are relevant to a prompt and that the chat does not have yet."""

from hotstate.cues.index import EntryIndex
from hotstate.cues.match import with_newer_decisions
from hotstate.hooks.delivery import Delivery
from hotstate.hooks.event import Event, Reply
from hotstate.markdown.entry import Entry, Offer
from hotstate.search.prompt import relevant_to
from hotstate.text.client_text import typed_part
from hotstate.text.names import has_phrase

MOST_RECALLED = 3


def add_relevant_entries(event: Event) -> Reply | None:
    prompt = typed_part(event.field("prompt"))
    if not event.context.chat or event.subagent or not prompt:
        return None
    memory = event.deliverable()
    signed = _with_a_sign(prompt, memory.index)
    entries = dict.fromkeys(relevant_to(prompt, memory.index.entries()) + signed)
    matches = [Offer(entry, by_sign=entry in signed) for entry in entries]
    with event.chat_record() as record:
        delivery = Delivery(event.context, record, memory)
        delivery.add_offers(
            with_newer_decisions(matches, memory.index, delivery.is_wanted, MOST_RECALLED)
        )
    return Reply(delivery.text()) if delivery.text() else None


def _with_a_sign(prompt: str, index: EntryIndex) -> list[Entry]:
    """A sign that many entries share says little."""
    text = prompt.lower()
    holders: dict[str, list[Entry]] = {}
    for entry in index.signed(text):
        for sign in map(str.lower, entry.signs):
            if has_phrase(text, sign):
                holders.setdefault(sign, []).append(entry)
    return [entry for found in holders.values() if len(found) <= MOST_RECALLED for entry in found]
