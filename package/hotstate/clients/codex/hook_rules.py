"""What makes Codex ignore a whole hooks.json: one wrong value anywhere silences our hook too."""

from hotstate.json_types import JsonObject

_HANDLER_TYPES = ("command", "mcp_tool", "prompt", "agent")
_VALUE_TYPES = {
    "description": str,
    "matcher": str,
    "command": str,
    "commandWindows": str,
    "statusMessage": str,
    "timeout": int,
    "additionalContextLimit": int,
    "async": bool,
}


def rejection(content: JsonObject, groups: list[JsonObject]) -> str:
    if unexpected := [key for key in content if key not in ("hooks", "description")]:
        return f"the top-level key {unexpected[0]!r}"
    handlers = [handler for group in groups for handler in group.get("hooks", ())]
    for handler in handlers:
        if handler["type"] not in _HANDLER_TYPES:
            return f"a hook of the unknown type {handler['type']!r}"
        if handler["type"] == "command" and handler.get("command") is None:
            return "a hook with no command"
    for key, value in (item for part in (content, *groups, *handlers) for item in part.items()):
        is_wrong = type(value) is not _VALUE_TYPES.get(key, type(value))
        if value is not None and (is_wrong or (key == "timeout" and value < 0)):
            return f"a wrong value for {key!r}"
    return ""
