"""The JSON that `update` and the MCP tools take, as JSON Schema, and a check against it."""

import ast
import contextlib
import json
import re

from hotstate.commands.common.options import COMMANDS, ENTRY, Option
from hotstate.commands.common.validation import unknown_name_message
from hotstate.errors import UsageError
from hotstate.json_types import JsonObject

MAX_ITEMS = 1000
_MOST_ERRORS = 20
_JSON_TYPES = {str: "string", bool: "boolean", int: "integer", list: "array", dict: "object"}
_KEYS_THAT_A_BLANK_CLEARS = {
    option.key for command in COMMANDS.values() for option in command.options if option.blank_clears
}
_FENCED = r"(?s)\s*(`{3,}|~{3,})[\w]*[ \t]*\n(.*)\n\s*\1\s*"
_PARSE_ERRORS = (ValueError, SyntaxError, TypeError, MemoryError, RecursionError)
_STRING_OR_TRAILING_COMMA = r'(?s)("[^"\\]*(?:\\.[^"\\]*)*(?:"|\\?\Z))|,(?=\s*[]}])'
_TOOL_MARKUP = r"</[\w:]+>\s*<(?:[\w]+:)?parameter name=|</(?:\w+:)?(?:parameter|invoke)>\s*\Z"
# \t, \n and \r are real characters too, so they count only inside something like C:\temp.
_LOST_BACKSLASH = r"[\x08\x0c]|(?<![\w:])[A-Z]:(?:\\[^\s\\]+)*[\t\r\n][a-z]"
_BACKSLASH_ADVICE = "In JSON, write each backslash twice: C:\\\\temp."


def schema_of(command: str) -> JsonObject:
    options = [option for option in COMMANDS[command].options if not option.cli_only]
    properties = {option.key: _value(option) for option in options}
    return _object(properties, [option.key for option in options if option.required])


def batch_schema() -> JsonObject:
    parts = {"remember": _array(schema_of("remember")), "edit": _array(schema_of("edit"))}
    return _object(parts | {"forget": _array(_value(ENTRY)), "state": schema_of("state")}, [])


def checked(given: object, schema: JsonObject, where: str) -> JsonObject:
    """Check an object against `schema`, and list every fault. Common slips are read as meant."""
    errors: list[str] = []
    value = _checked_value(given, schema, where, errors)
    if len(errors) > 1:
        listed = "".join(f"\n  {error}" for error in errors[:_MOST_ERRORS])
        raise UsageError(f"Nothing was done. Fix these {len(errors)} faults:{listed}")
    if errors:
        raise UsageError(errors[0])
    assert isinstance(value, dict)
    return value


def _checked_value(given: object, schema: JsonObject, where: str, errors: list[str]) -> object:
    """A kind is left to its command, which also takes a plural."""
    wanted = schema["type"]
    value = _unquoted(given, wanted) if isinstance(given, str) and wanted != "string" else given
    if wanted == "array" and not isinstance(value, list):
        value = [value]
    if _JSON_TYPES.get(type(value)) != wanted:
        errors.append(f"{where} must be a JSON {wanted}.")
    elif isinstance(value, dict):
        return _checked_object(value, schema, where, errors)
    elif isinstance(value, list) and len(value) > MAX_ITEMS:
        errors.append(f"{where} is over the limit of {MAX_ITEMS} items. Split it.")
    elif isinstance(value, list):
        items = schema["items"]
        return [_checked_value(x, items, f"{where}[{n}]", errors) for n, x in enumerate(value)]
    elif value not in schema.get("enum", [value]) and not where.endswith(".kind"):
        errors.append(f"{where}: " + unknown_name_message("value", str(value), schema["enum"]))
    elif isinstance(value, str) and (damage := damage_in(value)):
        errors.append(f"{where} {damage}")
    return value


def _checked_object(
    given: JsonObject, schema: JsonObject, where: str, errors: list[str]
) -> JsonObject:
    known, required = schema["properties"], schema.get("required", ())
    values = {}
    for key, value in given.items():
        if value is None or (key in known and key not in required and _is_not_given(key, value)):
            continue
        if key in known:
            values[key] = _checked_value(value, known[key], f"{where}.{key}", errors)
        else:
            errors.append(f"{where}: " + unknown_name_message("key", str(key), list(known)))
    errors += [f"{where} needs {key!r}." for key in required if key not in values]
    return values


def _is_not_given(key: str, value: object) -> bool:
    """Some models fill in every argument, with a blank for those that they don't need."""
    if isinstance(value, list):  # [""] says "none" for a field; for items it says nothing
        return not value or (key in ("todo", "done", "forget") and not any(value))
    if isinstance(value, str):
        return not value.strip() and key not in _KEYS_THAT_A_BLANK_CLEARS
    return key == "limit" and value == 0


def _value(option: Option) -> JsonObject:
    value: JsonObject = {"type": _JSON_TYPES[option.value_type], "description": option.help}
    if option.choices:
        value["enum"] = list(option.choices)
    return _array(value) if option.repeatable else value


def _array(item: JsonObject) -> JsonObject:
    return {"type": "array", "items": item, "maxItems": MAX_ITEMS}


def _object(properties: JsonObject, required: list[str]) -> JsonObject:
    schema: JsonObject = {"type": "object", "properties": properties, "additionalProperties": False}
    return schema | {"required": required} if required else schema


def unfenced(text: str) -> str:
    return fenced[2] if (fenced := re.fullmatch(_FENCED, text)) else text


def parse_json(text: str) -> object:
    """Accepts trailing commas, and line breaks inside strings."""
    text = re.sub(_STRING_OR_TRAILING_COMMA, lambda match: match[1] or " ", text)
    try:
        return json.loads(text, strict=False, object_pairs_hook=_without_repeated_keys)
    except json.JSONDecodeError as error:
        if "escape" in error.msg:
            raise ValueError(f"{error}. {_BACKSLASH_ADVICE}") from None
        raise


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
    """A value of the JSON type `wanted` that was sent as a string."""
    stripped = text.strip()
    if wanted == "boolean":
        return {"true": True, "false": False}.get(stripped.lower(), text)
    if wanted == "integer":
        return int(stripped) if stripped.isdecimal() and len(stripped) < 10 else text
    if re.match(r"""\[\s*(?:["'{]|]\Z)|\{\s*["']""", stripped):
        for parse in (parse_json, ast.literal_eval):  # models also write Python's lists
            with contextlib.suppress(*_PARSE_ERRORS):
                return parse(stripped)
    return text


def _without_repeated_keys(pairs: list[tuple[str, object]]) -> JsonObject:
    if len(dict(pairs)) < len(pairs):
        raise ValueError("a key is given twice, so one value would be lost")
    return dict(pairs)
