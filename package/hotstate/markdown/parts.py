"""Headings that name a part of a lesson or a decision record. They only decide what goes along."""

_CONCLUSIONS = (
    "decision", "outcome", "conclusion", "lesson", "fix", "solution", "resolution", "remedy",
    "rule", "prevention", "takeaway", "workaround", "correct", "right", "instead", "do instead",
    "how to apply", "決定", "結論", "教訓", "対策", "解決", "対処", "再発防止", "正し",
    "ルール", "修正",
)  # fmt: skip
_OTHER_PARTS = (
    "status", "date", "context", "background", "problem", "mistake", "wrong", "symptom", "cause",
    "root cause", "what happened", "what went wrong", "why", "rationale", "reason", "consequence",
    "alternative", "option", "considered", "pros", "impact", "ステータス", "背景", "コンテキスト",
    "状況", "問題", "症状", "事象", "原因", "理由", "根拠", "影響", "結果", "代替",
    "選択肢", "検討",
)  # fmt: skip
_LONGEST_NAME = 3  # in words; "Fix the build on Friday" is a title of its own


def names_a_part(title: str) -> bool:
    return _starts_with(title, _CONCLUSIONS + _OTHER_PARTS) or title.startswith("Context and")


def names_a_conclusion(title: str) -> bool:
    return _starts_with(title, _CONCLUSIONS) and "driver" not in title.lower()


def _starts_with(title: str, names: tuple[str, ...]) -> bool:
    title = (
        title[:200].lower().partition(" (")[0].lstrip("0123456789.)*_✅❌ ").removeprefix("the ")
    )
    is_numbered = any(map(str.isdecimal, title))  # "Lesson 12" is a whole record
    is_short = len(title.split()) <= _LONGEST_NAME and (title.isascii() or len(title) <= 8)
    return title.startswith(names) and is_short and not is_numbered
