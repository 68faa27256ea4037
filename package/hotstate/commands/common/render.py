"""Wording that several commands share."""

from collections.abc import Iterable

from hotstate.entry import Entry
from hotstate.json_types import JsonObject
from hotstate.layout import project_path
from hotstate.note.entry_text import flags_of

ONE_LINE_HINT = (
    "All of those lines were one entry. If you meant only one: `undo`, then "
    "`edit 'words of that line' --line --text NEW` (an empty text removes the line)."
)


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


def with_notices(lines: list[str], notices: list[str]) -> str:
    return "\n".join([*lines, *dict.fromkeys(notices)])


def unread_warnings(read_errors: dict[str, str]) -> list[str]:
    return [f"Warning: {project_path(name)} {reason}." for name, reason in read_errors.items()]


def entries_json(entries: Iterable[Entry]) -> list[JsonObject]:
    return [entry.to_json() for entry in entries]
