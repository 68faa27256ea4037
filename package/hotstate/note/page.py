"""The entries' part of the note: what each costs, and how they are laid out."""

from hotstate.bundle.layout import KIND_FILES, plural
from hotstate.markdown.entry import Entry
from hotstate.note.budget import NOTE_BYTES
from hotstate.note.entry_text import cut_mark, marks_of
from hotstate.note.quote import quote
from hotstate.text.strings import clip, size

_UNDATED_KINDS = ("policy", "preference")  # they hold until changed, so their age says nothing
_SHORTEST = 70

FOR_TASK, NEWER_DECISION = "relevant to the task", "newer than a related decision"
TASK_REASONS = (FOR_TASK, NEWER_DECISION)


class Page:
    """Entries grouped by kind, then heading. A date stands once, before its run of entries."""

    def __init__(self, room: int, year: str) -> None:
        self.room = room
        self.lines: dict[Entry, str] = {}
        self.reasons: dict[Entry, str] = {}  # why each entry got its place
        self.shortened: set[Entry] = set()
        self.spent = dict.fromkeys(KIND_FILES, 0)
        self._year = year
        self._labels: set[tuple[str, ...]] = set()

    def add(self, entry: Entry, reason: str, at_most: int | None = None) -> bool:
        """Show `entry` whole, or cut to `at_most` bytes if that is given. False if it can't be."""
        if at_most is None and len(entry.text) > 4 * self.room:
            return False
        labels = self._labels_of(entry, reason)
        overhead = sum(size(text) for key, text in labels.items() if key not in self._labels)
        overhead += len("  - \n" if entry.heading else "- \n")
        freed = size(self.lines[entry]) + overhead if entry in self.lines else 0
        marks = marks_of(entry)
        available = self.room + freed - overhead - size(marks)
        text = whole = quote(entry.text[: 8 * NOTE_BYTES], "    " if entry.heading else "  ")
        if at_most is not None and min(at_most, available) >= _SHORTEST:
            text = clip(whole, min(at_most, available), cut_mark(entry))
        if size(text) > available:
            return False
        self.lines[entry] = text + marks
        self.reasons[entry] = reason
        self._labels.update(labels)
        if text == whole:
            self.shortened.discard(entry)
        else:
            self.shortened.add(entry)
        cost = size(self.lines[entry]) + overhead - freed
        self.room -= cost
        self.spent[entry.kind] += cost
        return True

    def render(self) -> str:
        # Undated entries come first, or they would seem to share the date above them.
        entries = sorted(self.lines, key=lambda entry: entry.start)
        entries.sort(key=lambda e: e.date or "9" if self._date(e) else "9", reverse=True)
        entries.sort(key=lambda entry: (list(KIND_FILES).index(entry.kind), entry.heading))
        written: set[tuple[str, ...]] = set()
        parts = []
        for entry in entries:
            labels = self._labels_of(entry, self.reasons[entry])
            section, heading, date = ("" if key in written else labels[key] for key in labels)
            written.update(labels)
            margin = "  " if entry.heading else ""
            parts.append(f"{section}{heading}{margin}- {date}{self.lines[entry]}\n")
        return "".join(parts)

    def _labels_of(self, entry: Entry, reason: str) -> dict[tuple[str, ...], str]:
        """The section title, heading and date that `entry` needs. Entries share equal keys."""
        own_date = entry.id if reason in TASK_REASONS else ""  # it may be old, so say so each time
        heading = quote(entry.heading, "")
        heading = heading if entry.kind == "policy" else clip(heading, 160)
        return {
            (entry.kind,): f"## {plural(entry.kind).title()}\n",
            (entry.kind, entry.heading): f"- {heading}:\n" if entry.heading else "",
            (entry.kind, entry.heading, entry.date, own_date): self._date(entry),
        }

    def _date(self, entry: Entry) -> str:
        if entry.kind in _UNDATED_KINDS or not entry.date:
            return ""
        return entry.date.removeprefix(self._year + "-") + " "
