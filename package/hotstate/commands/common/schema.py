"""The JSON that `update` and the MCP tools take, as JSON Schema, and a check against it."""

from hotstate.commands.common.options import COMMANDS, ENTRY, Option
from hotstate.commands.common.validation import unknown_name_message
from hotstate.errors import UsageError
from hotstate.json_types import JsonObject

MAX_ITEMS = 1000
_TYPES = {"string": str, "boolean": bool, "integer": int, "array": list, "object": dict}


def schema_of(command: str) -> JsonObject:
    options = [option for option in COMMANDS[command].options if not option.cli_only]
    properties = {option.key: _value(option) for option in options}
    return _object(properties, [option.key for option in options if option.required])


def batch_schema() -> JsonObject:
    properties = {
        "remember": _array(schema_of("remember")),
        "edit": _array(schema_of("edit")),
        "forget": _array(_value(ENTRY)),
        "state": schema_of("state"),
    }
    return _object(properties, [])


def checked(given: object, schema: JsonObject, where: str) -> JsonObject:
    """Check an object against `schema`. Nulls are dropped, and one item counts as a list of one."""
    if not isinstance(given, dict):
        raise UsageError(f"{where} must be a JSON object.")
    known = schema["properties"]
    present = {key: inner for key, inner in given.items() if inner is not None}
    if unexpected := [key for key in present if key not in known]:
        raise UsageError(f"{where}: " + unknown_name_message("key", unexpected[0], list(known)))
    if missing := [key for key in schema.get("required", ()) if key not in present]:
        raise UsageError(f"{where} needs {missing[0]!r}.")
    return {
        key: _checked_value(inner, known[key], f"{where}.{key}") for key, inner in present.items()
    }


def _checked_value(given: object, schema: JsonObject, where: str) -> object:
    if schema["type"] == "object":
        return checked(given, schema, where)
    if schema["type"] == "array":
        items = given if isinstance(given, list) else [given]
        if len(items) > MAX_ITEMS:
            raise UsageError(f"{where} is over the limit of {MAX_ITEMS} items. Split it.")
        return [
            _checked_value(item, schema["items"], f"{where}[{n}]") for n, item in enumerate(items)
        ]
    if type(given) is not _TYPES[schema["type"]]:
        raise UsageError(f"{where} must be a JSON {schema['type']}.")
    return given


def _value(option: Option) -> JsonObject:
    value: JsonObject = {"type": option.value_type, "description": option.help}
    if option.choices:
        value["enum"] = list(option.choices)
    return _array(value) if option.repeatable else value


def _array(item: JsonObject) -> JsonObject:
    return {"type": "array", "items": item, "maxItems": MAX_ITEMS}


def _object(properties: JsonObject, required: list[str]) -> JsonObject:
    schema: JsonObject = {"type": "object", "properties": properties, "additionalProperties": False}
    if required:
        schema["required"] = required
    return schema
