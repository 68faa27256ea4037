"""The one table of an entry's fields, and how `key=value key="quoted value" flag` is read.

Every field, known or not, is checked for secrets and masked in output. The table decides
inheritance, import, the index and display. A new field needs a row here, an `Option` with the same
key, and rows in docs/commands.md and docs/file-format.md. A test names what is missing.
"""

import json
import re

from hotstate.layout import TEAM

TEXT, FLAG, LIST = "text", "flag", "list"  # the values of a list are joined by |


class Field:
    def __init__(
        self,
        key: str,
        form: str = TEXT,
        *,
        spellings: tuple[str, ...] = (),
        label: str = "",
        json_key: str = "",
        delivered: bool = False,
        listed_only: bool = False,
        inherited: bool = False,
        imported: bool = False,
        is_condition: bool = False,
        project_only: bool = False,
        published: bool = True,
    ) -> None:
        self.key, self.form = key, form
        self.spellings = spellings  # other keys that mean the same when typed by hand
        self.label = label  # how it is shown among the entry's flags; {} is its value
        self.json_key = json_key
        self.delivered = delivered  # the hooks' index has it
        self.listed_only = listed_only  # its label is in listings, but not in deliveries
        self.inherited = inherited  # a correction by --replaces keeps it
        self.imported = imported  # `import` keeps it
        self.is_condition = is_condition  # two equal texts that differ in it are no duplicates
        self.project_only = project_only  # personal entries can't have it
        self.published = published  # `share` puts it in the team's file


# fmt: off
_ROWS = (
    Field("updated", delivered=True),
    Field("replaces", published=False),
    Field("shared", FLAG, label=f"shared, but not in {TEAM} on this branch", delivered=True,
          published=False),
    Field("order", delivered=True),
    Field("count", delivered=True, inherited=True),
    Field("status", delivered=True),
    Field("secret", delivered=True),
    Field("evidence", project_only=True, published=False),
    Field("pin", FLAG, spellings=("pinned",), label="pinned", json_key="pinned", inherited=True,
          listed_only=True),
    Field("expires", delivered=True, imported=True, is_condition=True),
    Field("watch", LIST, delivered=True, inherited=True, project_only=True),
    Field("path", LIST, spellings=("paths", "globs", "applyTo"), label="only for {}",
          json_key="path", delivered=True, inherited=True, imported=True, is_condition=True),
    Field("before", LIST, label="before {}", json_key="before", delivered=True, inherited=True,
          imported=True, is_condition=True, project_only=True),
    Field("when", LIST, label="when {}", json_key="when", delivered=True, listed_only=True,
          inherited=True, imported=True),
    Field("source", label="source: {}", json_key="source", delivered=True, listed_only=True),
)
# fmt: on
FIELDS = {field.key: field for field in _ROWS}

_LONGEST = 20_000
_PAIR = r'(?s)(?=\S)([^\s=]*)(?:(=)(?:("(?:[^"\\]|\\.)*")|(\S*)))?'
_ALIASES = {spelling: key for key, field in FIELDS.items() for spelling in field.spellings}
_REPEATABLE = [key for key, field in FIELDS.items() if field.form == LIST]


def parse_fields(inside: str) -> dict[str, str]:
    """A bare word, such as `pin`, has the value "true"."""
    fields: dict[str, str] = {}
    for key, equals, quoted, value in re.findall(_PAIR, inside[:_LONGEST]):
        key = _ALIASES.get(key.strip(",;"), key.strip(",;"))
        if quoted or value.startswith('"'):  # its closing quote may be missing
            value = _unquote(quoted) if quoted else value.strip('"')
        if key in _REPEATABLE and key in fields:
            fields[key] += "|" + value
        elif key.replace("-", "_").isidentifier():
            fields[key] = value if equals else "true"
    return fields


def _unquote(quoted: str) -> str:
    try:
        return str(json.loads(quoted)).encode(errors="replace").decode()
    except ValueError:
        return quoted[1:-1]
