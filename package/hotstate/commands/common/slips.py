"""Mistakes that models make in JSON. One with a single possible meaning is read as meant."""

import ast
import contextlib
import json
import re

from hotstate.json_types import JsonObject

_FENCED = r"(?s)\s*(`{3,}|~{3,})[\w]*[ \t]*\n(.*)\n\s*\1\s*"
_STRING_OR_TRAILING_COMMA = r'(?s)("[^"\\]*(?:\\.[^"\\]*)*(?:"|\\?\Z))|,(?=\s*[]}])'
_TOOL_MARKUP = r"</[\w:]+>\s*<(?:[\w]+:)?parameter name=|</(?:\w+:)?(?:parameter|invoke)>\s*\Z"
# \t, \n and \r are real characters too, so they count only inside something like C:\temp.
_LOST_BACKSLASH = r"[\x08\x0c]|(?<![\w:])[A-Z]:(?:\\[^\s\\]+)*[\t\r\n][a-z]"
_BACKSLASH_ADVICE = "In JSON, write each backslash twice: C:\\\\temp."


def parse_json(text: str) -> object:
    """Accepts a code fence around it, trailing commas, and line breaks inside strings."""
    if fenced := re.fullmatch(_FENCED, text):
        text = fenced[2]
    text = re.sub(_STRING_OR_TRAILING_COMMA, lambda match: match[1] or " ", text)
    try:
        return json.loads(text, strict=False, object_pairs_hook=_without_repeated_keys)
    except json.JSONDecodeError as error:
        if "escape" in error.msg:
            raise ValueError(f"{error}. {_BACKSLASH_ADVICE}") from None
        raise


def as_meant(value: object, wanted: str) -> object:
    """A value of the JSON type `wanted` that was sent as a string, or one item as a list."""
    if isinstance(value, str) and wanted != "string":
        value = _unquoted(value, wanted)
    return [value] if wanted == "array" and not isinstance(value, list) else value


def damage_in(text: str) -> str:
    """What shows that `text` is not what the model meant to send, or ""."""
    if "</" in text and re.search(_TOOL_MARKUP, re.sub(r"(?s)`+.*?`+", "", text)):
        return (
            "holds tool-call markup, so other arguments have leaked into it. Send each argument "
            "on its own; if the markup is meant, put it in backticks."
        )
    if not text.isprintable() and re.search(_LOST_BACKSLASH, text):
        return f"has a control character where a backslash was probably meant. {_BACKSLASH_ADVICE}"
    return ""


def _unquoted(text: str, wanted: str) -> object:
    stripped = text.strip()
    if wanted == "boolean":
        return {"true": True, "false": False}.get(stripped.lower(), text)
    if wanted == "integer":
        return int(stripped) if stripped.isdecimal() and len(stripped) < 10 else text
    if re.match(r"""\[\s*(?:["'{]|]\Z)|\{\s*["']""", stripped):
        for parse in (parse_json, ast.literal_eval):  # models also write Python's lists
            with contextlib.suppress(
                ValueError, SyntaxError, TypeError, MemoryError, RecursionError
            ):
                return parse(stripped)
    return text


def _without_repeated_keys(pairs: list[tuple[str, object]]) -> JsonObject:
    if len(dict(pairs)) < len(pairs):
        raise ValueError("a key is given twice, so one value would be lost")
    return dict(pairs)
