"""YAML front matter, as other tools put it at the top of a rule file."""

import re

from hotstate.markdown.record import Field, summarize
from hotstate.text.globs import split_globs

_SCOPE_KEYS = ("paths", "globs", "applyto", "filematchpattern")
_UNINFORMATIVE_KEYS = "title name alwaysapply inclusion node_type originsessionid modified".split()


def front_matter_end(lines: list[str], start: int = 0) -> int:
    """The first line after front matter that opens at `start`, or 0 if there is none."""
    if len(lines) < start + 3 or lines[start].rstrip() != "---":
        return 0
    if not re.match(r"[\w-]+:(?: |$)", _first_key_line(lines, start)):
        return 0
    for end, line in enumerate(lines[start + 2 : start + 200], start + 3):
        if "<!-- id=" in line:
            break
        if line.rstrip() in ("---", "..."):
            return end
    return 0


def front_matter_of(lines: list[str]) -> list[str]:
    """The lines between the dashes at the top of a file."""
    return lines[1 : max(1, front_matter_end(lines) - 1)]


def starts_front_matter(lines: list[str], start: int) -> bool:
    """Below the top, two rules could have a sentence between them: only lowercase keys count."""
    end = front_matter_end(lines, start)
    inside = lines[start + 1 : end - 1] if end else []
    is_yaml = start == 0 or all(not line[:1].isupper() and line.strip() for line in inside)
    return bool(end and (is_yaml or scope_of(inside)))


def _first_key_line(lines: list[str], start: int) -> str:
    """At the top of a file, YAML comments may come first. Further down they are headings."""
    if start:
        return lines[start + 1]
    stripped = map(str.strip, lines[1:20])
    return next((line for line in stripped if line and not line.startswith("#")), "")


def read_keys(lines: list[str]) -> dict[str, list[str]]:
    """Each key at any depth, in lowercase, with its value and the lines below it, as written."""
    values: dict[str, list[str]] = {}
    current: list[str] = []
    for line in lines:
        if match := re.match(r"\s*([\w-]+):(?:\s+(.*)|$)", line):
            current = values.setdefault(match[1].lower(), [])
            line = match[2] or ""
        if line.strip() and not line.lstrip().startswith("#"):
            current.append(line.strip())
    return values


def scope_of(lines: list[str]) -> str:
    """The `path` field that front matter stands for. `lines` are those between its dashes."""
    values = read_keys(lines)
    if values.get("alwaysapply") == ["true"]:  # Cursor then ignores the globs
        return ""
    globs = []
    for key in _SCOPE_KEYS:
        for line in values.get(key, ()):
            globs += split_globs(line.removeprefix("- ").partition(" #")[0])
    return "|".join(glob for glob in globs if glob not in ("null", "~"))


def context_of(lines: list[str]) -> str:
    """What the front matter says about the entries below it, besides their scope."""
    fields = []
    for key, values in read_keys(lines).items():
        value = ", ".join(value.removeprefix("- ").strip("\"'") for value in values)
        if value and key not in (*_SCOPE_KEYS, *_UNINFORMATIVE_KEYS):
            fields.append(Field(key, value.lstrip(">|-, ")))
    return summarize(sorted(fields, key=lambda field: len(field.value) > 40))
