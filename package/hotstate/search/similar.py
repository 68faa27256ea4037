"""Whether texts repeat or contradict each other, or name one task. It compares only words."""

import re
from collections import Counter
from collections.abc import Callable
from functools import partial

from hotstate.entry import Entry
from hotstate.memory.state import StateView
from hotstate.search.related import Related, longest_first, may_share_subject
from hotstate.text.words import all_words, normalize_letters, terms, text_key

NEAR_DUPLICATE, CONTRADICTION, RELATED = "near-duplicate", "may contradict", "related"
_SHORTLIST = 20
_NEGATIONS = frozenset(["not", "no", "never", "don", "doesn", "isn", "cannot", "avoid", "without"])
_NEGATED_CLAUSE = r"(?:\b(?:not|no|never|cannot|avoid|without)\b|n['’]t\b)([^,.;]{0,40})"
_JAPANESE_NEGATIONS = ("ない", "ません", "禁止", "不要", "不可", "避け")
_KATAKANA_WORD = "[ァ-ヺ](?:ー?[ァ-ヺ])*"  # without a final ー, which spellings differ in
_FILLERS = _NEGATIONS | {"alway", "must", "use"}
# Words that are common in any objective, and say nothing about its subject.
_GENERIC = terms(
    "add fix repair implement make build create write update change improve finish complete get "
    "move migrate refactor remove support new bug issue problem task work feature code "
    "追加 修正 実装 作成 更新 変更 改善 完了 対応 移行 削除 機能 問題 作業 バグ 直"
)


class Similar:
    def __init__(self, entries: list[Entry]) -> None:
        self._entries, self.related = entries, Related(entries)

    def to(self, given: Entry) -> list[tuple[Entry, str]]:
        """The others that are most like it, closest first, each with its relation to it."""
        text = given.text
        own = terms(text) - _FILLERS
        longest = longest_first(own)[:12]
        rarest = sorted(map(self.related.holding, longest), key=len)[:8]
        counts = Counter(position for holders in rarest for position in holders)
        found = []
        for position, _ in counts.most_common()[:_SHORTLIST]:
            entry = self._entries[position]
            other = terms(entry.text) - _FILLERS
            overlap = 2 * len(own & other) / (len(own) + len(other))
            relation = "" if entry is given else _relation(text, entry.text, own, other, overlap)
            if relation == NEAR_DUPLICATE or (relation and may_share_subject(entry, given)):
                found.append((overlap, entry, relation))
        return [(entry, relation) for _, entry, relation in sorted(found, key=lambda f: -f[0])]


def _relation(text: str, other_text: str, own: set[str], other: set[str], overlap: float) -> str:
    if overlap < 0.5:
        return ""
    added, dropped = own - other, other - own
    new_number = all(any(map(str.isdigit, "".join(side))) for side in (added, dropped))
    if new_number or len(added) == len(dropped) == 1 or _opposed(text, other_text, own & other):
        return CONTRADICTION
    if all_words(text) == all_words(other_text):  # any further word may be a negation
        return NEAR_DUPLICATE
    return RELATED if overlap >= 0.6 else ""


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


def is_same_task(objective: str, saved: StateView) -> bool:
    """Whether a new objective is another wording of the saved task.

    By pairs of characters, one long katakana word can outweigh all others, and by whole words a
    compound of kanji can. So both ways of counting must agree.
    """
    both = normalize_letters(f"{objective[:400]} {saved.objective[:400]}")
    known = set(re.findall(_KATAKANA_WORD, both))
    counts = (terms, partial(_with_whole_katakana, known=known))
    return all(_is_same_subject(objective, saved, count) for count in counts)


def _with_whole_katakana(text: str, known: set[str]) -> set[str]:
    """A compound counts as its parts if all are `known` words, or it starts with a long one."""
    found = {term for term in terms(text) if not re.search("[ァ-ー]", term)}
    for word in re.findall(_KATAKANA_WORD, normalize_letters(text)):
        others = "|".join(sorted(known - {word}, key=len, reverse=True))
        parts = list(filter(None, re.split(f"({others})ー?", word)))
        is_compound = set(parts) <= known or (parts[0] in known and len(parts[0]) > 3)
        found.update(parts if is_compound else [word])
    return found


def _is_same_subject(objective: str, saved: StateView, terms_of: Callable[[str], set[str]]) -> bool:
    both = (terms_of(text[:4000]) for text in (objective, saved.objective))
    new, old = (found - _GENERIC or found for found in both)
    if not new:
        return text_key(objective) == text_key(saved.objective)
    if _numbers(new - old) and _numbers(old - new):  # as in "issue 12" and "issue 13"
        return False
    shared, fewest = len(new & old), min(len(new), len(old))
    if 2 * shared > fewest or (2 * shared == fewest and shared > 1):
        return True
    details = terms_of(" ".join([saved.work, saved.next, *saved.open, *saved.done, *saved.notes]))
    return 2 * len(new & (old | details)) > len(new)


def _numbers(found: set[str]) -> set[str]:
    return {term for term in found if term.isdecimal()}
