"""The entries that are relevant to a prompt. Unlike a search, it is right to find nothing."""

import re

from hotstate.entry import Entry
from hotstate.search.rank import Ranking, rarity
from hotstate.search.related import Related
from hotstate.text.names import identifiers_in, is_path, words_in
from hotstate.text.words import spaced_words, terms, unspaced_terms

_CONSIDERED = 6
_SHARE_OF_PROMPT = 0.45
_SHARE_OF_ENTRY = 0.4
_CLOSE_TO_BEST = 0.6
_MOST_PARTS = 20
_SHORT_WORD = 4  # letters
_LONG_PROMPT = 12  # terms
_PART_END = r"[.?!;:]\s|[\n。？！]|, (?:and|but|then|also)\b| and then\b"

# Words that are common in any request, and say nothing about its subject.
_ASKING = terms(
    "please thanks ok okay yes no not now go ahead continue help want need make let get know "
    "tell show give look try use work way like thing something kind type many much long often "
    "proceed again sure good great fine carry keep 教 願 確認 方法 場合 続 進 了解"
)


def relevant_to(prompt: str, entries: list[Entry]) -> list[Entry]:
    """Best first. Each matches much of the prompt or of one of its parts, or much of it matches."""
    is_short = len(spaced_words(prompt)) + len(unspaced_terms(prompt)) <= 2
    if is_short and not (identifiers_in(prompt) or any(map(is_path, words_in(prompt)))):
        return []  # such as "commit it": the chat says what it is about, and the words don't
    found = _for_whole(prompt, entries)
    if _has_only_short_words(prompt):
        # In any language the short words are the common ones, and two of them meet by chance.
        return [entry for entry in found if _shares_more_than_filler(prompt, entry)]
    parts = [part for part in re.split(_PART_END, prompt[:20_000]) if len(terms(part)) > 1]
    if len(parts) > 1 and len(terms(prompt[:20_000])) > _LONG_PROMPT:
        if len(parts) > _MOST_PARTS:  # the request stands before or after what was pasted
            parts = parts[: _MOST_PARTS // 2] + parts[-_MOST_PARTS // 2 :]
        related = Related(entries)
        found += [entry for part in parts for entry in _for_part(part, related)[:1]]
    return list(dict.fromkeys(found))


def _has_only_short_words(prompt: str) -> bool:
    """A word with a digit, or with a capital inside a sentence, is a name and counts as long."""
    words = spaced_words(prompt)
    rest = "".join(word for word in words if len(word) > 1)[1:]
    has_name = rest != rest.lower() or bool(re.search(r"[\d_]", rest))
    return not (has_name or unspaced_terms(prompt) or any(len(w) > _SHORT_WORD + 1 for w in words))


def _shares_more_than_filler(prompt: str, entry: Entry) -> bool:
    own = terms(_text_of(entry)) - _ASKING
    shared = [word for word in spaced_words(prompt) if terms(word) & own]
    return len(shared) > 2 or any(len(word) > _SHORT_WORD for word in shared)


def _for_whole(prompt: str, entries: list[Entry]) -> list[Entry]:
    ranking = Ranking(prompt, list(map(_text_of, entries)))
    holders = {t: ranking.holding_a_form_of(t) for t in ranking.terms if t not in _ASKING}
    counts = {term: len(positions) for term, positions in holders.items()}
    found = []
    for position in ranking.hits[:_CONSIDERED]:
        is_close = ranking.scores[position] >= _CLOSE_TO_BEST * ranking.scores[ranking.hits[0]]
        shared = {term for term in holders if position in holders[term]}
        if is_close and _is_relevant(entries[position], shared, counts, len(entries)):
            found.append(entries[position])
    return found


def _for_part(part: str, related: Related) -> list[Entry]:
    """Without a ranking of its own, which would take too long in a large store."""
    wanted = set(sorted(terms(part) - _ASKING)[: 2 * _LONG_PROMPT])
    counts = {term: len(related.holding(term)) for term in wanted}
    found = []
    for position in related.by_shared_terms(wanted)[:_CONSIDERED]:
        entry = related.entries[position]
        shared = wanted & terms(_text_of(entry))
        if len(shared) > 1 and _is_relevant(entry, shared, counts, len(related.entries)):
            found.append(entry)
    return found


def _is_relevant(entry: Entry, shared: set[str], counts: dict[str, int], total: int) -> bool:
    """`counts` says how many entries have each term of the prompt."""
    weights = {term: rarity(max(1, count), total) for term, count in counts.items()}
    if entry.member_ids:  # a long text has many words by chance, so one of its items must match
        title = " ".join(entry.context[-1:])
        items = (terms(f"{title} {item}") for item in re.split(r"\n *- ", entry.text))
        shared = max(map(shared.intersection, items), key=lambda s: sum(weights[t] for t in s))
    evidence = sum(weights[term] for term in shared)
    if evidence < rarity(max(1, total // 30), total):
        return False
    if len(shared) == 1:  # one word is chance, unless it is all that was asked
        return len(weights) == 1
    share_of_entry = len(shared) / len(terms(_text_of(entry))) if len(shared) > 2 else 0
    return share_of_entry >= _SHARE_OF_ENTRY or evidence / sum(weights.values()) >= _SHARE_OF_PROMPT


def _text_of(entry: Entry) -> str:
    """Outer headings are shared by too many entries to say anything about this one."""
    if not entry.context and "when" not in entry.meta:
        return entry.text
    return " ".join([*entry.context[-1:], entry.text, *entry.signs])
