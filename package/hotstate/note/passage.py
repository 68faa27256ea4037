"""The entries of one pasted section. They arrive together, or each cut is marked."""

from collections.abc import Iterable

from hotstate.layout import BUNDLE
from hotstate.markdown.entry import Entry
from hotstate.markdown.parts import names_a_conclusion
from hotstate.note.entry_text import shared_length

_LONGEST_STORY = 8
_REJECTED = ("rejected", "却下", "不採用")


class Gap:
    """The mark for entries that are left out, directly before or after one that is shown."""

    def __init__(self, beside: Entry, missing: Entry, is_before: bool) -> None:
        self.beside, self.is_before = beside, is_before
        self.context = beside.context[: shared_length(beside.context, missing.context)]
        self.text = f"… (more: {BUNDLE}/{missing.file}:{missing.start + 1})"


class Passage:
    def __init__(self, entries: list[Entry]) -> None:
        self.entries = entries  # in file order
        self._places = {entry: place for place, entry in enumerate(entries)}

    def conclusions(self) -> list[Entry]:
        """If no heading names them, a short lesson is taken to end with its remedy."""
        found = [entry for entry in self.entries[:200] if is_conclusion(entry)]
        is_story = self.entries[0].kind == "lesson" and len(self.entries) <= _LONGEST_STORY
        return found or (self.entries[-1:] if is_story else [])

    def rejections_of(self, entry: Entry) -> list[Entry]:
        """Lines such as "Rejected: too slow", without which an option would look live."""
        siblings = (other for other in self.entries[:200] if other.context == entry.context)
        return [e for e in siblings if e.text.lstrip("*_").lower().startswith(_REJECTED)]

    def around(self, entry: Entry) -> tuple[list[Entry], list[Entry]]:
        """What follows it and what precedes it, each with the nearest first."""
        place = self._places[entry]
        return self.entries[place + 1 :], self.entries[:place][::-1]

    def gaps(self, shown: Iterable[Entry]) -> list[Gap]:
        places = sorted(self._places[entry] for entry in shown)
        gaps = []
        for previous, place in zip([-1, *places], places, strict=False):
            if place == previous + 1:
                continue
            entry, missing = self.entries[place], self.entries[previous + 1]
            if previous < 0:
                in_its_list = (e for e in self.entries[:place] if e.context == entry.context)
                gaps.append(Gap(entry, next(in_its_list, missing), is_before=True))
                continue
            gaps.append(Gap(self.entries[previous], missing, is_before=False))
            is_next_list = entry.context != self.entries[previous].context
            if is_next_list and entry.context == self.entries[place - 1].context:
                gaps.append(Gap(entry, self.entries[place - 1], is_before=True))
        if places and places[-1] + 1 < len(self.entries):
            last, missing = self.entries[places[-1] : places[-1] + 2]
            gaps.append(Gap(last, missing, is_before=False))
        return gaps


def passages_of(entries: list[Entry]) -> dict[str, Passage]:
    groups: dict[str, list[Entry]] = {}
    for entry in entries:
        if entry.section and (key := entry.passage):
            groups.setdefault(key, []).append(entry)
    return {key: Passage(group) for key, group in groups.items() if len(group) > 1}


def is_conclusion(entry: Entry) -> bool:
    """Whether it is in the decision of a record, or in the remedy of a lesson."""
    label = entry.text[:40].replace("：", ":").partition(":")
    own = [label[0].rstrip("*_")] if label[1] else []
    return any(map(names_a_conclusion, [*entry.context[1:], *entry.context[-1:], *own]))
