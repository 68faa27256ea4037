"""Whether the user's Codex will run our hooks, read from its config without starting it."""

import hashlib
import json
import os
import re

from hotstate.bundle.context import Context
from hotstate.client_table import CODEX
from hotstate.clients.codex.config import is_trusted, read_config, same_path, table
from hotstate.fs.files import is_within
from hotstate.install.finding import Finding, failure, ok, warning
from hotstate.install.hook_file import groups, ours
from hotstate.install.settings import Settings
from hotstate.json_types import JsonObject
from hotstate.layout import BUNDLE

_APPROVE = "Start Codex in the project, approve the hook in /hooks, then open a new chat."


def diagnose(context: Context, hooks: Settings, root: str, has_mcp: bool) -> list[Finding]:
    user = read_config(CODEX.home())
    project = read_config(os.path.join(root, ".codex"))
    findings = [_project_trust(context, user, root)]
    features = table(user, "features") | table(project, "features")
    switch = "hooks" if "hooks" in features else "codex_hooks"  # its older name
    if features.get(switch) is False:
        findings.append(failure("hooks", "Hooks are off.", f"Remove {switch} from [features]."))
    findings += trust_of_hooks(user, hooks, root).values()
    if not has_mcp:
        findings += _sandbox(context, user, project, root)
    return findings


def trust_of_hooks(user: JsonObject, hooks: Settings, root: str) -> dict[str, Finding]:
    """A finding for the event of each of our hooks."""
    states = {_same_key(key): state for key, state in table(user, "hooks", "state").items()}
    findings = {}
    for event, number, position in ours(hooks):
        name = re.sub("(?<=[a-z])(?=[A-Z])", "_", event).lower()
        key = f"{os.path.join(root, hooks.name)}:{name}:{number}:{position}"
        expected = trust_hash(name, groups(hooks, event)[number], position)
        findings[event] = _hook_trust(event, table(states, _same_key(key)), expected)
    return findings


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
    folders = [root]
    if context.checkout:
        folders.append(context.checkout.main or context.checkout.top)
    if is_trusted(user, folders):
        return ok("project trust", "Your Codex config trusts this project.")
    fix = "Start Codex in the project and trust it when asked."
    return failure("project trust", "This project is not trusted, so Codex loads no hook.", fix)


def _hook_trust(event: str, state: JsonObject, expected: str) -> Finding:
    # Only the session hook is essential.
    report = failure if event == "SessionStart" else warning
    if state.get("enabled") is False:
        return report("hook trust", f"The {event} hook is disabled.", "Turn it on in /hooks.")
    if "trusted_hash" not in state:
        return report("hook trust", f"The {event} hook is not trusted: Codex skips it.", _APPROVE)
    if state["trusted_hash"] != expected:
        return report("hook trust", f"The {event} hook changed since it was trusted.", _APPROVE)
    return ok("hook trust", f"Your Codex config trusts the {event} hook.")


def _sandbox(context: Context, user: JsonObject, project: JsonObject, root: str) -> list[Finding]:
    mode = project.get("sandbox_mode", user.get("sandbox_mode"))
    limits = table(user, "sandbox_workspace_write") | table(project, "sandbox_workspace_write")
    roots = limits["writable_roots"] if isinstance(limits.get("writable_roots"), list) else []
    writable = [context.cwd, *(os.path.join(root, ".codex", str(folder)) for folder in roots)]
    if mode == "read-only":
        message, fix = "The sandbox is read-only, so the agent can't save.", "Run `init --mcp`."
    elif mode == "danger-full-access" or any(
        is_within(context.bundle.root, os.path.realpath(folder)) for folder in writable
    ):
        return []
    else:
        message = (
            "Codex started in this folder can read the memory, but its sandbox can't write it."
        )
        fix = (
            "Start Codex in the project's root, run `init --mcp`, or add to .codex/config.toml: "
            f'[sandbox_workspace_write] writable_roots = ["../{BUNDLE}"]'
        )
    return [warning("sandbox", message, fix)]


def _same_key(key: str) -> str:
    path, *position = key.rsplit(":", 3)
    return ":".join([same_path(path), *position])
