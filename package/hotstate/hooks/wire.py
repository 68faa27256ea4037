"""JSON to and from a client, without importing `json`.

That package imports `re`, and the two take a third of Python's start-up time. So this calls the
C scanner and string encoder that `json` itself uses.
"""

from _json import encode_basestring_ascii, make_scanner

from hotstate.fs.text_file import TextFile
from hotstate.json_types import JsonObject


class _ScannerSettings:
    strict = True
    object_hook = object_pairs_hook = None
    parse_int = int
    parse_float = parse_constant = float


def parse_payload(data: bytes) -> JsonObject:
    """The event that a client sent, or {} if it is not a JSON object."""
    try:
        text = TextFile(data).text.strip()
        payload, _ = make_scanner(_ScannerSettings)(text, 0)  # type: ignore[arg-type]
    except Exception:  # without `json` loaded, the scanner has no error type of its own
        return {}
    return payload if isinstance(payload, dict) else {}


def format_reply(reply: JsonObject) -> str:
    """A reply holds only strings and objects."""
    members = []
    for key, value in reply.items():
        text = format_reply(value) if isinstance(value, dict) else encode_basestring_ascii(value)
        members.append(f"{encode_basestring_ascii(key)}: {text}")
    return "{" + ", ".join(members) + "}"
