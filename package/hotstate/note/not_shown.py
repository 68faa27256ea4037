"""The last lines of the body: a map of what is left out, with counts and subjects."""

from collections import Counter
from collections.abc import Collection

from hotstate.entry import DUPLICATE, Entry
from hotstate.layout import KIND_FILES, plural
from hotstate.memory.store import Store
from hotstate.note.subjects import cover, signs_of, topics
from hotstate.text.secrets import mask
from hotstate.text.strings import counted, one_line, size

_TOPIC_BYTES = 130
_SCOPE_BYTES = 400
_SIGN_BYTES = 500
_MOST_SIGNS = 40
_MOST_COUNTED = 2000


class NotShown:
    def __init__(
        self, store: Store, on: str, records: list[Entry], waiting: Collection[Entry]
    ) -> None:
        """`records` compete for the note. Those that are `waiting` arrive with a matching file."""
        self._waiting = _waiting_line(waiting)
        self._references = store.snapshot.extras
        self._records = list(records)
        self._hidden = {"expired": 0, "repeated": 0}
        for entry in store.entries:
            if entry.withheld_reason:  # for any other reason, it is listed as a problem
                self._hidden["repeated"] += entry.withheld_reason == DUPLICATE
            elif entry.expired(on):
                self._hidden["expired"] += 1
            elif entry.kind == "candidate":
                self._records.append(entry)

    def least_bytes(self) -> int:
        """What the lines need if every record is shown."""
        candidates = sum(entry.kind == "candidate" for entry in self._records)
        return size(self._lines(Counter(candidate=candidates), 0, {}))

    def reserved_bytes(self, by_sign: list[Entry]) -> int:
        """Enough for the lines, whichever entries are left out."""
        return size(self._lines(*_counted(self._records), {}) + _sign_line(by_sign)) + _TOPIC_BYTES

    def render(self, shown: Collection[Entry], by_sign: list[Entry], room: int) -> str:
        """Those of `by_sign` that are not shown are listed by their signs."""
        signed = dict.fromkeys(entry for entry in by_sign if entry not in shown)
        left_out = [entry for entry in self._records if entry not in shown and entry not in signed]
        sign_line = _sign_line(list(signed))
        counts, changed = _counted(left_out)
        kinds = counts.keys() - {"candidate"}
        by_kind = {kind: [e for e in left_out if e.kind == kind] for kind in KIND_FILES}
        most = min(8, 16 // max(1, len(kinds)))
        found = {kind: topics(by_kind[kind], most) for kind in KIND_FILES if kind in kinds}
        while size(sign_line + self._lines(counts, changed, found)) > room and any(found.values()):
            max(found.values(), key=len).pop()
        return sign_line + self._lines(counts, changed, found)

    def _lines(self, counts: Counter[str], changed: int, found: dict[str, list[str]]) -> str:
        parts = []
        for kind in filter(counts.get, KIND_FILES):
            about = f" ({', '.join(found[kind])})" if found.get(kind) else ""
            parts.append(counted(counts[kind], kind, plural(kind)) + about)
        parts += [f"{count:,} {reason}" for reason, count in self._hidden.items() if count]
        if self._references:
            names = ", ".join(name.rpartition("/")[2] for name in self._references[:4])
            count_text = counted(len(self._references), "reference")
            parts.append(f"{count_text} ({one_line(mask(names), 60)})")
        if not parts:
            return self._waiting
        warning = f" {changed:,} of these depend on files that changed." if changed else ""
        return f"{self._waiting}Not shown: {', '.join(parts)}.{warning}\n"


def _counted(entries: list[Entry]) -> tuple[Counter[str], int]:
    """How many there are of each kind, and how many depend on files that changed."""
    return Counter([entry.kind for entry in entries]), len([e for e in entries if e.changed])


def _waiting_line(entries: Collection[Entry]) -> str:
    counts = Counter(glob for entry in entries for glob in entry.paths)
    if not counts:
        return ""
    return f"More rules arrive when you read or edit: {_listed(counts, _SCOPE_BYTES)}\n"


def _sign_line(entries: list[Entry]) -> str:
    if not entries:
        return ""
    kinds = Counter(entry.kind for entry in entries)
    what = " and ".join(counted(count, kind, plural(kind)) for kind, count in kinds.items())
    counts = Counter(cover(entries[-_MOST_COUNTED:][::-1], signs_of, _MOST_SIGNS))
    return f"With their subjects, {what} will arrive: {_listed(counts, _SIGN_BYTES)}\n"


def _listed(counts: Counter[str], limit: int) -> str:
    """Each name is whole or left out."""
    listed: list[str] = []
    for name, count in counts.most_common(_MOST_SIGNS):
        item = f"{one_line(name, 4 * limit)} ({count})"
        if size(", ".join([*listed, item, "and 1,000 more"])) <= limit:
            listed.append(item)
    if rest := len(counts) - len(listed):
        listed.append(f"and {rest:,} more")
    return ", ".join(listed)
