"""Comments in an entry. Ours holds its fields: `<!-- id=k3f9a2 added=2026-12-25 pin -->`.

A rendered review hides any other, so the model must not get those.
"""

import json
import re

from hotstate.fields import FIELDS, FLAG, parse_fields
from hotstate.text.dates import iso_date

_NAMES = {name: f.form for key, f in FIELDS.items() for name in (key, *f.spellings)}
_KEYS = "|".join(["id", "added", *_NAMES])
_FLAGS = "|".join(name for name, form in _NAMES.items() if form == FLAG)
_MOST_WRAPPED_LINES = 60
_OPENING = rf"!--(?=\s{{0,9}}(?:(?:{_KEYS})=|(?:{_FLAGS})(?:\s{{0,9}}-->|\s\w+=)))"
_CODE = r"(?P<ticks>`+|~{3,})(?s:.{1,20000}?)(?P=ticks)"
_LINK_COMMENT = r"\[[^]\n]{1,20}]: (?:#|<>)(?: .*)?$"  # as in "[//]: # (a remark)"
_COMMENT = r"<!--(?s:.{0,20000}?)-->"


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
    return _change_escapes(text, "", "\\")


def unescape(text: str) -> str:
    text = _change_escapes(text, r"\\", "")
    return re.sub(rf"<\\(\\*){_OPENING}", r"<\1!--", text) if "\\!--" in text else text


def _format_field(key: str, value: str) -> str:
    if value == "true":
        return key
    # A source is free text, so it is always quoted, which tells a person where to type.
    if key != "source" and re.fullmatch(r"[\w:+.]+(?:-[\w:+.]+)*", value, re.ASCII):
        return f"{key}={value}"
    quoted = json.dumps(value, ensure_ascii=False)
    return f"{key}=" + quoted.replace("--", "-\\u002d").replace(">", "\\u003e")


def split_hidden(text: str) -> tuple[str, list[str]]:
    """The text as a rendered view shows it, and its comments. A comment in code is shown."""
    if not _may_have_comment(text):
        return text, []
    comments = []

    def take(match: re.Match[str]) -> str:
        if match["ticks"]:
            return match[0]
        comments.append(match[0].strip())
        return ""

    whole_comment = rf"(?=(?P<comment>{_COMMENT}))(?P=comment)[ \t]*"
    whole_lines = rf"^[ \t]*(?:{whole_comment}|{_LINK_COMMENT})(?:\n|\Z)"
    shown = re.sub(rf"(?m){_CODE}|{whole_lines}|[ \t]?{_COMMENT}", take, text)
    return shown.strip(), comments


def _change_escapes(text: str, removed: str, added: str) -> str:
    if not _may_have_comment(text):
        return text
    place = rf"(?<=<){removed}(?=\\*!--)|^(?P<margin>[ \t]*){removed}(?=\\*{_LINK_COMMENT})"
    pattern = rf"(?m){_CODE}|{place}"
    return re.sub(pattern, lambda m: m[0] if m["ticks"] else (m["margin"] or "") + added, text)


def _may_have_comment(text: str) -> bool:
    return "!--" in text or "]: " in text


def parts_of(fields: dict[str, str]) -> tuple[str, str, dict[str, str]]:
    """An entry's stored id, the date on which it was added, and its other fields."""
    meta = {key: value for key, value in fields.items() if key not in ("id", "added")}
    return fields.get("id", "")[:40], iso_date(fields.get("added", "")), meta
