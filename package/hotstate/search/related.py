"""Find the entries that are closest to a text, quickly even among many thousands."""

import math
from bisect import bisect
from collections.abc import Callable
from functools import cache, cached_property
from itertools import accumulate, islice

from hotstate.entry import REVISED_KINDS, Entry
from hotstate.text.words import terms

_SHORTLIST = 200
_MOST_TERMS = 24
_COMPARED = 12
# Of a short entry, one term in this many must be rare and shared; of a long one, about one in ten.
_TERMS_PER_RARE_TERM = {"fact": 4, "lesson": 4}  # they are corrected less often than others


# Words that are common in any decision, and say nothing about its subject.
_GENERIC = terms(
    "use using instead rather over switch move keep stay drop replace choose chose go now new old "
    "no not never only one two more less every each because since via per without need make get "
    "always must first last any other same run add set put take work file code project "
    "team api app 採用 変更 使用 理由 決定"
)


class Related:
    def __init__(self, entries: list[Entry], total: int = 0) -> None:
        """`total` is the size of the memory, if `entries` are only a part of it."""
        self.entries = entries
        self._rare = 2 + min(10, (total or len(entries)) // 100)  # a rare term has no more holders
        self.holding, self._holding_if_few = cache(self._find_all), cache(self._find_few)
        self._subject = cache(_subject_of)

    def _find_all(self, term: str) -> list[int]:
        """The positions of the entries whose text contains `term`, also inside a longer word."""
        root = _root_of(term)
        return [n for n, text in enumerate(self._texts) if root in text]

    @cached_property
    def _texts(self) -> list[str]:
        return [entry.folded for entry in self.entries]

    @cached_property
    def _joined(self) -> tuple[str, list[int]]:
        """All texts as one, which is much quicker to search, and where each of them starts."""
        return "\n".join(self._texts), [0, *accumulate(len(text) + 1 for text in self._texts)]

    def _find_few(self, term: str) -> list[int]:
        """As `_find_all`, but it gives up early on a common term, and then returns none."""
        root, most = _root_of(term), max(_COMPARED, 3 * self._rare)
        (joined, starts), found = self._joined, list[int]()
        at = joined.find(root)
        while at >= 0 and len(found) <= most:
            found.append(bisect(starts, at) - 1)
            at = joined.find(root, starts[found[-1] + 1])
        return found if len(found) <= most else []

    def closest(self, text: str, count: int) -> list[Entry]:
        """Best first, as `search` would rank them."""
        from hotstate.search.rank import Ranking  # the tool hook needs only `later_than`

        entries = self.entries
        if len(entries) > _SHORTLIST:
            positions = self.by_shared_terms(terms(text[:4000]))[:_SHORTLIST]
            entries = [entries[n] for n in sorted(positions)]
        hits = Ranking(text, [entry.search_text for entry in entries]).hits
        return [entries[n] for n in hits[:count]]

    def on_same_subject(self, entry: Entry, is_wanted: Callable[[Entry], bool]) -> list[Entry]:
        """The one test for "on the same subject". Best first.

        The two share words, names or signs that hardly any third entry has, or much of their
        wording. If both have signs or paths, they must also share one.
        """
        own, rare = self._subject(entry), self._rare
        near = (self.entries[n] for n in self._ranked(own, self._holding_if_few))
        others = (other for other in near if other is not entry and is_wanted(other))
        wanted = (other for other in others if may_share_subject(other, entry))
        scores = {}
        for other in islice(wanted, _COMPARED):
            counts = [self._count(term) for term in own & self._subject(other)]
            shortest = min(len(own), len(self._subject(other)))
            score = sum(1 / max(count - rare + 1, 1) for count in counts)
            has_rare_terms = bool(counts) and min(counts) <= rare
            needed = min(shortest / _TERMS_PER_RARE_TERM.get(entry.kind, 6), 1 + shortest / 10)
            has_rare_terms &= score >= needed
            uncommon = sum(count <= 3 * rare for count in counts)  # not a phrase that many repeat
            if has_rare_terms or uncommon >= max(2, shortest / 2):
                scores[other] = score
        return sorted(scores, key=scores.__getitem__, reverse=True)

    def later_than(self, old: Entry) -> Entry | None:
        """A later entry on the same subject, which may have corrected or reversed `old`."""
        if old.kind not in REVISED_KINDS:
            return None
        later = self.on_same_subject(old, lambda e: e.kind == old.kind and _is_later(e, old))
        return later[0] if later else None

    def _count(self, term: str) -> int:
        """How many entries have the term as a word of its own."""
        holders = self._holding_if_few(term)
        if not 0 < len(holders) <= _COMPARED:
            return len(holders) or len(self.entries)
        return sum(term in self._subject(self.entries[n]) for n in holders)

    def by_shared_terms(self, wanted: set[str]) -> list[int]:
        """Positions of the entries that hold any of the terms. Rare terms count most."""
        return self._ranked(wanted, self.holding)

    def _ranked(self, wanted: set[str], holders_of: Callable[[str], list[int]]) -> list[int]:
        scores: dict[int, float] = {}
        for term in longest_first(wanted)[:_MOST_TERMS]:
            holders = holders_of(term)
            rarity = math.log(1 + len(self.entries) / max(1, len(holders)))
            for position in holders:
                scores[position] = scores.get(position, 0) + rarity
        newest_first = sorted(scores, reverse=True)
        return sorted(newest_first, key=scores.__getitem__, reverse=True)


def may_share_subject(one: Entry, other: Entry) -> bool:
    """False if both have signs, or both have paths, and none in common."""
    for own, others in ((one.signs, other.signs), (one.paths, other.paths)):
        if own and others and set(map(str.casefold, own)).isdisjoint(map(str.casefold, others)):
            return False
    return True


def words_to_look_up(entry: Entry) -> list[str]:
    """Each entry on the same subject has one of these."""
    return list(map(_root_of, longest_first(_subject_of(entry))[:_MOST_TERMS]))


def _subject_of(entry: Entry) -> set[str]:
    return terms(" ".join([entry.full_text[:600], *entry.signs])) - _GENERIC


def _root_of(term: str) -> str:
    return term.removesuffix("y") if len(term) > 3 else term  # "retry" is in "retries"


def longest_first(found: set[str]) -> list[str]:
    return sorted(found, key=lambda term: (-len(term), term))


def _is_later(entry: Entry, old: Entry) -> bool:
    is_pasted = not entry.added or entry.is_imported
    if is_pasted and entry.context and entry.context == old.context:
        return False  # two items of one list
    if is_pasted and entry.kind != "decision" and not (entry.own_date and old.own_date):
        return False  # a document is ordered by subject, and not by time
    new_day, old_day = (e.own_date or ("" if e.is_imported else e.added) for e in (entry, old))
    if new_day and old_day and new_day != old_day:
        return new_day > old_day
    if entry.is_imported or old.is_imported:  # their place in the file is no sign of their age
        return not entry.is_imported and entry.added >= old.added and entry.start > old.start
    return entry.start > old.start
