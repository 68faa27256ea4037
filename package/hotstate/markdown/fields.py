"""Read `key=value key="quoted value" flag`, as in an entry's comment and a state's stamp."""

import json

from hotstate.markdown.field_table import FIELDS, LIST

_LONGEST = 20_000
_ALIASES = {spelling: key for key, field in FIELDS.items() for spelling in field.spellings}
_REPEATABLE = [key for key, field in FIELDS.items() if field.form == LIST]


def parse_fields(inside: str) -> dict[str, str]:
    """A bare word, such as `pin`, has the value "true"."""
    fields: dict[str, str] = {}
    rest = inside[:_LONGEST].strip()
    while rest:
        word = rest.split(None, 1)[0]
        key, equals, value = word.partition("=")
        end = len(word)
        if value.startswith('"') and (closing := _closing_quote(rest, len(key) + 2)):
            value, end = _unquote(rest[len(key) + 1 : closing + 1]), closing + 1
        elif value.startswith('"'):
            value = value.strip('"')
        key = key.strip(",;")
        key = _ALIASES.get(key, key)
        if key in _REPEATABLE and key in fields:
            fields[key] += "|" + value
        elif key.replace("-", "_").isidentifier():
            fields[key] = value if equals else "true"
        rest = rest[end:].lstrip()
    return fields


def _closing_quote(text: str, start: int) -> int:
    """The position of the next quote that is not escaped, or 0."""
    at = text.find('"', start)
    while at >= 0:
        before = text[start:at]
        backslashes = len(before) - len(before.rstrip("\\"))
        if backslashes % 2 == 0:
            return at
        at = text.find('"', at + 1)
    return 0


def _unquote(quoted: str) -> str:
    if "\\" not in quoted:
        return quoted[1:-1]
    try:
        return str(json.loads(quoted)).encode(errors="replace").decode()
    except ValueError:
        return quoted[1:-1]
