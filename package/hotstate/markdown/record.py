"""What holds for a whole decision record besides its title: its status and its date."""

import re
from itertools import takewhile

from hotstate.markdown.syntax import FENCE, indent, is_bold
from hotstate.text.strings import clip

_FIELD = r"([*_]*)([^\s:：*`|\[][^:：*`|\n]{0,23}?)[*_ ]*(?::[*_]* |：[*_]*)[*_ ]*(\S.*)"
_JAPANESE_STATUS = r"【?(ステータス|状態|状況|採否)(?:】[:：]?|:(?=[^\s*_]))\s*(\S.*)"
_STATUS_KEYS = (
    "status|state|superseded by|replaced by|ステータス|状態|状況|採否|状态|狀態|상태|estado|"
    "estatus|statut|état|stato|zustand|stan|stav|tila|durum|статус|стан|trạng thái"
).split("|")
_DATE_KEYS = "date|decided|日付|日時|決定日|日期|날짜|fecha|datum|data|дата".split("|")
# Release 1.0 showed these values without their key, and ids of typed entries depend on that.
_BARE_VALUES = ("rejected", "superseded", "deprecated", "却下", "廃止")
_NOT_IN_FORCE = (
    r"reject|supersed|deprecat|withdraw|obsolete|abandon|dropped|propos|draft|却下|廃止|撤回|提案"
)
_LONGEST_VALUE = 100
_LONGEST_SUMMARY = 300


class Field:
    def __init__(self, key: str, value: str, is_banner: bool = False) -> None:
        self._is_banner = is_banner  # a status that was written without a key
        self.key, self.value = key.strip("*_ "), " ".join(value.strip("*_ ").split())

    @property
    def is_status(self) -> bool:
        is_outcome = self.key.lower() in ("decision", "outcome", "決定", "結論")
        is_bare = self.value.lower().rstrip(".。") in _BARE_VALUES
        is_numbered = self.key.lower().lstrip("0123456789. ") in ("status", "ステータス")
        return self.key.lower() in _STATUS_KEYS or is_numbered or (is_outcome and is_bare)

    @property
    def is_date(self) -> bool:
        return self.key.lower() in _DATE_KEYS and bool(re.search(r"\d{4}", self.value[:30]))

    @property
    def suspends(self) -> bool:
        """Whether it is a status that says that the record does not hold."""
        return self.is_status and bool(re.search(_NOT_IN_FORCE, str(self).lower()))

    def __str__(self) -> str:
        if self._is_banner or (self.is_status and self.value.lower() in _BARE_VALUES):
            return self.value
        return f"{self.key}: {clip(self.value, 2 * _LONGEST_VALUE)}"


def field_in(line: str) -> Field | None:
    if not line.isascii() and (status := re.fullmatch(_JAPANESE_STATUS, line[:500].strip())):
        return Field(status[1], status[2])
    match = re.fullmatch(_FIELD, line[:500].strip()) if ":" in line or "：" in line else None
    if not match or len(match[2].split()) > 3:
        return None
    return Field(match[2], match[3])


def fields_of(text: str) -> tuple[list[Field], bool]:
    """The fields in an entry's text, and whether it has nothing else. Code has no fields."""
    lines = [line for line in text.split("\n", 30)[:30] if line.strip()]
    prose = [
        line for line in takewhile(lambda line: not FENCE.match(line), lines) if indent(line) < 4
    ]
    rows = [line for line in prose if line.lstrip().startswith("|")]
    fields = list(filter(None, (field_in(line.lstrip("> ")) for line in prose if line not in rows)))
    in_table = _table_fields(rows)
    return fields + in_table, len(fields) + (len(rows) if in_table else 0) == len(lines)


def banner_as_field(text: str) -> Field | None:
    """A short quote or bold line under a record's title, such as `**Rejected**`."""
    is_banner = (text.startswith(">") or is_bold(text)) and len(text) <= 2 * _LONGEST_VALUE
    value = " ".join(line.lstrip("> ") for line in text.split("\n"))
    return Field("status", value, is_banner=True) if is_banner and value.strip("*_ ") else None


def summarize(fields: list[Field]) -> str:
    """As many as fit, a status first."""
    parts: list[str] = []
    for part in dict.fromkeys(map(str, sorted(fields, key=lambda field: not field.is_status))):
        if len("; ".join([*parts, part])) <= _LONGEST_SUMMARY:
            parts.append(part)
    return "; ".join(parts)


def _table_fields(rows: list[str]) -> list[Field]:
    """A table of keys and values, or one of a single row under its header."""
    table = [row.strip().strip("|").split("|") for row in rows if row.strip("|-: \t")]
    is_one_record = len(table) == 2 and (len(table[0]) > 2 or Field(table[0][-1], "").is_status)
    if is_one_record:
        pairs = list(zip(*table, strict=False))
    elif len(table) <= 8 and all(len(cells) == 2 for cells in table):
        pairs = [tuple(cells) for cells in table]
    else:
        return []
    return [Field(key, value) for key, value in pairs if value.strip()]
