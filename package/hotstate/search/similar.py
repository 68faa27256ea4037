"""Find entries that repeat or contradict a text. It compares only words, so it is just a hint."""

import re
from collections import Counter

from hotstate.markdown.entry import Entry
from hotstate.search.related import Related, longest_first
from hotstate.text.words import terms

NEAR_DUPLICATE, CONTRADICTION = "near-duplicate", "may contradict"
_SHORTLIST = 20
_NEGATIONS = frozenset(["not", "no", "never", "don", "doesn", "isn", "cannot", "avoid", "without"])
_NEGATED_CLAUSE = r"(?:\b(?:not|no|never|cannot|avoid|without)\b|n['’]t\b)([^,.;]{0,40})"
_JAPANESE_NEGATIONS = ("ない", "ません", "禁止", "不要", "不可", "避け")
_FILLERS = _NEGATIONS | {"alway", "must", "use"}


class Similar:
    def __init__(self, entries: list[Entry]) -> None:
        self._entries, self.related = entries, Related(entries)

    def to(self, text: str) -> list[tuple[Entry, str]]:
        """The entries most like `text`, closest first, each with its relation to it."""
        own = terms(text) - _FILLERS
        longest = longest_first(own)[:12]
        rarest = sorted(map(self.related.holding, longest), key=len)[:8]
        counts = Counter(position for holders in rarest for position in holders)
        found = []
        for position, _ in counts.most_common()[:_SHORTLIST]:
            entry = self._entries[position]
            other = terms(entry.text) - _FILLERS
            overlap = 2 * len(own & other) / (len(own) + len(other))
            if relation := _relation(text, entry.text, own, other, overlap):
                found.append((overlap, entry, relation))
        return [(entry, relation) for _, entry, relation in sorted(found, key=lambda f: -f[0])]


def _relation(text: str, other_text: str, own: set[str], other: set[str], overlap: float) -> str:
    if overlap < 0.5:
        return ""
    added, dropped = own - other, other - own
    new_number = all(any(map(str.isdigit, "".join(side))) for side in (added, dropped))
    if new_number or len(added) == len(dropped) == 1 or _opposed(text, other_text, own & other):
        return CONTRADICTION
    return NEAR_DUPLICATE if overlap >= 0.6 else ""


def _opposed(text: str, other_text: str, shared: set[str]) -> bool:
    """Whether one denies something that both speak of, and the other does not."""
    return bool((negated_terms(text) ^ negated_terms(other_text)) & (shared | {""}))


def negated_terms(text: str) -> set[str]:
    """The terms that follow a negation; "" stands for one whose object is not known."""
    clauses = re.findall(_NEGATED_CLAUSE, text.casefold())
    found = {term for clause in clauses for term in terms(clause)} - _FILLERS
    return found | ({""} if any(word in text for word in _JAPANESE_NEGATIONS) else set())


def has_negation(text: str) -> bool:
    return bool(re.search(_NEGATED_CLAUSE, text.casefold()) or negated_terms(text))
