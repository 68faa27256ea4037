"""A few paths, commands and names that say what a set of entries is about."""

import re
from collections import Counter

from hotstate.markdown.entry import Entry
from hotstate.text.names import code_spans, identifiers_in, is_path, words_in
from hotstate.text.strings import size

_SAMPLE = 50


def topics(entries: list[Entry], wanted: int) -> list[str]:
    """Each next topic is the one that covers the most entries that are not yet covered."""
    step = 1 + len(entries) // _SAMPLE
    sample = entries[::-step]
    remaining = [_subjects("".join(entry.context[-1:]), entry.text[:200]) for entry in sample]
    chosen: list[str] = []
    while len(chosen) < wanted:
        counts = Counter(subject for subjects in remaining for subject in subjects)
        if not counts:
            break
        best = counts.most_common(1)[0][0]
        chosen.append(best)
        remaining = [subjects for subjects in remaining if best not in subjects]
    return chosen


def _subjects(heading: str, text: str) -> list[str]:
    """Ordinary words are left out: out of their sentence they mean nothing."""
    subjects = [heading]
    subjects += [" ".join(span.split()[:2]) for span in code_spans(text)]
    subjects += [word for word in words_in(text) if is_path(word)]
    subjects += identifiers_in(text)
    # A capital letter marks a name, unless it starts a sentence or the whole word is stressed.
    subjects += re.findall(r"(?:(?<=[a-z,] )|(?<=[ぁ-ん、]))[A-Z][a-z]{2,}[A-Za-z0-9]*", text)
    short = [subject for subject in dict.fromkeys(subjects) if 0 < size(subject) <= 30]
    return [subject for subject in short if subject.isprintable() and "<" not in subject]
