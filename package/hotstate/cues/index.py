"""The entries that may be shown, in a form that can be searched without parsing any Markdown.

It is one line of text for each entry, newest first, so a search is a plain `find`. A tool hook
can't afford to parse thousands of entries, and here it only builds the few that it finds.
"""

import re
from collections.abc import Callable
from functools import cached_property

from hotstate.entry import REVISED_KINDS, Entry
from hotstate.fields import FIELDS
from hotstate.json_types import TYPE_CHECKING
from hotstate.text.names import (
    code_spans,
    identifiers_in,
    is_path,
    plain_words,
    unspaced_runs,
    words_in,
)

if TYPE_CHECKING:
    from hotstate.search.related import Related

_FIELD, _PAIR, _NEWLINE, _SIGN = "\x1f", "\x1e", "\x1d", "\x1c"
_ESCAPES = dict.fromkeys(map(ord, (_FIELD, _PAIR, _NEWLINE, _SIGN)), " ") | {ord("\n"): _NEWLINE}
_KEPT_FIELDS = [key for key, field in FIELDS.items() if field.delivered]
_SCOPED = "S"  # the last field of a line whose entry has a `path` or `before` field

_PATTERN = "*"  # the key of every sign that has a wildcard

MOST_HOLDERS = 50
_MOST_SIGNED = 500
_MOST_PARSED = 500  # in a larger index, only the entries that share a word are compared
# For one tool call. Once both are used up, further words are not looked up.
_SEARCHED_BYTES = 30_000_000
_SEARCHED_WORDS = 20


class EntryIndex:
    def __init__(
        self, data: bytes, check_anchors: Callable[[str], list[str]] | None = None
    ) -> None:
        self.data, self.check_anchors = data, check_anchors
        self._parsed: dict[int, Entry] = {}
        self._holders: dict[str, list[Entry]] = {}
        self._related: Related | None = None

    def __len__(self) -> int:
        return self.data.count(b"\n")

    @cached_property
    def _lowercase(self) -> bytes:
        return self.data.lower()

    def holding(self, word: str) -> list[Entry]:
        """Up to MOST_HOLDERS entries whose line contains `word`, whatever its ASCII case."""
        if word not in self._holders:
            searched = len(self._holders)
            if searched >= _SEARCHED_WORDS and searched * len(self.data) > _SEARCHED_BYTES:
                return []
            needle = word.encode(errors="replace").lower()
            self._holders[word] = self._find(self._lowercase, needle, MOST_HOLDERS)
        return self._holders[word]

    def signed(self, text: str) -> list[Entry]:
        """The entries with a sign that may be in `text`, or with a pattern as a sign."""
        if _SIGN.encode() not in self.data:
            return []
        keys = {key.decode() for key in set(re.findall(f"{_SIGN}([^ ]+)".encode(), self.data))}
        text = text.lower()
        words = {_PATTERN, *plain_words(text)}
        words |= {word.removesuffix("s") for word in words}
        found = [key for key in keys if (key in words if key.isascii() else key in text)]
        needles = (f"{_SIGN}{key} ".encode() for key in sorted(found))
        holders = (e for needle in needles for e in self._find(self.data, needle, _MOST_SIGNED))
        return list(dict.fromkeys(holders))

    def scoped(self) -> list[Entry]:
        """The entries that have a `path` or `before` field, in file order."""
        return self._find(self.data, f"{_FIELD}{_SCOPED}\n".encode())[::-1]

    def later_than(self, entry: Entry) -> Entry | None:
        """A later entry on the same subject, which may have corrected this one."""
        if entry.kind not in REVISED_KINDS:
            return None
        from hotstate.search.related import Related, words_to_look_up  # most calls never need it

        count = len(self)
        if count > _MOST_PARSED:
            alike = (other for word in words_to_look_up(entry) for other in self.holding(word))
            return Related(list(dict.fromkeys(alike)), count).later_than(entry)
        self._related = self._related or Related(self.entries())
        return self._related.later_than(entry)

    def entries(self) -> list[Entry]:
        return self._find(self.data, b"\n")[::-1]

    def _find(self, searched: bytes, needle: bytes, limit: int = -1) -> list[Entry]:
        """Over the limit, the newest matches are returned."""
        found: list[Entry] = []
        at = searched.find(needle) if needle else -1
        while at >= 0 and len(found) != limit:
            start, end = searched.rfind(b"\n", 0, at) + 1, searched.index(b"\n", at)
            if start not in self._parsed:
                self._parsed[start] = _parse_line(self.data[start:end].decode(errors="replace"))
                self._parsed[start].check_anchors = self.check_anchors
            found.append(self._parsed[start])
            at = searched.find(needle, end + 1)
        return found


def build_index(entries: list[Entry]) -> EntryIndex:
    return EntryIndex("".join(map(_format_line, reversed(entries))).encode(errors="replace"))


def _format_line(entry: Entry) -> str:
    meta = {"path": entry.scope} | entry.meta if entry.scope else entry.meta
    pairs = [f"{key}={_escaped(meta[key])}" for key in _KEPT_FIELDS if key in meta]
    fields = (
        _escaped(entry.id),
        entry.kind.upper(),
        entry.added,
        str(entry.start),
        _PAIR.join(map(_escaped, entry.context)),
        _escaped(entry.text),
        _PAIR.join(pairs),
        _escaped("|".join(entry.changed)),
        entry.number,
        _PAIR.join(map(_escaped, entry.member_ids)),
        _PAIR.join(entry.anchor_keys),
        "".join(f"{_SIGN}{_key_of(sign)} " for sign in entry.signs) if "when" in meta else "",
        _escaped(entry.stored_in),
        _SCOPED if "before" in meta or ("path" in meta and entry.paths) else "",
    )
    return _FIELD.join(fields) + "\n"


def _parse_line(line: str) -> Entry:
    fields = line.replace(_NEWLINE, "\n").split(_FIELD)
    stored_id, kind, added, start, context, text, pairs, changed, number, ids, keys = fields[:11]
    meta = dict(pair.partition("=")[::2] for pair in pairs.split(_PAIR)) if pairs else {}
    entry = Entry(kind.lower(), text, stored_id, added, meta)
    if context:
        entry.set_context(tuple(context.split(_PAIR)))
    entry.start, entry.number, entry.stored_in = int(start), number, fields[12]
    if ids:
        entry.member_ids, entry.anchor_keys = tuple(ids.split(_PAIR)), tuple(keys.split(_PAIR))
    if changed:
        entry.changed = tuple(changed.split("|"))
    return entry


def _key_of(sign: str) -> str:
    """One word that every text with this sign has."""
    if set(sign) & set("*?{"):
        return _PATTERN
    return max(plain_words(sign) or unspaced_runs(sign.lower()) or [_PATTERN], key=len)


def _escaped(text: str) -> str:
    return text if text.isprintable() else text.translate(_ESCAPES)


def own_text(entry: Entry) -> str:
    """Of the headings, only the title of a lesson or a record is about that entry alone."""
    has_title = entry.context and (entry.kind == "lesson" or entry.member_ids)
    return f"{entry.context[-1]}: {entry.text}" if has_title else entry.text


def may_be_cued(entry: Entry) -> bool:
    text = own_text(entry)
    has_name = code_spans(text) or identifiers_in(text) or any(map(is_path, words_in(text)))
    return bool(has_name or entry.paths or entry.meta.keys() & {"when", "before", "watch"})
