"""What entries are about, in a few words. It is for those that are named instead of quoted."""

import re
from collections import Counter
from collections.abc import Callable

from hotstate.entry import Entry
from hotstate.layout import project_path
from hotstate.note.entry_text import quote
from hotstate.text.names import code_spans, identifiers_in, is_path, words_in
from hotstate.text.strings import clip_middle, one_line, size
from hotstate.text.words import spaced_words, unspaced_words

_SAMPLE = 50
_LONGEST_TITLE = 500
_LONGEST_SUBJECT = 30


def naming_text(entry: Entry, with_heading: bool = True) -> str:
    """One line that stands for an entry. It quotes no part of the text, which could mislead."""
    about = clip_middle(quote(entry.heading, ""), _LONGEST_TITLE)  # a status is at either end
    if not (about and with_heading and entry.member_ids):
        words = signs_of(entry) or _subjects("", entry.text[:2000]) or _longest_words(entry.text)
        subjects = f"about {one_line(', '.join(words[:4]), 100)}"
        about = f"{about}: {subjects}" if about and with_heading else subjects
    place = one_line(project_path(entry.file), 160)
    return (
        f"{about} [not quoted, {size(entry.text):,} bytes: read it at {place}:{entry.start + 1}, "
        f"or `show {one_line(entry.id, 20)}`]"
    )


def topics(entries: list[Entry], wanted: int) -> list[str]:
    sample = entries[:: -(1 + len(entries) // _SAMPLE)]
    return list(cover(sample, lambda e: _subjects("".join(e.context[-1:]), e.text[:200]), wanted))


def signs_of(entry: Entry) -> list[str]:
    return [sign for sign in entry.signs if _is_showable(sign)]


def cover(
    entries: list[Entry], subjects_of: Callable[[Entry], list[str]], wanted: int
) -> dict[str, int]:
    """Each next subject is the one that covers the most entries that are not yet covered."""
    remaining = list(map(subjects_of, entries))
    chosen: dict[str, int] = {}
    while len(chosen) < wanted and any(remaining):
        counts = Counter(subject for subjects in remaining for subject in subjects)
        best = max(counts, key=counts.__getitem__)
        chosen[best] = counts[best]
        remaining = [subjects for subjects in remaining if best not in subjects]
    return chosen


def _subjects(heading: str, text: str) -> list[str]:
    """Ordinary words are left out: out of their sentence they mean nothing."""
    subjects = [heading]
    subjects += [" ".join(span.split()[:2]) for span in code_spans(text)]
    subjects += [word for word in words_in(text) if is_path(word)]
    subjects += identifiers_in(text)
    # A capital letter marks a name, unless it starts a sentence or the whole word is stressed.
    subjects += re.findall(r"[A-Z](?:(?<=[a-z,] .)|(?<=[ぁ-ん、].))[a-z]{2,}[A-Za-z0-9]*", text)
    return list(filter(_is_showable, dict.fromkeys(subjects)))


def _longest_words(text: str) -> list[str]:
    words = dict.fromkeys([*spaced_words(text[:400]), *unspaced_words(text[:400])])
    return sorted(filter(_is_showable, words), key=size, reverse=True)


def _is_showable(subject: str) -> bool:
    return 0 < size(subject) <= _LONGEST_SUBJECT and subject.isprintable() and "<" not in subject
