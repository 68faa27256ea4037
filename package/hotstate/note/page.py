"""The entries' part of the note: what each costs, and how they are laid out."""

from hotstate.layout import KIND_FILES, plural
from hotstate.markdown.entry import Entry
from hotstate.note.body import NOTE_BYTES
from hotstate.note.entry_text import cut_mark, marks_of, quote
from hotstate.note.order import is_part_of_document
from hotstate.note.passage import Gap, Passage
from hotstate.text.strings import clip, size

_UNDATED_KINDS = ("policy", "preference")  # they hold until changed, so their age says nothing
_SHORTEST = 90
_LEAST_LINE = 5
Key = tuple[str, ...]  # names a label, so that it is paid for and written once

FOR_TASK, NEWER_DECISION = "relevant to the task", "newer than a related decision"
TASK_REASONS = (FOR_TASK, NEWER_DECISION)


class Page:
    """Entries by kind, each under its context. A date stands once, before its run of entries."""

    def __init__(
        self, room: int, year: str, with_outdated: bool, passages: dict[str, Passage]
    ) -> None:
        self.room, self._with_outdated = room, with_outdated
        self.lines: dict[Entry, str] = {}
        self.reasons: dict[Entry, str] = {}  # why each entry got its place
        self.shortened: set[Entry] = set()
        self.spent = dict.fromkeys(KIND_FILES, 0)
        self.left_to_state = 0  # bytes, beyond the third that it always has
        self._year = year
        self._labels: set[Key] = set()
        self._passages = passages
        self._gaps: dict[str, list[Gap]] = {}  # by passage
        self._arriving_whole = ""  # the passage that is being added at once

    def add_passage(self, entry: Entry, reason: str, at_most: int) -> bool:
        """Show the whole section of `entry`, or change nothing."""
        passage = self._passages.get(entry.passage)
        if not passage or len(passage.entries) > at_most // _LEAST_LINE:
            return False
        missing = [other for other in passage.entries if other not in self.lines]
        if sum(size(other.text) for other in missing) > min(at_most, self.room):
            return False
        before = {
            name: value.copy() if isinstance(value, dict | set) else value
            for name, value in vars(self).items()
            if name != "_passages"
        }
        self._arriving_whole = entry.passage
        is_whole = all(self.add(other, reason) for other in missing)
        self._arriving_whole = ""
        if not is_whole:
            vars(self).update(before)
        return is_whole

    def conclusions_of(self, entry: Entry) -> list[Entry]:
        passage = self._passages.get(entry.passage)
        return [e for e in passage.conclusions() if e not in self.lines] if passage else []

    def add(self, entry: Entry, reason: str, at_most: int | None = None) -> bool:
        """Show `entry` whole, or cut to `at_most` bytes if that is given. False if it can't be."""
        if at_most is None and len(entry.text) > 4 * self.room:
            return False
        labels = self._labels_of(entry, reason)
        overhead = sum(size(text) for key, text in labels.items() if key not in self._labels)
        marks, margin = marks_of(entry, self._with_outdated), "  " * (len(entry.context) + 1)
        number = f"{entry.number} " if entry.number else ""
        text = whole = number + quote(entry.text[: 8 * NOTE_BYTES], margin)
        if _is_shown_as_label(entry):
            text = whole = ""
        else:
            overhead += len(margin + "\n")
        freed = size(self.lines[entry]) + overhead if entry in self.lines else 0
        gaps = self._gaps_with(entry)
        overhead += _cost_of(gaps) - _cost_of(self._gaps.get(entry.passage, []))
        available = self.room + freed - overhead - size(marks)
        if at_most is not None and min(at_most, available) >= _SHORTEST:
            text = clip(whole, min(at_most, available), cut_mark(entry))
        if size(text) > available:
            return False
        self.lines[entry] = text + marks
        self.reasons[entry] = reason
        self._labels.update(labels)
        self._gaps[entry.passage] = gaps
        if text == whole:
            self.shortened.discard(entry)
        else:
            self.shortened.add(entry)
        cost = size(self.lines[entry]) + overhead - freed
        self.room -= cost
        self.spent[entry.kind] += cost
        return True

    def _gaps_with(self, entry: Entry) -> list[Gap]:
        key = entry.passage
        if key not in self._passages or key == self._arriving_whole:
            return []
        return self._passages[key].gaps({entry, *(e for e in self.lines if e.passage == key)})

    def render(self) -> str:
        gaps = {(gap.beside, gap.is_before): gap for found in self._gaps.values() for gap in found}
        written: set[Key] = set()
        parts = []
        for entry in self._in_reading_order():
            labels = self._labels_of(entry, self.reasons[entry])
            *above, date = ("" if key in written else label for key, label in labels.items())
            written.update(labels)
            if gap := gaps.get((entry, True)):
                above.insert(1 + len(gap.context), _line_of(gap))
            parts += above
            if not _is_shown_as_label(entry):
                parts.append(f"{'  ' * len(entry.context)}- {date}{self.lines[entry]}\n")
            if gap := gaps.get((entry, False)):
                parts.append(_line_of(gap))
        return "".join(parts)

    def _in_reading_order(self) -> list[Entry]:
        """File order, with equal contexts together. Entries that share dates follow, newest first.

        They come last, or an undated entry would seem to share the date above it.
        """
        entries = sorted(self.lines, key=lambda entry: entry.place)
        first_place: dict[Key, int] = {}
        places = {}
        for place, entry in enumerate(entries):
            keys = _context_keys(entry)
            places[entry] = [*(first_place.setdefault(key, place) for key in keys), place]
        entries.sort(key=places.__getitem__)
        entries.sort(key=lambda e: e.date if self._shares_date(e) else "9", reverse=True)
        return sorted(entries, key=lambda entry: list(KIND_FILES).index(entry.kind))

    def _shares_date(self, entry: Entry) -> bool:
        return bool(self._date(entry)) and not is_part_of_document(entry)

    def _labels_of(self, entry: Entry, reason: str) -> dict[Key, str]:
        """The section title, context and date that `entry` needs. Entries share equal keys."""
        labels: dict[Key, str] = {(entry.kind,): f"## {plural(entry.kind).title()}\n"}
        for depth, key in enumerate(_context_keys(entry)):
            colon = "" if key[-1].endswith((".", "。", "!", "?")) else ":"
            labels[key] = f"{'  ' * depth}- {quote(key[-1], '')}{colon}\n"
        # An entry that the task brought in may be old, so it says its date itself.
        is_shared = reason not in TASK_REASONS and not is_part_of_document(entry)
        date_key = ("date", entry.kind, entry.date if is_shared else entry.id)
        return labels | {date_key: "" if _is_shown_as_label(entry) else self._date(entry)}

    def _date(self, entry: Entry) -> str:
        if entry.kind in _UNDATED_KINDS or not entry.date:
            return ""
        return entry.date.removeprefix(self._year + "-") + " "


def _line_of(gap: Gap) -> str:
    return f"{'  ' * len(gap.context)}- {gap.text}\n"


def _cost_of(gaps: list[Gap]) -> int:
    return sum(size(_line_of(gap)) for gap in gaps)


def _is_shown_as_label(entry: Entry) -> bool:
    """The entry's words are in a label, and would stand twice if it had a line of its own."""
    return bool(entry.stands_for) and not marks_of(entry)


def _context_keys(entry: Entry) -> list[Key]:
    context = entry.stands_for if _is_shown_as_label(entry) else entry.context
    return [(entry.kind, *context[: depth + 1]) for depth in range(len(context))]
