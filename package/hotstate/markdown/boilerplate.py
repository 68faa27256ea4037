"""Template lines and generic headings, which add no meaning to an entry."""

import re

from hotstate.text.strings import short_hash

# The templates of Codex-Auxiliary-Memory 0.2, whose sentences are known by hash.
_MARKERS = {
    "STATUS = EMPTY", "STATUS = ACTIVE", "AUTHORITY = NON_CANONICAL", "ACTIVE_TASK = NONE",
    "PREVIOUS_WORK = NONE", "LIVE_SESSIONSTART_INJECTION = UNVERIFIED_ON_TARGET",
    "LIVE_POST_COMPACTION_REINJECTION = UNVERIFIED_ON_TARGET",
}  # fmt: skip
PLACEHOLDER_HASHES = {
    "bf5db01ad0c8", "65c9c3db4971", "f24e5898cc10", "b485ea8fc090", "283208f57b91",
    "f24df251a4c3", "7e00db758b1e", "d13bfdbfa3b9", "ef49549a5e75", "7dec6034757f",
    "37921935be56",
}  # fmt: skip

STATE_SECTIONS = {
    "objective": "objective", "goal": "objective", "目的": "objective", "目標": "objective",
    "current work": "work", "現在の作業": "work",
    "next action": "next", "next actions": "next", "next": "next", "next step": "next",
    "next steps": "next", "次のアクション": "next", "次のステップ": "next",
    "unresolved": "todo", "未解決": "todo",
}  # fmt: skip

_PLAIN_WORDS = frozenset(
    """adopted and archived candidates current decisions entries facts general learned
    lessons material memory misc more my notes other our pending policies policy
    preferences profile project references rules state supporting the user verified その他
    ポリシー メモ ルール 事実 候補 好み 教訓 方針 決定 決定事項 状態""".split()
)
# Plain as the title of our own files, but anywhere else they say that an entry does not hold.
_NOT_IN_FORCE = frozenset(["archived", "candidates", "pending", "候補"])


def is_placeholder(line: str) -> bool:
    line = line.rstrip()
    return line in _MARKERS or short_hash(line) in PLACEHOLDER_HASHES


def carries_meaning(heading: str, kind: str, is_title: bool) -> bool:
    """False for a heading that only names its file or section, such as "Project rules"."""
    heading = heading.lower().rstrip(":：")
    words = re.findall(r"[^\s&:/,]+", heading)
    if kind == "state" and heading in STATE_SECTIONS:
        return False
    is_own_title = is_title and kind in ("candidate", "state")
    suspends = not is_own_title and not _NOT_IN_FORCE.isdisjoint(words)
    return suspends or not _PLAIN_WORDS.issuperset(words)
