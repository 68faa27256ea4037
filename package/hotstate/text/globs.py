"""File patterns such as `src/**/*.{ts,tsx}`. Case does not matter."""

import re
from fnmatch import fnmatchcase
from functools import cache

from hotstate.text.words import composed

_EVERYTHING = ("*", "**", "**/*", "**/**", ".")
_MOST_ALTERNATIVES = 1000


def split_globs(text: str) -> list[str]:
    """Split at `|`, and at commas outside braces. Quotes and a YAML list's brackets are dropped."""
    text = text.strip()
    if text.startswith("[") and text.count("[") > text.count("]/"):
        text = text[1:]
    if text.endswith("]") and text.count("]") > text.count("["):
        text = text[:-1]
    parts = [""]
    depth = 0
    for character in text:
        if character in "{}":
            depth += 1 if character == "{" else -1
        if character in "|、" or (character == "," and depth <= 0):
            parts.append("")
        else:
            parts[-1] += character
    globs = (with_slashes(part.strip().strip("\"'")).removeprefix("./") for part in parts)
    return [glob for glob in globs if glob]


def with_slashes(glob: str) -> str:
    """A backslash separates folders, except where a pair of them escapes brackets."""
    if "\\]" in glob:
        glob = re.sub(r"\\+([][])", r"\1", glob)
    return glob.replace("\\", "/")


def globs_match(globs: list[str], path: str) -> bool:
    """The last pattern that matches decides, and one that starts with ! excludes."""
    for glob in reversed(globs):
        if glob_matches(glob.removeprefix("!"), path):
            return not glob.startswith("!")
    return all(glob.startswith("!") for glob in globs)


def is_everything(globs: list[str]) -> bool:
    has_exception = any(glob.startswith("!") for glob in globs)
    return not has_exception and any(glob in _EVERYTHING for glob in globs)


def glob_matches(glob: str, path: str) -> bool:
    """`path` is relative to the project. A pattern for a folder matches all that is in it.

    As in `.gitignore`, a pattern with no slash before its end matches at any depth.
    """
    names = composed(path).casefold().split("/")
    for alternative in _expand_braces(composed(glob).casefold()):
        parts = alternative.strip("/").split("/")
        if "/" not in alternative.rstrip("/"):
            parts.insert(0, "**")
        if _matches_start(parts, names):
            return True
    return False


@cache
def _expand_braces(glob: str) -> list[str]:
    done: list[str] = []
    pending = [glob]
    while pending and len(done) < _MOST_ALTERNATIVES:
        glob = pending.pop()
        inside, closing, after = glob.partition("}")
        before, opening, choices = inside.rpartition("{")
        if opening and closing:
            pending += [before + choice + after for choice in choices.split(",")]
        else:
            done.append(glob)
    return done


def _matches_start(parts: list[str], names: list[str]) -> bool:
    positions = {0}  # how many of the names the parts so far can have matched
    for part in parts:
        if part == "**":
            positions = set(range(min(positions), len(names) + 1))
        else:
            positions = {n + 1 for n in positions if n < len(names) and _matches(part, names[n])}
        if not positions:
            return False
    return True


def _matches(part: str, name: str) -> bool:
    """Brackets are a choice of characters in `v[12]`, and part of the name in `[id]`."""
    if not set(part) & set("*?["):
        return part == name
    is_route = part.startswith("[") and part.partition("]")[2][:1] in ("", ".", "]")
    return fnmatchcase(name, part.replace("[", "[[]")) or (not is_route and fnmatchcase(name, part))
