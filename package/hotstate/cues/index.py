"""The entries that may be shown, in a form that can be searched without parsing any Markdown.

It is one line of text for each entry, so a search is a plain `find`. A tool hook can't afford to
parse thousands of entries, and here it only builds the few `Entry` objects that it finds.
"""

from collections.abc import Callable

from hotstate.markdown.entry import Entry
from hotstate.markdown.fields import FIELDS

_FIELD, _PAIR, _NEWLINE = "\x1f", "\x1e", "\x1d"
_ESCAPES = {ord(_FIELD): " ", ord(_PAIR): " ", ord(_NEWLINE): " ", ord("\n"): _NEWLINE}
_KEPT_FIELDS = [key for key, field in FIELDS.items() if field.delivered]
_SCOPED = "S"  # the last field of a line whose entry has a `path` or `before` field

MOST_HOLDERS = 50
# For one tool call. Once both are used up, further words are not looked up.
_SEARCHED_BYTES = 30_000_000
_SEARCHED_WORDS = 20


class EntryIndex:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.check_anchors: Callable[[str], list[str]] | None = None
        self._lowercase = b""
        self._parsed: dict[int, Entry] = {}
        self._holders: dict[str, list[Entry]] = {}

    def __len__(self) -> int:
        return self.data.count(b"\n")

    def holding(self, word: str) -> list[Entry]:
        """Up to MOST_HOLDERS entries whose line contains `word`, whatever its ASCII case."""
        if word not in self._holders:
            searched = len(self._holders)
            if searched >= _SEARCHED_WORDS and searched * len(self.data) > _SEARCHED_BYTES:
                return []
            self._lowercase = self._lowercase or self.data.lower()
            needle = word.encode(errors="replace").lower()
            self._holders[word] = self._find(self._lowercase, needle, MOST_HOLDERS)
        return self._holders[word]

    def scoped(self) -> list[Entry]:
        """The entries that have a `path` or `before` field, in file order."""
        return self._find(self.data, f"{_FIELD}{_SCOPED}\n".encode())[::-1]

    def of_kind(self, kind: str) -> list[Entry]:
        return self._find(self.data, f"{_FIELD}{kind.upper()}{_FIELD}".encode())[::-1]

    def entries(self) -> list[Entry]:
        return self._find(self.data, b"\n")[::-1]

    def _find(self, searched: bytes, needle: bytes, limit: int = -1) -> list[Entry]:
        """From the end, so that of too many the newest are kept."""
        found: list[Entry] = []
        at = searched.rfind(needle) if needle else -1
        while at >= 0 and len(found) != limit:
            start = searched.rfind(b"\n", 0, at) + 1
            if start not in self._parsed:
                line = self.data[start : self.data.index(b"\n", at)]
                self._parsed[start] = _parse_line(line.decode(errors="replace"))
                self._parsed[start].check_anchors = self.check_anchors
            found.append(self._parsed[start])
            at = searched.rfind(needle, 0, start)
        return found


def build_index(entries: list[Entry]) -> EntryIndex:
    return EntryIndex("".join(map(_format_line, entries)).encode(errors="replace"))


def _format_line(entry: Entry) -> str:
    meta = {"path": entry.scope} | entry.meta if entry.scope else entry.meta
    pairs = [f"{key}={_escaped(meta[key])}" for key in _KEPT_FIELDS if key in meta]
    fields = (
        _escaped(entry.id),
        entry.kind.upper(),
        entry.added,
        str(entry.start),
        _escaped(entry.heading),
        _escaped(entry.text),
        _PAIR.join(pairs),
        _escaped("|".join(entry.changed)),
        entry.number,
        _SCOPED if "before" in meta or ("path" in meta and entry.paths) else "",
    )
    return _FIELD.join(fields) + "\n"


def _parse_line(line: str) -> Entry:
    fields = line.replace(_NEWLINE, "\n").split(_FIELD)
    stored_id, kind, added, start, heading, text, pairs, changed, number, _ = fields
    meta = {}
    if pairs:
        for pair in pairs.split(_PAIR):
            key, _, value = pair.partition("=")
            meta[key] = value
    entry = Entry(kind.lower(), text, heading, stored_id, added, meta, int(start))
    entry.number = number
    if changed:
        entry.changed = tuple(changed.split("|"))
    return entry


def _escaped(text: str) -> str:
    return text if text.isprintable() else text.translate(_ESCAPES)
