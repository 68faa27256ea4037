"""Read values out of a client's JSON, whose shape we can't rely on."""

import json
import re

from hotstate.errors import UserError
from hotstate.fs.files import read_text
from hotstate.json_types import JsonObject

# What reading a record of an unexpected shape can raise.
MALFORMED = (ValueError, LookupError, TypeError, AttributeError, RecursionError)
_REFUSAL = (
    r"Not run yet|(?i:PreToolUse|permission)|doesn't want to|requires? approval|rejected|"
    r"<tool_use_error>"
)


def read_settings(path: str) -> JsonObject:
    """A client's JSON file, which may be missing, and may have comments on lines of their own."""
    lines = read_text(path).split("\n")
    text = "\n".join(line for line in lines if not line.lstrip().startswith("//"))
    try:
        return dict(json.loads(text.strip() or "{}"))
    except (ValueError, TypeError):
        raise UserError(f"{path} is not a valid JSON object.") from None


def value_at(record: object, *keys: str) -> object:
    """The value under nested keys, or None."""
    for key in keys:
        record = record.get(key) if isinstance(record, dict) else None
    return record


def table_at(record: object, *keys: str) -> JsonObject:
    """The object under nested keys, or an empty one."""
    value = value_at(record, *keys)
    return value if isinstance(value, dict) else {}


def number_at(record: object, *keys: str) -> int:
    """The whole number under nested keys, or 0."""
    value = value_at(record, *keys)
    return value if isinstance(value, int) else 0


def text_in(value: object) -> str:
    """The words in a string, in a list of content blocks, or in a tool's arguments."""
    if isinstance(value, dict):
        if "image" in str(value.get("type")):
            return ""
        value = [value["text"]] if "text" in value else list(value.values())
    if isinstance(value, list):
        return "\n".join(filter(None, map(text_in, value)))
    return value if isinstance(value, str) else ""


def is_refusal(error: str) -> bool:
    """Whether a client's own message about a call says that it was not started."""
    return bool(re.search(_REFUSAL, error[:300]))


def answer_to(question: object, answer: object) -> str:
    return f"(Asked: {text_in(question)}) {text_in(answer)}"


def exit_status(value: object) -> int | None:
    return value if type(value) is int else None


def marketplace_among(plugins: JsonObject) -> str:
    """Where our plugin is from. `plugins` says for each NAME@MARKETPLACE whether it is on."""
    ours = (key for key, is_on in plugins.items() if is_on and key.startswith("hotstate@"))
    return next(ours, "").partition("@")[2]
