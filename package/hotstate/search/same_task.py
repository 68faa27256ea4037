"""Whether a new objective is another wording of the saved task. It compares only words."""

from hotstate.memory.state import StateView
from hotstate.text.words import terms, text_key

# Words that are common in any objective, and say nothing about its subject.
_GENERIC = terms(
    "add fix repair implement make build create write update change improve finish complete get "
    "move migrate refactor remove support new bug issue problem task work feature code "
    "追加 修正 実装 作成 更新 変更 改善 完了 対応 移行 削除 機能 問題 作業 バグ 直"
)


def is_same_task(objective: str, saved: StateView) -> bool:
    new, old = _subject_terms(objective), _subject_terms(saved.objective)
    if not new:
        return text_key(objective) == text_key(saved.objective)
    if _numbers(new - old) and _numbers(old - new):  # as in "issue 12" and "issue 13"
        return False
    shared, fewest = len(new & old), min(len(new), len(old))
    if 2 * shared > fewest or (2 * shared == fewest and shared > 1):
        return True
    details = terms(" ".join([saved.work, saved.next, *saved.open, *saved.done, *saved.notes]))
    return 2 * len(new & (old | details)) > len(new)


def _subject_terms(text: str) -> set[str]:
    found = terms(text[:4000])
    return found - _GENERIC or found


def _numbers(found: set[str]) -> set[str]:
    return {term for term in found if term.isdecimal()}
