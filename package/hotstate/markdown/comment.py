"""The comment that holds an entry's fields: `<!-- id=k3f9a2 added=2026-12-25 pin -->`."""

import json
import re

from hotstate.fields import FIELDS, FLAG, parse_fields
from hotstate.markdown.hidden import restore_comments, show_comments

_NAMES = {name: f.form for key, f in FIELDS.items() for name in (key, *f.spellings)}
_KEYS = "|".join(["id", "added", *_NAMES])
_FLAGS = "|".join(name for name, form in _NAMES.items() if form == FLAG)
_MOST_WRAPPED_LINES = 60
_OPENING = rf"!--(?=\s{{0,9}}(?:(?:{_KEYS})=|(?:{_FLAGS})(?:\s{{0,9}}-->|\s\w+=)))"


def format_comment(fields: dict[str, str]) -> str:
    return "<!-- " + " ".join(_format_field(*pair) for pair in fields.items() if pair[1]) + " -->"


def split_comment(line: str) -> tuple[str, dict[str, str] | None]:
    """The line without our comment, and the comment's fields if it has one."""
    opening = re.search("(?<!`)<" + _OPENING, line) if "<!--" in line else None
    end = line.find("-->", opening.end()) if opening else -1
    if not opening or end < 0:
        return line, None
    rest = line[: opening.start()].rstrip() + line[end + 3 :].rstrip()
    return rest, parse_fields(line[opening.end() : end])


def join_wrapped(lines: list[str], at: int) -> tuple[str, int]:
    """The rest of our comment, if it opens on line `at` and an editor wrapped it; and its end."""
    _, opens, inside = lines[at].rpartition("<!--")
    if opens and "-->" not in inside:
        rest = ""
        for end, line in enumerate(lines[at + 1 : at + _MOST_WRAPPED_LINES], at + 2):
            if not line.strip() or "<!--" in line.partition("-->")[0]:
                break
            rest += " " + line.strip()
            if "-->" in line:
                is_ours = re.match(_OPENING, f"!--{inside}{rest}")
                return (rest, end) if is_ours else ("", at + 1)
    return "", at + 1


def escape(text: str) -> str:
    """Keep text from being read as a comment. Ours would be read as one even inside code."""
    if "!--" in text:
        text = re.sub(rf"<(\\*){_OPENING}", r"<\\\1!--", text)
    return show_comments(text)


def unescape(text: str) -> str:
    text = restore_comments(text)
    return re.sub(rf"<\\(\\*){_OPENING}", r"<\1!--", text) if "\\!--" in text else text


def _format_field(key: str, value: str) -> str:
    if value == "true":
        return key
    # A source is free text, so it is always quoted, which tells a person where to type.
    if key != "source" and re.fullmatch(r"[\w:+.]+(?:-[\w:+.]+)*", value, re.ASCII):
        return f"{key}={value}"
    quoted = json.dumps(value, ensure_ascii=False)
    return f"{key}=" + quoted.replace("--", "-\\u002d").replace(">", "\\u003e")
