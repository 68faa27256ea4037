"""The text that is hashed to name one version of an entry in `retired.txt`.

Release 1.0 hashed Python's `repr`, which escapes each character that this Python does not know yet.
The stable form gives the same text wherever 1.0 knew every character.
"""

import re
from itertools import combinations
from unicodedata import ucd_3_2_0  # every Python has this table, and it never changes

_MOST_NEW_CHARACTERS = 8


def stable_repr(value: object) -> str:
    return _unescaped(ascii(value), frozenset())


def reprs_of_release_1_0(value: object) -> list[str]:
    """What `repr` may have given in any version of Python."""
    new = sorted(c for c in set(stable_repr(value)) if ucd_3_2_0.category(c) == "Cn")
    forms = [repr(value)]
    if len(new) <= _MOST_NEW_CHARACTERS:
        for count in range(1, len(new) + 1):
            forms += [
                _unescaped(ascii(value), frozenset(some)) for some in combinations(new, count)
            ]
    return forms


def _unescaped(text: str, unknown: frozenset[str]) -> str:
    """Undo the escapes of `ascii`, except for spaces, controls and the `unknown` characters."""
    if "\\" not in text:
        return text

    def character(escape: re.Match[str]) -> str:
        if len(escape[0]) == 2:
            return escape[0]
        found = chr(int(escape[0][2:], 16))
        category = ucd_3_2_0.category(found)
        is_unprintable = category[0] in "ZC" and category != "Cn"
        return escape[0] if is_unprintable or found in unknown else found

    return re.sub(r"\\(?:x\w{2}|u\w{4}|U\w{8}|.)", character, text)
