"""A file as a list of units, and which unit of the common ancestor each one continues."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from difflib import SequenceMatcher

from hotstate.fs.files import UnreadableFile
from hotstate.markdown.document import Document
from hotstate.markdown.entry import Entry

_LEAST_SIMILARITY = 0.5
_MOST_COMPARISONS = 10_000


@dataclass(eq=False)
class Unit:
    """An entry, or one line that is not part of an entry, with the blank lines above it."""

    gap: list[str]
    lines: list[str]
    entry: Entry | None
    origin: "Unit | None" = None  # in the common ancestor
    is_moved: bool = False

    @property
    def words(self) -> str:
        return self.entry.words if self.entry else " ".join(self.lines[0].split())

    @property
    def content(self) -> tuple[object, ...]:
        """Equal for two units that differ only in how they are wrapped."""
        if self.entry is None:
            return (self.words,)
        is_code = "```" in self.entry.text or "~~~" in self.entry.text  # there, white space counts
        return self.entry.text if is_code else self.words, *sorted(self.entry.fields().items())


def units_of(document: Document) -> list[Unit]:
    if document.read_error:
        raise UnreadableFile(document.name, document.read_error)
    entries = {entry.start: entry for entry in document.entries}
    units: list[Unit] = []
    gap: list[str] = []
    at = 0
    while at < len(document.lines):
        entry = entries.get(at)
        end = entry.end if entry else at + 1
        if entry or document.lines[at].strip():
            units.append(Unit(gap, document.lines[at:end], entry))
            gap = []
        else:
            gap.append("")
        at = end
    return units


def trace_origins(base: list[Unit], side: list[Unit]) -> None:
    """Set `origin` and `is_moved`: by id and words, then by either, then by likeness."""
    keys: list[Callable[[Unit], object]] = [
        lambda unit: (unit.content, unit.entry and unit.entry.heading),
        lambda unit: unit.content,
        lambda unit: unit.entry.id if unit.entry else None,
        lambda unit: None if unit.entry and unit.entry.stored_id else unit.words,
    ]
    for key in keys:
        _pair_equal(base, side, key)
    _pair_reworded(base, side)
    _mark_moved(base, side)


def _unpaired(base: list[Unit], side: list[Unit]) -> list[Unit]:
    taken = {unit.origin for unit in side}
    return [unit for unit in base if unit not in taken]


def _pair_equal(base: list[Unit], side: list[Unit], key: Callable[[Unit], object]) -> None:
    waiting: dict[object, deque[Unit]] = {}
    for unit in _unpaired(base, side):
        waiting.setdefault(key(unit), deque()).append(unit)
    waiting.pop(None, None)
    for unit in side:
        if unit.origin is None and (found := waiting.get(key(unit))):
            unit.origin = found.popleft()


def _pair_reworded(base: list[Unit], side: list[Unit]) -> None:
    """Typed text has no id. If similar text took its place, it was edited."""
    place_of_old = _places(base, _unpaired(base, side), lambda unit: unit)
    new = [unit for unit in side if unit.origin is None]
    place_of_new = _places(side, new, lambda unit: unit.origin)
    pairs = [
        (SequenceMatcher(None, old.words[:1000], unit.words[:1000]).ratio(), old, unit)
        for old in place_of_old
        for unit in (new if len(new) * len(place_of_old) <= _MOST_COMPARISONS else ())
        if place_of_old[old] is place_of_new[unit] and _may_be_rewording(old, unit)
    ]
    taken = set()
    for likeness, old, unit in sorted(pairs, key=lambda pair: -pair[0]):
        if likeness >= _LEAST_SIMILARITY and unit.origin is None and old not in taken:
            unit.origin = old
            taken.add(old)


def _may_be_rewording(old: Unit, new: Unit) -> bool:
    if old.entry and new.entry:
        return not old.entry.stored_id and not new.entry.stored_id
    return not old.entry and not new.entry


def _places(
    units: list[Unit], unpaired: list[Unit], in_base: Callable[[Unit], Unit | None]
) -> dict[Unit, Unit | None]:
    """For each unpaired unit, the nearest paired one above it, as it is in the ancestor."""
    places: dict[Unit, Unit | None] = {}
    above, wanted = None, set(unpaired)
    for unit in units:
        if unit in wanted:
            places[unit] = above
        else:
            above = in_base(unit)
    return places


def _mark_moved(base: list[Unit], side: list[Unit]) -> None:
    paired = [unit for unit in side if unit.origin]
    matcher = SequenceMatcher(None, list(base), [unit.origin for unit in paired], autojunk=False)
    in_place = {
        at for _, start, n in matcher.get_matching_blocks() for at in range(start, start + n)
    }
    for at, unit in enumerate(paired):
        unit.is_moved = at not in in_place
