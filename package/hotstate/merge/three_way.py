"""Apply their changes to our file. Two changes to one entry keep both versions, flagged."""

import sys
from itertools import takewhile

from hotstate.errors import UserError
from hotstate.fs.files import read_file
from hotstate.fs.text_file import TextFile
from hotstate.layout import ENTRY_FILES, RETIREMENTS
from hotstate.markdown.document import Document, format_entry
from hotstate.markdown.entry import Entry
from hotstate.markdown.syntax import BULLET
from hotstate.merge.units import Unit, trace_origins, units_of


def main(arguments: list[str]) -> int:
    """Exit status 1 leaves OURS as it was, and the stored command then lets git merge by lines."""
    try:
        *paths, name = arguments
        base, ours, theirs = (TextFile(read_file(path, path)) for path in paths)
        if name.endswith(RETIREMENTS):
            merged = _merge_retirements(base.text, ours.text, theirs.text).encode()
        else:
            kind = next(kind for file, kind in ENTRY_FILES.items() if name.endswith(file))
            merged = merge_files(*(Document(name, file, kind) for file in (base, ours, theirs)))
        with open(paths[1], "wb") as file:
            file.write(merged)
    except (OSError, UserError, ValueError, StopIteration) as error:
        print(f"hotstate: merging by lines instead of by entry. {error}", file=sys.stderr)
        return 1
    return 0


def _merge_retirements(base: str, ours: str, theirs: str) -> str:
    """Its lines are a set: what either side added is added, and what either removed is removed."""
    before, after = set(base.splitlines()), set(theirs.splitlines())
    lines = [line for line in ours.splitlines() if line in after or line not in before]
    lines += [line for line in theirs.splitlines() if line not in before]
    return "".join(line + "\n" for line in dict.fromkeys(lines))


def merge_files(base: Document, ours: Document, theirs: Document) -> bytes:
    base_units, our_units, their_units = map(units_of, (base, ours, theirs))
    trace_origins(base_units, our_units)
    trace_origins(base_units, their_units)
    merged = _merge_units(our_units, their_units)
    document = Document(ours.name, TextFile(_text_of(merged).encode()), ours.kind)
    if misplaced := _in_wrong_context(merged, document, our_units, their_units):
        kept = [unit for unit in merged if unit not in misplaced]
        document = Document(ours.name, TextFile(_text_of(kept).encode()), ours.kind)
        document.append_with_context([unit.entry for unit in misplaced if unit.entry])
    data = document.encode()[0]
    return data.replace(b"\n", b"\r\n") if "\r\n" in ours.file.raw_text else data


def _merge_units(ours: list[Unit], theirs: list[Unit]) -> list[Unit]:
    our_version = {unit.origin: unit for unit in ours if unit.origin}
    their_version = {unit.origin: unit for unit in theirs if unit.origin}
    additions = _their_additions(ours, theirs, our_version)
    merged: list[Unit] = []
    place: Unit | None = None
    our_additions: list[Unit] = []
    for unit in ours:
        if unit.origin is None:
            our_additions.append(unit)
            continue
        merged += _interleave(our_additions, additions.pop(place, []))
        place, our_additions = unit.origin, []
        other = their_version.get(unit.origin)
        if not (other and other.is_moved and not unit.is_moved):
            merged += _versions(unit.origin, unit, other)
    return merged + _interleave(our_additions, additions.pop(place, []))


def _their_additions(
    ours: list[Unit], theirs: list[Unit], our_version: dict[Unit, Unit]
) -> dict[Unit | None, list[Unit]]:
    """What they added or moved, by the ancestor's unit that it follows."""
    also_ours = {unit.content for unit in ours if unit.origin is None and unit.entry}
    additions: dict[Unit | None, list[Unit]] = {}
    place: Unit | None = None
    for unit in theirs:
        own = our_version.get(unit.origin) if unit.origin else None
        if unit.origin is None:
            added = [] if unit.content in also_ours else [unit]
        elif own is None or (unit.is_moved and not own.is_moved):
            added = _versions(unit.origin, own, unit)
        else:
            place, added = unit.origin, []
        additions.setdefault(place, []).extend(added)
    return additions


def _interleave(ours: list[Unit], theirs: list[Unit]) -> list[Unit]:
    """Both added in one place. Neither side's entries may fall under the other's new heading."""
    if ours and theirs and not ours[0].entry and ours[0].content == theirs[0].content:
        return [ours[0], *_interleave(ours[1:], theirs[1:])]  # the same heading
    our_entries = list(takewhile(_is_plain_entry, ours))
    their_entries = list(takewhile(_is_plain_entry, theirs))
    rest = ours[len(our_entries) :] + theirs[len(their_entries) :]
    return our_entries + their_entries + rest


def _is_plain_entry(unit: Unit) -> bool:
    return unit.entry is not None and not unit.entry.gives_context


def _versions(base: Unit, ours: Unit | None, theirs: Unit | None) -> list[Unit]:
    """What becomes of one unit of the ancestor. None means that a side removed it."""
    if ours is None or theirs is None:
        kept = ours or theirs
        return [_flagged(kept, base)] if kept and kept.content != base.content else []
    if theirs.content in (base.content, ours.content):
        return [theirs if ours.lines == base.lines else ours]  # they may have rewrapped it
    if ours.content == base.content:
        return [theirs]
    if ours.entry and theirs.entry and ours.words == theirs.words:  # only their fields differ
        changes = {k: v for k, v in theirs.entry.meta.items() if (k, v) not in base.content}
        return [_with_entry(ours, ours.entry.revised(None, "", **changes))]
    return [_flagged(ours, base), _flagged(theirs, base)]


def _flagged(unit: Unit, base: Unit) -> Unit:
    if unit.entry is None or base.entry is None:
        return unit
    entry = unit.entry.revised(conflict="true")
    entry.stored_id = base.entry.id  # this is what ties two versions of typed text together
    return _with_entry(unit, entry)


def _with_entry(unit: Unit, entry: Entry) -> Unit:
    return Unit(unit.gap, format_entry(entry, f"{entry.number or '-'} "), entry, unit.origin)


def _text_of(units: list[Unit]) -> str:
    lines: list[str] = []
    is_after_item = False
    for unit in units:
        is_item = bool(BULLET.match(unit.lines[0]))
        # Without a blank line, a paragraph would become part of the entry above it.
        needs_gap = unit.entry and not is_item and (is_after_item or unit.origin is None)
        lines += (unit.gap or [""] * bool(needs_gap and lines)) + unit.lines
        is_after_item = is_item
    return "".join(line + "\n" for line in lines)


def _in_wrong_context(
    merged: list[Unit], document: Document, ours: list[Unit], theirs: list[Unit]
) -> list[Unit]:
    """New entries that would stand under another heading than their author put them."""
    now = {entry.words: entry.heading for entry in document.entries}
    kept, misplaced = set(merged), []
    for side in (ours, theirs):
        # If the other side renamed a heading, the older entries under it show its new name.
        older = [unit.entry for unit in side if unit.entry and unit.origin]
        renamed = {(entry.heading, now.get(entry.words)) for entry in older}
        for unit in side:
            if unit.entry and unit.origin is None and unit in kept:
                heading = now.get(unit.words)
                if heading != unit.entry.heading and (unit.entry.heading, heading) not in renamed:
                    misplaced.append(unit)
    return misplaced
