"""The fields of a record, such as `Status: Rejected`, which hold for each of its paragraphs.

They are found by their form, so that any language works. A few known words only widen the search.
"""

import re

from hotstate.markdown.syntax import is_bold
from hotstate.text.strings import clip, size

_FIELD = r"([*_]*)([^\s:：*`|\[][^:：*`|\n]{0,23}?)[*_ ]*(?::[*_]* |：[*_]*)[*_ ]*(\S.*)"
_STATUS_KEYS = "status ステータス 状態 状态 상태 estado statut stato статус".split()
# Release 1.0 showed these values without their key, and ids of typed entries depend on that.
_BARE_VALUES = ("rejected", "superseded", "deprecated", "却下", "廃止")
_LONGEST_VALUE = 100
_LONGEST_SUMMARY = 300


class Field:
    def __init__(self, key: str, value: str, is_marked: bool) -> None:
        self.key, self.value = key.strip("*_ "), " ".join(value.strip("*_ ").split())
        self.is_marked = is_marked  # by bold type or a table, so it is surely no sentence

    @property
    def is_status(self) -> bool:
        return self.key.lower() in _STATUS_KEYS

    def __str__(self) -> str:
        if self.is_status and self.value.lower() in _BARE_VALUES:
            return self.value
        return f"{self.key}: {clip(self.value, 2 * _LONGEST_VALUE)}"


class Banner(Field):
    """A status that has no key."""

    def __init__(self, value: str) -> None:
        super().__init__(_STATUS_KEYS[0], value, is_marked=True)

    def __str__(self) -> str:
        return self.value


def field_in(line: str) -> Field | None:
    match = re.fullmatch(_FIELD, line[:500].strip()) if ":" in line or "：" in line else None
    if not match or len(match[2].split()) > 3:
        return None
    return Field(match[2], match[3], is_marked=bool(match[1]))


def fields_of(text: str) -> tuple[list[Field], bool]:
    """The fields in an entry's text, and whether it has nothing else."""
    lines = [line for line in text.split("\n", 30)[:30] if line.strip()]
    rows = [line for line in lines if line.lstrip().startswith("|")]
    found = [field_in(line.lstrip("> ")) for line in lines if line not in rows]
    fields = [f for f in found if f and (f.is_status or len(f.value) <= _LONGEST_VALUE)]
    in_table = _table_fields(rows)
    has_nothing_else = len(fields) == len(found) and bool(in_table) == bool(rows)
    return fields + in_table, has_nothing_else


def section_as_field(title: str, text: str) -> Field | None:
    """A section such as `## Status` with one short value under it."""
    field = Field(title, text, is_marked=False)
    is_short = len(field.value) <= _LONGEST_VALUE and len(title.split()) == 1 and len(title) <= 12
    is_sentence = field.value.endswith((".", "。")) and size(field.value) > 15
    return field if field.is_status or (is_short and not is_sentence) else None


def banner_as_field(text: str) -> Field | None:
    """A short quote or bold line under a record's title, such as `**Rejected**`."""
    is_banner = (text.startswith(">") or is_bold(text)) and len(text) <= 2 * _LONGEST_VALUE
    value = " ".join(line.lstrip("> ") for line in text.split("\n"))
    return Banner(value) if is_banner and value.strip("*_ ") else None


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
    is_one_record = len(table) == 2 and (
        len(table[0]) > 2 or Field(table[0][-1], "", False).is_status
    )
    if is_one_record:
        pairs = list(zip(*table, strict=False))
    elif len(table) <= 8 and all(len(cells) == 2 for cells in table):
        pairs = [tuple(cells) for cells in table]
    else:
        return []
    return [Field(key, value, is_marked=True) for key, value in pairs if value.strip()]
