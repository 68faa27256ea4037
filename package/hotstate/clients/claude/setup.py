"""Claude Code: hooks in the personal settings file, which it also reads from a subfolder."""

import json
import os
import re

from hotstate.bundle.context import Context
from hotstate.client_table import CLAUDE
from hotstate.clients.interface import Finding, failure, ok
from hotstate.event_table import STATUS_LINES
from hotstate.install.hook_file import HookFile
from hotstate.install.launch import InstallOptions, Launch
from hotstate.install.plan import Plan
from hotstate.install.settings import ServerList
from hotstate.json_types import JsonObject
from hotstate.note import invocation

NEXT_STEP = "start Claude Code in this folder and answer yes when it asks for trust."

_HOOKS = HookFile(CLAUDE)
_SERVERS = ServerList(CLAUDE, CLAUDE.server_files[0], "mcpServers")
features = _HOOKS.features


def install(plan: Plan, options: InstallOptions, in_worktree: bool) -> None:
    launch = Launch(options, CLAUDE)
    _HOOKS.install(plan, options, lambda event: hook_entry(launch, event))
    if "mcp" in options.features:
        command, *args = launch.mcp_argv()
        _SERVERS.add(plan, {"command": command, "args": args}, options.tag)


def uninstall(plan: Plan) -> None:
    _HOOKS.uninstall(plan)
    _SERVERS.remove(plan)


def diagnose(context: Context, plan: Plan) -> list[Finding]:
    for name in (CLAUDE.hook_file, ".claude/settings.json"):
        if re.search(r'"disableAllHooks"\s*:\s*true', plan.read_text(name).text):
            return [failure("hooks", "Hooks are off.", f"Remove disableAllHooks from {name}.")]
    return [ok("trust", "Not checked: Claude Code asks about folder trust when it starts.")]


def advice(context: Context) -> dict[str, str]:
    """Not `init`, `import` or `forget`, which the user should still see."""
    commands = ("search", "show", "recap", "remember", "state", "update")
    rules = json.dumps([f"Bash({invocation.command(context)} {name}:*)" for name in commands])
    return {
        "approvals": "To spare an approval for each search and save, add these to "
        f"permissions.allow in {CLAUDE.hook_file}: {rules}"
    }


def hook_entry(launch: Launch, event: str) -> JsonObject:
    entry: JsonObject = {"type": "command", "command": launch.posix_hook(event)}
    if os.name == "nt":  # with `args` there is no shell, so neither Git Bash nor PowerShell sees it
        entry["command"], *args = launch.windows_argv(event)
        entry["args"] = [*args, "hook", event]
        entry["bash"] = launch.posix_hook(event)
    # Copilot CLI reads these two keys. It ignores `args`, and denies a call if its hook fails.
    entry["powershell"] = f"{launch.windows_hook(event)}; exit 0"
    return entry | {"timeout": 30, "statusMessage": STATUS_LINES[event]}
