"""Which entries are relevant enough to add to a prompt. Even the best search hit may not be."""

from hotstate.search.rank import Ranking
from hotstate.text.words import terms

_CONSIDERED = 6
_SHARE_OF_PROMPT = 0.45
_SHARE_OF_ENTRY = 0.4
_CLOSE_TO_BEST = 0.6

# Words that are common in any request, and say nothing about its subject.
_ASKING = terms(
    "please thanks ok okay yes no not now go ahead continue help want need make let get know "
    "tell show give look try use work way like thing something kind type many much long often "
    "教 願 確認 方法 場合"
)


def relevant_to(prompt: str, texts: list[str]) -> list[int]:
    """Positions in `texts`, best first. Each matches much of the prompt, or much of it matches."""
    ranking = Ranking(prompt, texts)
    weights = {
        term: ranking.rarity(max(1, len(ranking.holders.get(term, ()))))
        for term in ranking.terms
        if term not in _ASKING
    }
    rare = ranking.rarity(max(1, len(texts) // 30))
    found = []
    for position in ranking.hits[:_CONSIDERED]:
        shared = [term for term in weights if position in ranking.holders.get(term, ())]
        evidence = sum(weights[term] for term in shared)
        if ranking.scores[position] < _CLOSE_TO_BEST * ranking.scores[ranking.hits[0]]:
            break
        if evidence < rare:
            continue
        of_prompt = evidence / sum(weights.values())
        of_entry = len(shared) / len(terms(texts[position]))
        if len(shared) == 1:  # one word is chance, unless it is all that was asked
            is_relevant = len(weights) == 1
        else:
            is_relevant = of_prompt >= _SHARE_OF_PROMPT or (
                len(shared) > 2 and of_entry >= _SHARE_OF_ENTRY
            )
        if is_relevant:
            found.append(position)
    return found
