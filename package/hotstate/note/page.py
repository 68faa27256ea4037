"""The entries' part of the note: what each costs, and how they are laid out."""

from hotstate.entry import Entry
from hotstate.layout import KIND_FILES, plural
from hotstate.note.entry_text import flags_of, quote, quoted_text, with_marks
from hotstate.note.subjects import naming_text
from hotstate.text.strings import shared_length, size

_UNDATED_KINDS = ("policy", "preference")  # they hold until changed, so their age says nothing
Key = tuple[str, ...]  # names a label, so that it is paid for once

FOR_TASK, LATER_ENTRY = "relevant to the task", "later, and on the same subject as another"
TASK_REASONS = (FOR_TASK, LATER_ENTRY)


class Page:
    """Entries by kind, each under its context. A date stands once, before its run of entries."""

    def __init__(self, room: int, entries: list[Entry], with_outdated: bool) -> None:
        """`entries` are all that may be added, in file order."""
        self.room, self._with_outdated = room, with_outdated
        self.lines: dict[Entry, str] = {}
        self.reasons: dict[Entry, str] = {}  # why each entry got its place
        self.named: set[Entry] = set()  # their line only says how to open them
        self.spent = dict.fromkeys(KIND_FILES, 0)
        self.left_to_state = 0  # bytes, beyond the third that it always has
        self.overflow: list[Entry] = []  # the policies and pins that are not shown whole
        self._year = max((entry.added for entry in entries), default="")[:4]
        self._sections = _section_keys(entries)
        self._labels: set[Key] = set()
        self._costs: dict[Entry, int] = {}

    def has_whole(self, entry: Entry) -> bool:
        return entry in self.lines and entry not in self.named

    def add(self, entry: Entry, reason: str) -> bool:
        """Show `entry` whole, in the place of the line that names it. False if it does not fit."""
        if self.has_whole(entry):
            return True
        if len(entry.text) > 4 * (self.room + self._costs.get(entry, 0)):
            return False
        margin = "  " * (len(entry.context) + 1)
        flags = flags_of(entry, with_outdated=self._with_outdated)
        if entry.member_ids:  # it is a list itself, so its flags go before it
            text = quoted_text(entry, margin[2:])
            text = f"- ({'; '.join(flags)}):\n{margin[2:]}{text}" if flags else text
        else:
            text = "- " + with_marks(quoted_text(entry, margin), flags, margin)
        if is_added := self._put(entry, reason, text):
            self.named.discard(entry)
        return is_added

    def name(self, entry: Entry, reason: str) -> bool:
        """Show only what `entry` is about, and how to open it."""
        if entry in self.lines:
            return True
        if is_added := self._put(entry, reason, "- " + naming_text(entry, with_heading=False)):
            self.named.add(entry)
        return is_added

    def _put(self, entry: Entry, reason: str, text: str) -> bool:
        reason = self.reasons.get(entry, reason)
        labels = self._labels_of(entry, reason)
        own = size(text) + 2 * len(entry.context) + 1
        overhead = sum(size(label) for key, label in labels.items() if key not in self._labels)
        cost = own + overhead - self._costs.get(entry, 0)
        if cost > self.room:
            return False
        self.lines[entry], self.reasons[entry], self._costs[entry] = text, reason, own
        self._labels.update(labels)
        self.room -= cost
        self.spent[entry.kind] += cost
        return True

    def render(self) -> str:
        written: set[Key] = set()
        parts = []
        for entry in self._in_reading_order():
            labels = self._labels_of(entry, self.reasons[entry])
            *above, date = ("" if key in written else label for key, label in labels.items())
            written.update(labels)
            parts += [*above, f"{'  ' * len(entry.context)}- {date}{self.lines[entry][2:]}\n"]
        return "".join(parts)

    def _in_reading_order(self) -> list[Entry]:
        """File order. Entries that share dates follow, newest first.

        They come last, or an undated entry would seem to share the date above it.
        """
        entries = sorted(self.lines, key=lambda entry: entry.place)
        first_place: dict[Key, int] = {}
        places = {}
        for place, entry in enumerate(entries):
            keys = self._sections.get(entry, [])
            places[entry] = [*(first_place.setdefault(key, place) for key in keys), place]
        entries.sort(key=places.__getitem__)
        dated = {entry for entry in entries if self._date(entry) and not is_part_of_document(entry)}
        entries.sort(key=lambda entry: entry.date if entry in dated else "9", reverse=True)
        return sorted(entries, key=lambda entry: list(KIND_FILES).index(entry.kind))

    def _labels_of(self, entry: Entry, reason: str) -> dict[Key, str]:
        """The section title, context and date that `entry` needs. Entries share equal keys."""
        labels: dict[Key, str] = {(entry.kind,): f"## {plural(entry.kind).title()}\n"}
        for depth, key in enumerate(self._sections.get(entry, [])):
            title = entry.context[depth]
            colon = "" if title.endswith((".", "。", "!", "?")) else ":"
            labels[key] = f"{'  ' * depth}- {quote(title, '')}{colon}\n"
        # An entry that the task brought in may be old, so it says its date itself.
        is_shared = reason not in TASK_REASONS and not is_part_of_document(entry)
        date_key = ("date", entry.kind, entry.date if is_shared else entry.id)
        return labels | {date_key: self._date(entry)}

    def _date(self, entry: Entry) -> str:
        if entry.kind in _UNDATED_KINDS or not entry.date:
            return ""
        return entry.date.removeprefix(self._year + "-") + " "


def _section_keys(entries: list[Entry]) -> dict[Entry, list[Key]]:
    """A key for each heading above an entry. Two sections of one title have different keys."""
    keys: dict[Entry, list[Key]] = {}
    above: tuple[str, ...] = ()
    path: list[Key] = []
    for place, entry in enumerate(entry for entry in entries if entry.context):
        titles = (entry.kind, *entry.context)
        path = path[: max(0, shared_length(titles, above) - 1)]
        path += [(str(place), str(depth)) for depth in range(len(path), len(entry.context))]
        keys[entry], above = path, titles
    return keys


def is_part_of_document(entry: Entry) -> bool:
    """Whether its place in the file says more than its age. A writer puts what matters first."""
    if entry.context or entry.number or entry.gives_context or entry.member_ids:
        return True
    return entry.kind in _UNDATED_KINDS and (not entry.added or entry.is_imported)
