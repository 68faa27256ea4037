"""A few words that say what a set of entries is about."""

import re
from collections import Counter

from hotstate.markdown.entry import Entry
from hotstate.text.strings import one_line
from hotstate.text.words import STOPWORDS, normalize_width, spaced_words, stem

_SAMPLE = 100
_VAGUE = STOPWORDS | frozenset(
    """again always because both change chose don each every fail first get instead keep
    last less like make more most must need never new next not now off old once one only
    other over own per prefer put run same see set since still take through two under
    until use used user via want way without work yes""".split()
)


def topics(entries: list[Entry], wanted: int) -> list[str]:
    """Each next topic is the one that covers the most entries not yet covered."""
    sample = entries[:: -max(1, len(entries) // _SAMPLE)]
    spelling: dict[str, str] = {}
    remaining = [_subjects(entry, spelling) for entry in sample]
    counts = Counter(key for subjects in remaining for key in subjects)
    everywhere = {key for key, count in counts.items() if count > max(8, 0.7 * len(sample))}
    chosen: list[str] = []
    while remaining and len(chosen) < wanted:
        scores: dict[str, float] = {}
        for subjects in remaining:
            for key, weight in subjects.items():
                scores[key] = scores.get(key, 0) + (weight / 1000 if key in everywhere else weight)
        if not scores:
            break
        best = max(scores, key=scores.__getitem__)
        chosen.append(spelling[best])
        remaining = [subjects for subjects in remaining if best not in subjects]
    return chosen


def _subjects(entry: Entry, spelling: dict[str, str]) -> dict[str, float]:
    """A heading says most, then a name, then the words that open the entry."""
    text = normalize_width(entry.text[:160])
    words = spaced_words(text)
    if not text.isascii():
        words = re.findall("[ァ-ヺー]{3,12}|[\u3400-\u9fff]{2,4}", text) + words
    weighted = []
    if entry.heading:
        weighted.append((one_line(entry.heading.rpartition(" > ")[2], 30), 4.0))
    for position, word in enumerate(words[:10]):
        is_name = (position > 0 and word[0].isupper()) or (word.isupper() and len(word) > 1)
        is_word = len(word) > 3 or not word.isascii()
        if (is_name or is_word) and 1 < len(word) <= 24 and not word[0].isdigit():
            weighted.append((word, (3 if is_name else 1) + (0.5 if position < 3 else 0)))
    subjects: dict[str, float] = {}
    for word, weight in weighted:
        lower = word.lower()
        if lower not in _VAGUE and lower.removesuffix("s") not in _VAGUE:
            subjects.setdefault(key := stem(lower), weight)
            spelling.setdefault(key, word)
    return subjects
