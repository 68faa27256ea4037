"""The JSON that `update` and the MCP tools take, as JSON Schema, and a check against it."""

from hotstate.bundle.layout import KIND_FILES
from hotstate.commands.common.validation import unknown_name_message
from hotstate.errors import UsageError
from hotstate.json_types import JsonObject

MAX_ITEMS = 1000
_TYPES = {"string": str, "boolean": bool, "integer": int, "array": list, "object": dict}


def value(kind: str, description: str) -> JsonObject:
    return {"type": kind, "description": description}


def array(item: JsonObject) -> JsonObject:
    return {"type": "array", "items": item, "maxItems": MAX_ITEMS}


def record(*required: str, **properties: JsonObject) -> JsonObject:
    schema = {"type": "object", "properties": properties, "additionalProperties": False}
    return schema | ({"required": list(required)} if required else {})


ENTRY = value("string", "An entry's id, or a fragment of text that fits only one entry")
WORKSTREAM = value("string", "Name of a state of this chat's own, for parallel work")
KIND = value(
    "string",
    "policy: the user's rule. preference: the user's taste. decision: a choice and why. "
    "lesson: a mistake and its cure. fact: checked. candidate: unchecked, or from the web",
) | {"enum": list(KIND_FILES)}
_SHARED = {
    "source": value("string", "Where it came from: user, a path or a URL"),
    "pin": value("boolean", "Keep it in the note ahead of newer entries"),
    "expires": value("string", "30d, 2w or a date such as 2027-01-31"),
    "watch": array(value("string", "A project file that it rests on; a change flags the entry")),
}
REMEMBER = record(
    "kind",
    "text",
    kind=KIND,
    text=value("string", "One self-contained statement, in the user's language"),
    replaces=ENTRY | {"description": "The id or a fragment of the entry that this corrects"},
    evidence=value("string", "A reference from `evidence`"),
    **_SHARED,
)
EDIT = record(
    "entry",
    entry=ENTRY,
    text=value("string", "The new text"),
    status=value("string", "Of a lesson: open or resolved"),
    confirm=value("boolean", "It was checked and still holds"),
    **_SHARED,
)
STATE = record(
    objective=value("string", "What the whole task is for"),
    work=value("string", "What is done and under way"),
    next=value("string", "The very next step"),
    todo=array(value("string", "An open item to add")),
    done=array(value("string", "A fragment of an open item that is now done")),
    finish=value("boolean", "The task is over: move it to the log"),
    workstream=WORKSTREAM,
)
BATCH = record(remember=array(REMEMBER), edit=array(EDIT), forget=array(ENTRY), state=STATE)


def checked(given: object, schema: JsonObject, where: str) -> object:
    """`given` as the schema has it: nulls are dropped, and one item stands for a list of one."""
    if schema["type"] == "array":
        items = given if isinstance(given, list) else [given]
        if len(items) > MAX_ITEMS:
            raise UsageError(f"{where} is over the limit of {MAX_ITEMS} items. Split it.")
        return [checked(item, schema["items"], f"{where}[{n}]") for n, item in enumerate(items)]
    if type(given) is not _TYPES[schema["type"]]:
        raise UsageError(f"{where} must be a JSON {schema['type']}.")
    if not isinstance(given, dict):
        return given
    known = schema["properties"]
    present = {key: inner for key, inner in given.items() if inner is not None}
    if unexpected := [key for key in present if key not in known]:
        raise UsageError(f"{where}: " + unknown_name_message("key", unexpected[0], list(known)))
    if missing := [key for key in schema.get("required", ()) if key not in present]:
        raise UsageError(f"{where} needs {missing[0]!r}.")
    return {key: checked(inner, known[key], f"{where}.{key}") for key, inner in present.items()}
