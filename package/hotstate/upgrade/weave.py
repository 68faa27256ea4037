"""Separate entries whose lines git's union merge has interleaved ("woven").

When two clones add or edit entries of several lines at one place, git writes the lines that they
share only once. So such an entry's comment lists a short hash of each of its lines, and by those
each entry can be picked out again.
"""

import hashlib
import re

FIELD = "lines"
_WIDTH = 3
_REACH = 2000  # how far above its comment an entry's lines are looked for
_WOVEN = r" -->\n+  "  # one entry's indented last lines follow another entry's comment


def unweave(lines: list[str]) -> list[str]:
    """Lines that can't be separated cleanly, as after a hand edit, stay as they are."""
    entries = _signed_entries(lines)
    owned = {at for entry in entries for at in entry}
    regions: list[tuple[int, list[list[int]]]] = []
    for entry in entries:
        start, group = _start_of(lines, entry, owned), [entry]
        while regions and regions[-1][1][-1][-1] >= start:
            earlier_start, earlier = regions.pop()
            start, group = min(start, earlier_start), earlier + group
        regions.append((start, group))
    result = list(lines)
    for start, group in reversed(regions):
        end = group[-1][-1] + 1
        if len(group) > 1 and re.search(_WOVEN, "\n".join(lines[start:end])):
            result[start:end] = _apart(lines, start, group) or lines[start:end]
    return result


def _apart(lines: list[str], start: int, group: list[list[int]]) -> list[str]:
    """The group's lines, entry by entry. Empty if anything but one-line entries is in between."""
    claimed = {lines[at] for entry in group for at in entry}
    others = [at for at in range(start, group[-1][-1]) if lines[at] and lines[at] not in claimed]
    if not all(lines[at].startswith("- ") for at in others):
        return []
    pieces = sorted(group + [[at] for at in others], key=lambda piece: piece[-1])
    return [lines[at] for piece in pieces for at in piece]


def _start_of(lines: list[str], entry: list[int], owned: set[int]) -> int:
    """Where an entry really starts. It may have matched equal lines of a later entry."""
    start, own = entry[0], {lines[at] for at in entry}
    is_scattered = entry[-1] - entry[0] >= len(entry)
    if not is_scattered:
        return start
    for at in range(entry[0] - 1, max(-1, entry[0] - _REACH), -1):
        if at not in owned and lines[at] == lines[entry[0]]:
            start = at
        elif not (at in owned or lines[at] in own or lines[at].startswith("- ")):
            break
    return start


def _signed_entries(lines: list[str]) -> list[list[int]]:
    """For each entry with a signature: the positions of its lines, its comment last."""
    hashes = [hashlib.sha256(line.rstrip().encode()).hexdigest()[:_WIDTH] for line in lines]
    entries = []
    for at, line in enumerate(lines):
        found = re.fullmatch(rf" *<!-- .* {FIELD}=([0-9a-f]+) -->", line)
        if found and (picked := _pick(hashes, at, found[1])):
            entries.append(picked)
    return entries


def _pick(hashes: list[str], comment: int, wanted: str) -> list[int]:
    picked = [comment]
    for at in range(comment - 1, max(-1, comment - _REACH), -1):
        if wanted.endswith(hashes[at]):
            picked.append(at)
            if not (wanted := wanted[:-_WIDTH]):
                return picked[::-1]
    return []
