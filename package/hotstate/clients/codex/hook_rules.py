"""What makes Codex ignore a whole hooks.json: one wrong value anywhere silences our hook too."""

from hotstate.install.hook_file import MALFORMED_TABLE, is_well_formed
from hotstate.json_types import JsonObject

# Codex does not look at other keys of the `hooks` table, so people use those for comments.
_EVENTS = (
    "SessionStart", "SessionEnd", "SubagentStart", "SubagentStop", "UserPromptSubmit", "PreToolUse",
    "PermissionRequest", "PostToolUse", "PreCompact", "PostCompact", "Stop", "Interrupt",
)  # fmt: skip
_REQUIRED_KEYS = {
    "command": ("command",),
    "mcp_tool": ("server", "tool"),
    "prompt": (),
    "agent": (),
}
_VALUE_TYPES = {
    "description": str,
    "matcher": str,
    "command": str,
    "commandWindows": str,
    "statusMessage": str,
    "server": str,
    "tool": str,
    "timeout": int,
    "additionalContextLimit": int,
    "async": bool,
}


def rejection(content: JsonObject) -> str:
    """Why Codex would ignore a file with this content, or ""."""
    if unexpected := [key for key in content if key not in ("hooks", "description")]:
        return f"the top-level key {unexpected[0]!r}"
    table = {event: found for event, found in content.get("hooks", {}).items() if event in _EVENTS}
    if not is_well_formed(table):
        return MALFORMED_TABLE
    groups = [group for found in table.values() for group in found]
    handlers = [handler for group in groups for handler in group.get("hooks", ())]
    for handler in handlers:
        if str(handler["type"]) not in _REQUIRED_KEYS:
            return f"a hook of the unknown type {handler['type']!r}"
        for key in _REQUIRED_KEYS[handler["type"]]:
            if handler.get(key) is None:
                return f"a hook with no {key}"
    for key, value in (item for part in (content, *groups, *handlers) for item in part.items()):
        if key in _VALUE_TYPES and not _is_valid(key, value):
            return f"a wrong value for {key!r}"
    return ""


def _is_valid(key: str, value: object) -> bool:
    if value is None:
        return key != "async"
    return type(value) is _VALUE_TYPES[key] and not (isinstance(value, int) and value < 0)
