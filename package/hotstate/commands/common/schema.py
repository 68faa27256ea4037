"""The JSON that `update` and the MCP tools take, as JSON Schema, and a check against it."""

from hotstate.commands.common.options import COMMANDS, ENTRY, Option
from hotstate.commands.common.slips import as_meant, damage_in
from hotstate.commands.common.validation import unknown_name_message
from hotstate.errors import UsageError
from hotstate.json_types import JsonObject

MAX_ITEMS = 1000
_MOST_ERRORS = 20
_TYPES = {"string": str, "boolean": bool, "integer": int, "array": list, "object": dict}
_KEYS_THAT_A_BLANK_CLEARS = {
    option.key for command in COMMANDS.values() for option in command.options if option.blank_clears
}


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
    """Check an object against `schema`, and list every fault. Slips are read as in `slips.py`."""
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
    value = as_meant(given, wanted)
    if type(value) is not _TYPES[wanted]:
        errors.append(f"{where} must be a JSON {wanted}.")
    elif isinstance(value, dict):
        return _checked_object(value, schema, where, errors)
    elif isinstance(value, list) and len(value) > MAX_ITEMS:
        errors.append(f"{where} is over the limit of {MAX_ITEMS} items. Split it.")
    elif isinstance(value, list):
        return [
            _checked_value(item, schema["items"], f"{where}[{number}]", errors)
            for number, item in enumerate(value)
        ]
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
