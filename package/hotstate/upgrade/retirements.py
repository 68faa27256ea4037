"""`retired.txt`: what a team had retired, even if a union merge brought its line back.

Each line is `retire KEY TAG` or `restore KEY TAG`. KEY is an id (the entry is gone) or
`id:hash` (that version of it is). A restore cancels only the retirement with its TAG.
"""

import re
from itertools import combinations
from unicodedata import ucd_3_2_0  # every Python has this table, and it never changes

from hotstate.entry import Entry
from hotstate.text.strings import short_hash

_MOST_NEW_CHARACTERS = 8


class Retirements:
    def __init__(self, text: str) -> None:
        rows = [row for row in map(str.split, text.splitlines()) if len(row) == 3]
        restored = {(key, tag) for word, key, tag in rows if word == "restore"}
        self._keys = {k for word, k, tag in rows if word == "retire" and (k, tag) not in restored}

    def has_retired(self, entry: Entry, has_other_version: bool) -> bool:
        """An old version with no newer one beside it was put back, as by `git restore`."""
        is_old_version = not self._keys.isdisjoint(_names_of_version(entry))
        return is_old_version and (has_other_version or entry.id in self._keys)

    def disputes(self, entry: Entry) -> bool:
        """For an entry that is not retired: one clone removed it while another edited it."""
        return entry.id in self._keys


def _names_of_version(entry: Entry) -> set[str]:
    """Every name that this version may have had: in release 1.0, or before it was rewrapped.

    Release 1.0 hashed `repr`, which escapes each character that its Python did not know yet.
    """
    forms = []
    for text in (entry.text, entry.words):
        value = (entry.kind, text, sorted(entry.meta.items()))
        new = {c for c in _unescaped(ascii(value), ()) if ucd_3_2_0.category(c) == "Cn"}
        counts = range(len(new) + 1 if len(new) <= _MOST_NEW_CHARACTERS else 1)
        unknown = (some for count in counts for some in combinations(new, count))
        forms += [repr(value), *(_unescaped(ascii(value), some) for some in unknown)]
    return {f"{entry.id}:{short_hash(form)[:8]}" for form in forms}


def _unescaped(text: str, unknown: tuple[str, ...]) -> str:
    """Undo the escapes of `ascii`, except for spaces, controls and the `unknown` characters."""

    def character(escape: re.Match[str]) -> str:
        if len(escape[0]) == 2:
            return escape[0]
        found = chr(int(escape[0][2:], 16))
        category = ucd_3_2_0.category(found)
        is_unprintable = category[0] in "ZC" and category != "Cn"
        return escape[0] if is_unprintable or found in unknown else found

    return re.sub(r"\\(?:x\w{2}|u\w{4}|U\w{8}|.)", character, text)
