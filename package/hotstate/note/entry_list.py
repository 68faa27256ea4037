"""Entries as a list for a delivery outside the note. What several share is said once."""

from hotstate.entry import Entry, Offer
from hotstate.note.entry_text import conditions_of, flags_of, quote, quoted_text, with_marks
from hotstate.text.strings import one_line, size


class EntryList:
    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._offers: list[Offer] = []
        self._named: list[str] = []
        self.entries: list[Entry] = []  # whole or named
        self.size = 0

    @property
    def room(self) -> int:
        return self._limit - self.size

    def could_hold(self, offer: Offer) -> bool:
        """Whether the entry would fit if it were the only one."""
        return size(_render([offer])) <= self._limit

    def add(self, offer: Offer, limit: int) -> bool:
        """Add the entry whole, if that takes at most `limit` bytes."""
        grown = size("\n".join([_render([*self._offers, offer]), *self._named]))
        if grown - self.size > min(limit, self.room):
            return False
        self._offers.append(offer)
        self.entries.append(offer.entry)
        self.size = grown
        return True

    def name(self, offer: Offer) -> bool:
        from hotstate.note.subjects import naming_text  # most deliveries never need it

        line = with_marks(f"- {_label(offer.entry)}: {naming_text(offer.entry)}", _later(offer), "")
        if size(line) >= self.room:
            return False
        self._named.append(line)
        self.entries.append(offer.entry)
        self.size += size(line) + 1
        return True

    def render(self) -> str:
        return "\n".join(filter(None, [_render(self._offers), *self._named]))


def _render(offers: list[Offer]) -> str:
    by_conditions: dict[tuple[str, ...], list[Offer]] = {}
    for offer in offers:
        by_conditions.setdefault(tuple(conditions_of(offer.entry)), []).append(offer)
    lines = []
    for conditions, group in by_conditions.items():
        said = conditions if len(group) > 1 else ()
        if said:
            lines.append(f"- These are {'; '.join(said)}:")
        lines += _items(group, said, "  " if said else "")
    return "\n".join(lines)


def _items(offers: list[Offer], said: tuple[str, ...], margin: str) -> list[str]:
    """Neighbours with the same heading stand under one line that has it."""
    lines = []
    headings = [offer.entry.heading for offer in offers]
    for at, offer in enumerate(offers):
        heading = quote(headings[at], "")
        is_continued = headings[at - 1 : at] == [headings[at]]
        if heading and (is_continued or headings[at + 1 : at + 2] == [headings[at]]):
            lines += [] if is_continued else [f"{margin}- {heading}:"]
            lines.append(_item(offer, "", said, margin + "  "))
        else:
            lines.append(_item(offer, heading, said, margin))
    return lines


def _item(offer: Offer, heading: str, said: tuple[str, ...], margin: str) -> str:
    entry, inner = offer.entry, margin + "  "
    flags = [flag for flag in flags_of(entry) if flag not in said]
    start, text = f"{margin}- {_label(entry)}:", quoted_text(entry, inner)
    if entry.member_ids:
        title = with_marks(f"{start} {heading}".rstrip(), flags, inner)
        return f"{with_marks(title, _later(offer), inner)}\n{inner}{text}"
    if heading:
        start += f" {heading}:"
    gap = f"\n{inner}" if heading and text.startswith(("```", "~~~", "|")) else " "
    return with_marks(start + gap + text, flags + _later(offer), inner)


def _label(entry: Entry) -> str:
    return " ".join(filter(None, (entry.kind, one_line(entry.id, 20), entry.date)))


def _later(offer: Offer) -> list[str]:
    later = offer.later
    return [f"compare the newer {later.kind} {one_line(later.id, 20)}"] if later else []
