"""JSON for hooks, without importing `json`.

That package imports `re`, and the two take a third of Python's start-up time. So this calls the
C scanner and string encoder that `json` itself uses.
"""

from _json import encode_basestring_ascii, make_scanner

from hotstate.json_types import JsonObject


class _ScannerSettings:
    strict = True
    object_hook = object_pairs_hook = None
    parse_int = int
    parse_float = parse_constant = float


def parse_object(text: str) -> JsonObject:
    """The JSON object in `text`, or {} if it is anything else."""
    try:
        payload, _ = make_scanner(_ScannerSettings)(text.strip(), 0)  # type: ignore[arg-type]
    except Exception:  # without `json` loaded, the scanner has no error type of its own
        return {}
    return payload if isinstance(payload, dict) else {}


def format_object(reply: JsonObject) -> str:
    """It may hold only strings and objects."""
    members = []
    for key, value in reply.items():
        text = format_object(value) if isinstance(value, dict) else encode_basestring_ascii(value)
        members.append(f"{encode_basestring_ascii(key)}: {text}")
    return "{" + ", ".join(members) + "}"
