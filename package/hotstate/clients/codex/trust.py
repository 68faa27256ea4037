"""Whether the user's Codex will run our hooks, read from its config without starting it."""

import hashlib
import json
import os
import re

from hotstate.bundle.context import Context
from hotstate.client_table import CODEX
from hotstate.clients.codex.config import is_trusted, read_config, same_path
from hotstate.clients.interface import Finding, failure, ok, warning
from hotstate.clients.values import table_at
from hotstate.event_table import client_event
from hotstate.fs.files import is_within
from hotstate.install.hook_file import MALFORMED_TABLE, groups, is_well_formed, ours
from hotstate.install.settings import Settings
from hotstate.json_types import JsonObject
from hotstate.layout import BUNDLE

_DISABLED = "is disabled"
_APPROVE = "Start Codex in the project, approve the hook in /hooks, then open a new chat."
# Codex does not look at other keys of the `hooks` table, so people use those for comments.
_EVENTS = (
    "SessionStart", "SessionEnd", "SubagentStart", "SubagentStop", "UserPromptSubmit", "PreToolUse",
    "PermissionRequest", "PostToolUse", "PreCompact", "PostCompact", "Stop", "Interrupt",
)  # fmt: skip
_REQUIRED_KEYS = {"command": ["command"], "mcp_tool": ["server", "tool"], "prompt": [], "agent": []}
_TEXT_KEYS = "description matcher command commandWindows statusMessage server tool".split()
_VALUE_TYPES: dict[str, type] = {"timeout": int, "additionalContextLimit": int, "async": bool}
_VALUE_TYPES |= dict.fromkeys(_TEXT_KEYS, str)


def diagnose(context: Context, hooks: Settings, root: str, has_mcp: bool) -> list[Finding]:
    user = read_config(CODEX.home())
    project = read_config(os.path.join(root, ".codex"))
    findings = [_project_trust(context, user, root)]
    features = table_at(user, "features") | table_at(project, "features")
    switch = "hooks" if "hooks" in features else "codex_hooks"  # its older name
    if features.get(switch) is False:
        findings.append(failure("hooks", "Hooks are off.", f"Remove {switch} from [features]."))
    faults = faults_of_hooks(user, hooks, root)
    for fault in dict.fromkeys(faults.values()):
        findings.append(_hook_trust(fault, [event for event in faults if faults[event] == fault]))
    if not has_mcp:
        findings += _sandbox(context, user, project, root)
    return findings


def advice_on_saving(context: Context) -> dict[str, str]:
    """How to let a chat save that starts in a subfolder or a worktree, if it can't yet."""
    user = read_config(CODEX.home())
    project = read_config(f"{context.root}/{CODEX.folder}")
    below = Context(context.root, os.path.join(context.root, "subfolder"))
    if not _sandbox(below, user, project, context.root):
        return {}
    roots = json.dumps([context.bundle.root], ensure_ascii=False)
    return {
        "saving": "To let the agent also save from a subfolder or a worktree, use the plugin, or "
        "add this line at the top of your Codex config.toml: "
        f"sandbox_workspace_write.writable_roots = {roots}"
    }


def faults_of_hooks(user: JsonObject, hooks: Settings, root: str) -> dict[str, str]:
    """For the event of each of our hooks: why Codex skips it, or "" if Codex runs it."""
    states = {_same_key(key): state for key, state in table_at(user, "hooks", "state").items()}
    faults = {}
    for event, number, position in ours(hooks):
        name = re.sub("(?<=[a-z])(?=[A-Z])", "_", client_event(event)).lower()
        key = f"{os.path.join(root, hooks.name)}:{name}:{number}:{position}"
        expected = trust_hash(name, groups(hooks, event)[number], position)
        faults[event] = _fault_in(table_at(states, _same_key(key)), expected)
    return faults


def trust_hash(event_name: str, group: JsonObject, position: int) -> str:
    handler = group["hooks"][position]
    command = (os.name == "nt" and handler.get("commandWindows")) or handler.get("command")
    hashed = {"type": "command", "command": command, "async": handler.get("async", False)}
    hashed["timeout"] = handler.get("timeout", 600)
    hashed |= {k: handler[k] for k in ("statusMessage", "additionalContextLimit") if k in handler}
    identity = {"event_name": event_name, "hooks": [hashed]}
    if "matcher" in group:
        identity["matcher"] = group["matcher"]
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return "sha256:" + hashlib.sha256(text.encode(errors="replace")).hexdigest()


def _project_trust(context: Context, user: JsonObject, root: str) -> Finding:
    checkout = context.checkout
    if is_trusted(user, [root, checkout.main or checkout.top] if checkout else [root]):
        return ok("project trust", "Your Codex config trusts this project.")
    fix = "Start Codex in the project and trust it when asked."
    return failure("project trust", "This project is not trusted, so Codex loads no hook.", fix)


def _fault_in(state: JsonObject, expected: str) -> str:
    if state.get("enabled") is False:
        return _DISABLED
    if "trusted_hash" not in state:
        return "is not trusted: Codex skips it"
    return "" if state["trusted_hash"] == expected else "changed since it was trusted"


def _hook_trust(fault: str, events: list[str]) -> Finding:
    """One finding for all the hooks that have this fault."""
    first, *others = events
    also = f" The same goes for {', '.join(others)}." if others else ""
    if not fault:
        return ok("hook trust", f"Your Codex config trusts the {first} hook.{also}")
    report = failure if "SessionStart" in events else warning  # only that one is essential
    fix = "Turn it on in /hooks." if fault == _DISABLED else _APPROVE
    return report("hook trust", f"The {first} hook {fault}.{also}", fix)


def _sandbox(context: Context, user: JsonObject, project: JsonObject, root: str) -> list[Finding]:
    """With `default_permissions`, Codex ignores `sandbox_mode` and `writable_roots`."""
    if profile := str(project.get("default_permissions", user.get("default_permissions", ""))):
        own = table_at(user, "permissions", profile) | table_at(project, "permissions", profile)
        mode = str(own.get("extends", profile)).removeprefix(":")
        access = table_at(own, "filesystem")
        writable = [os.path.expanduser(path) for path in access if access[path] == "write"]
        name, setting = profile, "add to your Codex config:"
        if profile.startswith(":"):  # a built-in profile can't be changed
            name = "hotstate"
            setting += f' default_permissions = "{name}",'
            setting += f' [permissions.{name}] extends = "{profile}",'
        path = json.dumps(context.bundle.root, ensure_ascii=False)
        setting += f' [permissions.{name}.filesystem] {path} = "write"'
    else:
        mode = str(project.get("sandbox_mode", user.get("sandbox_mode")))
        table = "sandbox_workspace_write"
        limits = table_at(user, table) | table_at(project, table)
        roots = limits["writable_roots"] if isinstance(limits.get("writable_roots"), list) else []
        writable = [os.path.join(root, ".codex", str(p)) for p in roots if mode != "read-only"]
        setting = "add to .codex/config.toml: [sandbox_workspace_write] "
        setting += f'writable_roots = ["../{BUNDLE}"]'
    writable += [] if mode == "read-only" else [context.cwd]
    is_writable = any(is_within(context.bundle.root, os.path.realpath(path)) for path in writable)
    if is_writable or mode == "danger-full-access":
        return []
    if mode == "read-only":
        fix = f"Run `init --mcp`, or {setting}" if profile else "Run `init --mcp`."
        return [warning("sandbox", "The sandbox is read-only, so the agent can't save.", fix)]
    message = "Codex started in this folder can read the memory, but its sandbox can't write it."
    fix = f"Start Codex in the project's root, run `init --mcp`, or {setting}"
    return [warning("sandbox", message, fix)]


def _same_key(key: str) -> str:
    path, *position = key.rsplit(":", 3)
    return ":".join([same_path(path), *position])


def rejection(content: JsonObject) -> str:
    """Why Codex would ignore a whole hooks.json, or "". One wrong value silences our hook too."""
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
