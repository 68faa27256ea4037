"""Find the entries that are closest to a text, quickly even among many thousands."""

import math
from collections import Counter
from itertools import islice

from hotstate.markdown.entry import Entry
from hotstate.text.words import terms

_SHORTLIST = 200
_MOST_TERMS = 24
_COMPARED = 12

# Words that are common in any decision, and say nothing about its subject.
_GENERIC = terms(
    "use using instead rather over switch move keep stay drop replace choose chose go now new old "
    "no not never only one two more less every each because since via per without need make get "
    "always must first last any other same run add set put take work file code project "
    "team api app 採用 変更 使用 理由 決定"
)


class Related:
    def __init__(self, entries: list[Entry]) -> None:
        self.entries = entries
        self._folded: list[str] = []
        self._holders: dict[str, list[int]] = {}
        self._subjects: dict[Entry, set[str]] = {}

    def holding(self, term: str) -> list[int]:
        """The positions of the entries whose text contains `term`, also inside a longer word."""
        if term not in self._holders:
            if not self._folded:
                self._folded = [entry.folded for entry in self.entries]
            root = term.removesuffix("y") if len(term) > 3 else term  # "retry" is in "retries"
            self._holders[term] = [n for n, text in enumerate(self._folded) if root in text]
        return self._holders[term]

    def closest(self, text: str, count: int) -> list[Entry]:
        """Best first, as `search` would rank them."""
        from hotstate.search.rank import Ranking  # the tool hook needs only `newer_than`

        entries = self.entries
        if len(entries) > _SHORTLIST:
            positions = self.by_shared_terms(terms(text[:4000]))[:_SHORTLIST]
            entries = [entries[n] for n in sorted(positions)]
        hits = Ranking(text, [entry.search_text for entry in entries]).hits
        return [entries[n] for n in hits[:count]]

    def sharing_rare_terms(self, entry: Entry) -> list[Entry]:
        """The others that share a word, name or sign that hardly any third one has, best first."""
        most = 2 + len(self.entries) // 100
        scores: Counter[Entry] = Counter()
        for term in longest_first(self._subject(entry))[: 2 * _MOST_TERMS]:
            found = self.holding(term)
            others = (self.entries[n] for n in found[::-1] if len(found) <= most + _COMPARED)
            holders = [e for e in others if e is not entry and term in self._subject(e)]
            if len(holders) <= most:
                scores.update(dict.fromkeys(holders, most + 1 - len(holders)))
        return [other for other, score in scores.most_common() if score > 1]

    def newer_than(self, old: Entry) -> Entry | None:
        """A later decision on the same subject, which may have reversed the decision `old`.

        `entries` must be the decisions, in file order. The subject is the same if the two share
        a term that hardly any other decision has.
        """
        if old.kind != "decision":
            return None
        own = self._subject(old)
        rare = 2 + len(self.entries) // 100
        best, best_score = None, 0.0
        later = (self.entries[n] for n in self.by_shared_terms(own))
        for entry in islice((entry for entry in later if _is_later(entry, old)), _COMPARED):
            counts = [len(self.holding(term)) for term in own & self._subject(entry)]
            score = sum(1 / max(count, 2) for count in counts)
            is_close = bool(counts) and (min(counts) <= rare or len(counts) >= max(2, len(own) / 3))
            if is_close and score > best_score:
                best, best_score = entry, score
        return best

    def by_shared_terms(self, wanted: set[str]) -> list[int]:
        """Positions of the entries that hold any of the terms. Rare terms count most."""
        scores: dict[int, float] = {}
        for term in longest_first(wanted)[:_MOST_TERMS]:
            holders = self.holding(term)
            rarity = math.log(1 + len(self.entries) / max(1, len(holders)))
            for position in holders:
                scores[position] = scores.get(position, 0) + rarity
        newest_first = sorted(scores, reverse=True)
        return sorted(newest_first, key=scores.__getitem__, reverse=True)

    def _subject(self, entry: Entry) -> set[str]:
        if entry not in self._subjects:
            text = " ".join([entry.full_text[:600], *entry.signs])
            self._subjects[entry] = terms(text) - _GENERIC
        return self._subjects[entry]


def longest_first(found: set[str]) -> list[str]:
    return sorted(found, key=lambda term: (-len(term), term))


def _is_later(entry: Entry, old: Entry) -> bool:
    is_pasted = not entry.added or entry.is_imported
    is_below = is_pasted and entry.heading.startswith(old.heading or "\n")
    if is_below or (entry.passage and entry.passage == old.passage):
        return False  # two paragraphs of one decision record
    new_day, old_day = (e.own_date or ("" if e.is_imported else e.added) for e in (entry, old))
    if new_day and old_day and new_day != old_day:
        return new_day > old_day
    if entry.is_imported or old.is_imported:  # their place in the file is no sign of their age
        return not entry.is_imported and entry.added >= old.added and entry.start > old.start
    return entry.start > old.start
