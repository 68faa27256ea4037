"""Pull apart entries that a union merge wove together.

When two clones add or edit entries of several lines at one place, git writes the lines that they
share only once. So such an entry's comment lists a short hash of each of its lines, and by those
each entry can be picked out again.
"""

import hashlib
import re

FIELD = "lines"
_WIDTH = 3
_REACH = 2000  # how far above its comment an entry's lines are looked for
_MOST_WOVEN = 200


def signature(lines: list[str]) -> str:
    return "".join(hashlib.sha256(line.rstrip().encode()).hexdigest()[:_WIDTH] for line in lines)


def unweave(lines: list[str]) -> list[str]:
    """Lines that don't come apart cleanly, as after a hand edit, stay as they are."""
    groups: list[list[list[int]]] = []
    for picked in _signed_entries(lines):
        group = [picked]
        while groups and groups[-1][-1][-1] >= min(entry[0] for entry in group):
            group = groups.pop() + group
        groups.append(group)
    for group in reversed([group for group in groups if len(group) > 1]):
        start, end = min(entry[0] for entry in group), group[-1][-1] + 1
        whole = [lines[at] for entry in group for at in entry]
        claimed = set(whole)
        others = [line for line in lines[start:end] if line.strip() and line not in claimed]
        if all(line.startswith("- ") for line in others):  # entries of one line, caught in between
            lines = lines[:start] + whole + others + lines[end:]
    return lines


def _signed_entries(lines: list[str]) -> list[list[int]]:
    """For each entry with a signature: the positions of its lines, its comment last."""
    entries: list[list[int]] = []
    searches = 0
    for at, line in enumerate(lines):
        found = f" {FIELD}=" in line and re.fullmatch(rf" *<!-- .* {FIELD}=([0-9a-f]+) -->", line)
        if not found:
            continue
        first = at - len(found[1]) // _WIDTH
        if first >= 0 and signature(lines[first:at]) == found[1]:
            entries.append(list(range(first, at + 1)))
        elif (searches := searches + 1) <= _MOST_WOVEN and (picked := _pick(lines, at, found[1])):
            entries.append(picked)
    return entries


def _pick(lines: list[str], comment: int, wanted: str) -> list[int]:
    picked = [comment]
    for at in range(comment - 1, max(-1, comment - _REACH), -1):
        if wanted.endswith(signature(lines[at : at + 1])):
            picked.append(at)
            if not (wanted := wanted[:-_WIDTH]):
                return picked[::-1]
    return []
