"""What a command returns, how it is run by name, and the wording that several commands share."""

from collections.abc import Iterable
from importlib import import_module
from keyword import iskeyword

from hotstate.bundle.context import Context
from hotstate.entry import Entry
from hotstate.json_types import JsonObject
from hotstate.layout import project_path
from hotstate.note.entry_text import flags_of

ONE_LINE_HINT = (
    "All of those lines were one entry. If you meant only one: `undo`, then "
    "`edit 'words of that line' --line --text NEW` (an empty text removes the line)."
)


class Result:
    """`lines` are for a person or an agent, and `data` for --json. `notices` go in both."""

    def __init__(
        self, lines: list[str], data: JsonObject, notices: list[str] | None = None, ok: bool = True
    ) -> None:
        """`data["unread"]` may name the files that could not be read. The text warns of each."""
        unread = data.get("unread", {})
        warnings = [f"Warning: {project_path(name)} {unread[name]}." for name in unread]
        self.text = "\n".join([*lines, *warnings, *dict.fromkeys(notices or ())])
        self.data = data if notices is None else data | {"notices": notices}
        self.ok = ok  # False if the command ran a check, and the check failed


def run_command(name: str, context: Context, options: JsonObject) -> Result:
    """`options` have already been checked against the option table."""
    module = import_module(f"hotstate.commands.{name}{'_' if iskeyword(name) else ''}")
    result: Result = module.run(context, **options)
    return result


def brief(text: str, length: int = 100) -> str:
    text = " ".join(text.split())
    return text if len(text) <= length else text[: length - 1] + "…"


def summary(entry: Entry, length: int = 100) -> str:
    """The text is shortened, but never its context: that could reverse its meaning."""
    text = brief(entry.masked(f"{entry.number} {entry.text}"), length)
    return f"{entry.masked(entry.heading)}: {text}" if entry.heading else text


def whole(entry: Entry) -> str:
    """All of the entry, for a reply that says what was removed."""
    return entry.masked(entry.full_text).replace("\n", "\n    ")


def bracketed_flags(entry: Entry) -> str:
    flags = flags_of(entry, is_listing=True)
    return f" [{'; '.join(flags)}]" if flags else ""


def entry_line(entry: Entry, length: int = 400) -> str:
    text = summary(entry, length)
    return f"{entry.id:<8}  {entry.kind:<10}  {entry.date:<10}  {text}{bracketed_flags(entry)}"


def entries_json(entries: Iterable[Entry]) -> list[JsonObject]:
    return [entry.to_json() for entry in entries]
