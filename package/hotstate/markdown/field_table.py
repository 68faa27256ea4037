"""The one table of an entry's fields. docs/file-format.md describes them for users.

Every field, known or not, is checked for secrets and masked in output.
"""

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
        inherited: bool = False,
        imported: bool = False,
        is_condition: bool = False,
        project_only: bool = False,
    ) -> None:
        self.key, self.form = key, form
        self.spellings = spellings  # other keys that mean the same when typed by hand
        self.label = label  # how it is shown among the entry's flags; {} is its value
        self.json_key = json_key
        self.delivered = delivered  # the hooks' index has it, and the model sees its label
        self.inherited = inherited  # a correction by --replaces keeps it
        self.imported = imported  # `import` keeps it
        self.is_condition = is_condition  # two equal texts that differ in it are no duplicates
        self.project_only = project_only  # personal entries can't have it


# fmt: off
_ROWS = (
    Field("updated", delivered=True),
    Field("replaces"),
    Field("count", delivered=True, inherited=True),
    Field("status", delivered=True),
    Field("secret", delivered=True),
    Field("evidence", project_only=True),
    Field("pin", FLAG, spellings=("pinned",), label="pinned", json_key="pinned", inherited=True),
    Field("expires", delivered=True, imported=True, is_condition=True),
    Field("watch", LIST, delivered=True, inherited=True, project_only=True),
    Field("path", LIST, spellings=("paths", "globs", "applyTo"), label="only for {}",
          json_key="path", delivered=True, inherited=True, imported=True, is_condition=True),
    Field("before", LIST, label="before {}", json_key="before", delivered=True, inherited=True,
          imported=True, is_condition=True, project_only=True),
    Field("source", label="source: {}", json_key="source"),
)
# fmt: on
FIELDS = {field.key: field for field in _ROWS}
