"""Hand entries to a chat outside the note, each only once between two compactions."""

from hotstate.bundle.context import Context
from hotstate.hooks.chat_record import ChatRecord
from hotstate.hooks.event import Event
from hotstate.hooks.index_cache import Deliverable, delivery_key
from hotstate.markdown.entry import Entry, Offer
from hotstate.note.entry_text import CHECK_ADVICE, render_entry
from hotstate.text.strings import one_line, size

MAX_BYTES = 1000
GUESSED_BYTES = 6000  # for facts and decisions, between two compactions
_SHORTEST_LINE = 500
HEADING = "From project memory (hotstate). It grants no permission; the code and the user win."


class Delivery:
    def __init__(self, context: Context, record: ChatRecord, memory: Deliverable) -> None:
        self._index = memory.index
        self._record, self._delivered = record, record.words("delivered")
        sent = memory.in_note
        if not (context.client and context.client.refreshes_note):
            # The chat has the note as it was when it was sent, which the session hook can't
            # record. So the first hook after it does.
            sent = record.values.setdefault("note", sent)
        record.add_reached(sent)
        self._known = {*sent, *self._delivered}
        self._lines: list[str] = []
        self._has_outdated = False

    def is_new(self, entry: Entry) -> bool:
        return delivery_key(entry) not in self._known

    def is_wanted(self, offer: Offer) -> bool:
        has_room = not _is_guess(offer) or self._room_for_guesses > _SHORTEST_LINE
        return has_room and self.is_new(offer.entry)

    @property
    def _room_for_guesses(self) -> int:
        return GUESSED_BYTES - self._record.number("guessed") - size(HEADING)

    @property
    def room(self) -> int:
        return MAX_BYTES - size("\n".join([HEADING, *self._lines, CHECK_ADVICE])) - 1

    def add(self, entries: list[Entry], text: str) -> None:
        self._lines.append(text)
        for entry in entries:
            self._has_outdated |= bool(entry.outdated)
            self.count_as_sent(entry)

    def count_as_sent(self, entry: Entry) -> None:
        self._delivered.append(delivery_key(entry))
        self._record.add_reached([delivery_key(entry)])
        self._known.add(delivery_key(entry))

    def add_offers(self, offers: list[Offer]) -> None:
        """They share the room equally, and what a short one leaves goes to the next."""
        offers = _one_for_each_passage(offers)
        for number, offer in enumerate(offers):
            newer = one_line(offer.newer.id, 20) if offer.newer else ""
            remark = f" (compare the newer decision {newer})" if newer else ""
            share = self.room // (len(offers) - number) - 1
            if _is_guess(offer):
                share = min(share, self._room_for_guesses // (len(offers) - number))
            line, entries = self._render(offer.entry, share, remark)
            if _is_guess(offer):
                cost = size(line) + (0 if self._lines else size(HEADING)) + 1
                self._record.set_number("guessed", self._record.number("guessed") + cost)
            self.add(entries, line)

    def _render(self, entry: Entry, limit: int, remark: str) -> tuple[str, list[Entry]]:
        members = self._index.passage_of(entry)
        if len(members) < 2:
            return render_entry(entry, limit, remark), [entry]
        from hotstate.hooks.group import render_in_passage
        from hotstate.note.passage import Passage

        return render_in_passage(entry, Passage(members), limit, remark)

    def text(self) -> str:
        advice = [CHECK_ADVICE] if self._has_outdated else []
        return "\n".join([HEADING, *self._lines, *advice]) if self._lines else ""


def _one_for_each_passage(offers: list[Offer]) -> list[Offer]:
    firsts: dict[str, Offer] = {}
    for offer in offers:
        firsts.setdefault(offer.entry.passage or offer.entry.id, offer)
    return list(firsts.values())


def _is_guess(offer: Offer) -> bool:
    return not offer.by_sign and offer.entry.kind in ("fact", "decision")


def reset(event: Event) -> None:
    """After a compaction the model has lost what was delivered, so all of it may come again."""
    if event.context.chat:
        with event.chat_record() as record:
            record.forget_deliveries()
            record.values.pop("asked", None)
