"""Wording that several commands share."""

from hotstate.bundle.layout import BUNDLE
from hotstate.json_types import JsonObject


def brief(text: str, length: int = 100) -> str:
    text = " ".join(text.split())
    return text if len(text) <= length else text[: length - 1] + "…"


def flags_of(entry: JsonObject) -> str:
    """What a reader must know of an entry besides its text, in brackets."""
    flags = [
        entry["held"],
        entry["pinned"] and "pinned",
        entry["expires"] and f"{'expired' if entry['expired'] else 'expires'} {entry['expires']}",
        entry["changed"] and f"{', '.join(entry['changed'])} changed since: check",
        entry.get("count", 1) > 1 and f"seen {entry['count']} times",
        entry.get("status") == "resolved" and "resolved",
        entry["source"] and f"source: {entry['source']}",
    ]
    return f" [{'; '.join(flag for flag in flags if flag)}]" if any(flags) else ""


def entry_line(entry: JsonObject, length: int = 400) -> str:
    text = f"{entry['heading']}: {entry['text']}" if entry["heading"] else entry["text"]
    return f"{entry['id']:<8}  {entry['kind']:<10}  {brief(text, length)}{flags_of(entry)}"


def with_notices(lines: list[str], data: JsonObject) -> str:
    unread = [f"Warning: {BUNDLE}/{name} {why}." for name, why in data.get("unread", {}).items()]
    return "\n".join([*lines, *dict.fromkeys(data.get("notices", ())), *unread])
