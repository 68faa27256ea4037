"""BM25 over stems, their 4-grams and adjacent pairs, computed for each query.

Only the words that could match the query are stemmed. That is fast enough without an index.
"""

import math
import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterable
from itertools import accumulate, chain, pairwise

from hotstate.text.words import (
    has_same_start,
    normalize_letters,
    spaced_words,
    stems,
    stems_of,
    unspaced_terms,
)

K1, B = 0.9, 0.4
STEM_WEIGHT, GRAM_WEIGHT, PAIR_WEIGHT, LITERAL_WEIGHT = 0.5, 0.5, 0.1, 0.5
MAX_QUERY_TERMS = 48
_RERANKED = 100


class Ranking:
    """`hits` are positions in `texts`, best first. `holders` says which texts have each term."""

    def __init__(self, query: str, texts: list[str]) -> None:
        query = normalize_letters(query[:4000])
        self._texts = [normalize_letters(text) for text in texts]
        self._stems = stems(query)
        self._unspaced = list(dict.fromkeys(unspaced_terms(query)))[:MAX_QUERY_TERMS]
        wanted = list(dict.fromkeys(self._stems))[:MAX_QUERY_TERMS]
        self.terms = wanted + self._unspaced
        self.scores: dict[int, float] = {}
        self.holders: dict[str, Counter[int]] = {}
        self._pairs: dict[int, set[tuple[str, str]]] = {}  # the adjacent stems of a text
        self._by_stem: dict[str, list[int]] = {}
        if self.terms and texts:
            self._score(wanted)
            self._add_phrases(query)
        elif literal := query.strip().casefold():  # only stopwords or symbols: take it as typed
            self.scores = {n: 1.0 for n, t in enumerate(self._texts) if literal in t.casefold()}
        self.hits = self._best_first()

    def holding_a_form_of(self, term: str) -> set[int]:
        """The texts that have the term, or if none does, a word that differs only in its ending."""
        if exact := self.holders.get(term):
            return set(exact)
        forms = (found for found in self._by_stem if has_same_start(term, found))
        return {position for form in forms for position in self._by_stem[form]}

    def _best_first(self) -> list[int]:
        return sorted(sorted(self.scores, reverse=True), key=self.scores.__getitem__, reverse=True)

    def _score(self, wanted: list[str]) -> None:
        grams = list(dict.fromkeys(gram for term in wanted for gram in _grams(term)))
        places = self._by_stem = self._places(wanted, grams)
        for term in wanted:
            self.holders[term] = Counter(places.get(term, ()))
        for term in self._unspaced:
            self.holders[term] = Counter(n for n, text in enumerate(self._texts) if term in text)

        # Grams that occur in the same stems have the same score, so each such group counts once.
        groups = Counter(tuple(found for found in places if g in f" {found} ") for g in grams)
        by_gram = [
            (Counter(chain.from_iterable(places[found] for found in group)), times)
            for group, times in groups.items()
        ]
        related = {n for holders in self.holders.values() for n in holders}
        for found in places:
            if any(_resembles(term, found) for term in wanted):
                related.update(places[found])
        self.scores = dict.fromkeys(related, 0.0)
        by_term = [(holders, 1) for holders in self.holders.values()]
        self._add(by_term, STEM_WEIGHT)
        self._add(by_gram + by_term[len(wanted) :], GRAM_WEIGHT)

    def _places(self, wanted: list[str], grams: list[str]) -> dict[str, list[int]]:
        """For each stem that shares a gram with the query, the texts that it occurs in."""
        words = [spaced_words(text) for text in self._texts]
        lengths = [
            len(found) if text.isascii() else len(text.encode()) / 6
            for found, text in zip(words, self._texts, strict=True)
        ]
        mean = sum(lengths) / len(lengths) or 1
        self._norms = [K1 * (1 - B + B * length / mean) for length in lengths]
        if not wanted:
            return {}
        pieces = {gram.strip() for gram in grams} | {t[:-1] for t in wanted if t.endswith("y")}
        vocabulary = list(set(chain.from_iterable(words)))
        by_word: dict[str, list[int]] = {word: [] for word in _holding_any(pieces, vocabulary)}
        for position, found in enumerate(words):
            for word in filter(by_word.__contains__, found):
                by_word[word].append(position)
        places: dict[str, list[int]] = {}
        for word in sorted(by_word):
            for term in stems_of(word):
                places.setdefault(term, []).extend(by_word[word])
        return places

    def _add(self, features: Iterable[tuple[Counter[int], int]], weight: float) -> None:
        """Add one BM25 score, scaled so that its best text gets `weight`."""
        totals, norms = [0.0] * len(self._texts), self._norms
        for holders, times in features:
            worth = times * rarity(len(holders), len(norms))
            for position, count in holders.items():
                totals[position] += worth * count / (count + norms[position])
        scale = weight / (max(totals) or 1)
        for position in self.scores:
            self.scores[position] += scale * totals[position]

    def _add_phrases(self, query: str) -> None:
        """Among the best, prefer words side by side, and a path or code exactly as typed."""
        best = self._best_first()[:_RERANKED]
        wanted = list(dict.fromkeys(pairwise(self._stems)))[:MAX_QUERY_TERMS]
        self._add([(self._with_pair(pair, best), 1) for pair in wanted], PAIR_WEIGHT)
        tokens = (token.strip("`'\"()[],.:;?!") for token in query.casefold().split())
        literals = [t for t in tokens if _is_literal(t)]
        for position in best if literals else ():
            text = self._texts[position].casefold()
            found = sum(literal in text for literal in literals)
            self.scores[position] += LITERAL_WEIGHT * found / len(literals)

    def _with_pair(self, pair: tuple[str, str], positions: list[int]) -> Counter[int]:
        first, second = (self.holders.get(term, ()) for term in pair)
        with_both = [n for n in positions if n in first and n in second]
        for position in with_both:
            if position not in self._pairs:
                self._pairs[position] = set(pairwise(stems(self._texts[position])))
        return Counter(n for n in with_both if pair in self._pairs[n])


def rarity(holders: int, total: int) -> float:
    return math.log(1 + (total - holders + 0.5) / (holders + 0.5))


def _holding_any(pieces: set[str], words: list[str]) -> set[str]:
    """The words that have one of the pieces in them, whatever their case."""
    folded = "\n".join(words).casefold()
    starts = list(accumulate((len(word) + 1 for word in folded.split("\n")), initial=0))
    found = set()
    for piece in filter(None, pieces):
        at = folded.find(piece)
        while at >= 0:
            number = bisect(starts, at)
            found.add(words[number - 1])
            at = folded.find(piece, starts[number])
    return found


def _is_literal(token: str) -> bool:
    """A path, a code, a flag, a name such as C++, or three characters of a script like Japanese."""
    if sum(character >= "\u3000" for character in token) >= 3:
        return True
    return not token.isalpha() and bool(re.search(r"\w[./_:\\]\w|\w-\d|^--\w|\w[+#]", token))


def _grams(term: str) -> list[str]:
    padded = f" {term[:40]} "
    return [padded[at : at + 4] for at in range(max(1, len(padded) - 3))]


def _resembles(term: str, found: str) -> bool:
    """Whether `found` alone makes a text a hit: "postgresql" for "postgres", or a misspelling."""
    if len(term) <= 4:  # a short word ends many others by chance: "hang" and "change"
        return len(term) == 4 and found.startswith(term)
    grams = _grams(term)
    return 2 * sum(gram in f" {found} " for gram in grams) > len(grams)
