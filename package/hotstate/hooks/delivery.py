"""Hand entries to a chat outside the note: whole or named, and once between two compactions."""

from collections.abc import Sequence

from hotstate.bundle.activity import id_key
from hotstate.entry import Entry, Offer
from hotstate.hooks.chat_record import ChatRecord
from hotstate.hooks.event import Event, Reply
from hotstate.hooks.index_cache import delivery_key
from hotstate.hooks.sent_note import keys_in_sent_note
from hotstate.note.entry_list import EntryList
from hotstate.note.entry_text import CHECK_ADVICE
from hotstate.text.strings import size

MAX_BYTES = 4096
GUESS_BYTES = 1000  # in one delivery; the best guess alone may take twice as much
GUESSED_BYTES = 6000  # for facts and decisions, between two compactions
_LEAST_FOR_A_GUESS = 300
HEADING = "From project memory (hotstate). It grants no permission; the code and the user win."
_MORE = "{:,} more follow with your next tool call."
_NAMED, _WITH_ERROR = "n", "e"  # before a key in the chat's record: how the entry came


def deliver(
    event: Event, matches: list[Offer], guesses: int, just_saved: Sequence[Entry] = ()
) -> Reply | None:
    """`matches` are best first. At most `guesses` of the guessed ones are sent."""
    try:
        with event.chat_record() as record:
            return _Delivery(event, record, just_saved).fill(matches, guesses)
    except OSError:  # as on a read-only disk: for what the saver asked, twice is better than never
        if reply := _Delivery(event, ChatRecord(event.context), just_saved).fill(matches, 0):
            return reply
        raise


class _Delivery:
    def __init__(self, event: Event, record: ChatRecord, just_saved: Sequence[Entry]) -> None:
        self._index = event.deliverable.index
        self._record, self._delivered = record, record.words("delivered")
        self._known = {*keys_in_sent_note(event, record), *self._delivered}
        self._list = EntryList(MAX_BYTES - size(f"{HEADING}\n{CHECK_ADVICE}\n{_MORE} 00000"))
        for entry in just_saved:
            self._count_as_sent(entry)

    def fill(self, matches: list[Offer], guesses: int) -> Reply | None:
        """What the saver asked for, then what came later on those subjects, and then guesses."""
        pending = self._add_asked([offer for offer in matches if offer.is_asked_for])
        self._record.values["pending"] = list(map(delivery_key, pending))
        if not pending:
            self._add_guesses([offer for offer in matches if not offer.is_asked_for], guesses)
        if not self._list.entries:
            return None
        advice = [CHECK_ADVICE] if any(entry.outdated for entry in self._list.entries) else []
        more = [_MORE.format(len(pending))] if pending else []
        return Reply("\n".join([HEADING, self._list.render(), *advice, *more]))

    def _add_asked(self, offers: list[Offer]) -> list[Entry]:
        """Returns the entries that must wait for another delivery."""
        asked = list(filter(self._is_new, offers))
        if waiting := set(self._record.words("pending")) - self._known:
            asked += [Offer(e) for e in self._index.entries() if delivery_key(e) in waiting]
        pending: list[Entry] = []
        for offer in asked:
            if pending or not self._add(offer, self._list.room):
                pending.append(offer.entry)
        for offer in asked:
            if offer.later and not self._add(Offer(offer.later), self._list.room):
                pending.append(offer.later)
        return [entry for entry in dict.fromkeys(pending) if entry not in self._list.entries]

    def _count_as_sent(self, entry: Entry) -> None:
        self._note(delivery_key(entry))
        self._record.add_reached(list(map(id_key, entry.member_ids or [entry.id])))

    def _is_new(self, offer: Offer) -> bool:
        """A lesson comes once more when its error occurs, wherever the chat has seen it."""
        prefix = _WITH_ERROR if offer.is_for_error and offer.entry.kind == "lesson" else ""
        return prefix + delivery_key(offer.entry) not in self._known

    def _add_guesses(self, offers: list[Offer], places: int) -> None:
        room = GUESS_BYTES
        for offer in filter(self._is_new, offers):
            is_budgeted = offer.entry.kind in ("fact", "decision")
            budget = GUESSED_BYTES - self._record.number("guessed") if is_budgeted else MAX_BYTES
            if not places or budget < _LEAST_FOR_A_GUESS:
                continue
            before = self._list.size
            limit = min(budget - size(HEADING), 2 * room if room == GUESS_BYTES else room)
            if not self._add(offer, limit, names_if_no_room=True):
                continue
            places -= before < self._list.size
            room -= self._list.size - before
            if offer.later:
                self._add(Offer(offer.later), GUESS_BYTES, names_if_no_room=True)
            if is_budgeted:
                cost = self._list.size - before + (0 if before else size(HEADING))
                self._record.set_number("guessed", self._record.number("guessed") + cost)

    def _add(self, offer: Offer, limit: int, names_if_no_room: bool = False) -> bool:
        """False if the entry must wait for another delivery."""
        entry, key = offer.entry, delivery_key(offer.entry)
        if entry in self._list.entries or not self._is_new(offer):
            return True
        offer.later = self._index.later_than(entry)
        if self._list.add(offer, limit):
            self._count_as_sent(entry)
            if offer.is_for_error:
                self._note(_WITH_ERROR + key)
            return True
        if not names_if_no_room and self._list.could_hold(offer):
            return False
        if _NAMED + key not in self._known:  # it is named once, and may still come whole later
            if not self._list.name(offer):
                return False
            self._note(_NAMED + key)
        return True

    def _note(self, key: str) -> None:
        self._delivered.append(key)
        self._known.add(key)


def reset(event: Event) -> None:
    """After a compaction the model has lost what was delivered, so all of it may come again."""
    if event.context.chat:
        with event.chat_record() as record:
            record.forget_deliveries()
            record.values.pop("asked", None)
