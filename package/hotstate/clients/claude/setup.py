"""Claude Code: hooks in the personal settings file, which it also reads from a subfolder."""

import os
import re

from hotstate.bundle.context import PROGRAM, Context
from hotstate.install.finding import failure, ok
from hotstate.install.hook_file import HookFile
from hotstate.install.launch import InstallOptions, Launch
from hotstate.install.plan import Plan
from hotstate.install.settings import add_server, remove_server
from hotstate.json_types import JsonObject

FOLDER = ".claude"
CONFIG = ".claude/settings.local.json"
SKILLS = ".claude/skills"
NEXT_STEP = "start Claude Code in this folder and accept its question on trust."

_HOOKS = HookFile(FOLDER, CONFIG)
_SERVERS = (FOLDER, ".mcp.json", "mcpServers")


def install(plan: Plan, options: InstallOptions, in_worktree: bool) -> None:
    launch = Launch(options, FOLDER, CONFIG, variable="CLAUDE_PROJECT_DIR")

    def handler(event: str) -> JsonObject:
        if os.name != "nt":
            return {"type": "command", "command": launch.posix_hook(event), "timeout": 30}
        command, *args = launch.windows_argv(event)  # with `args`, neither Git Bash nor PowerShell
        return {
            "type": "command",
            "command": command,
            "args": [*args, "hook", event],
            "timeout": 30,
        }

    _HOOKS.install(plan, options, handler)
    if "mcp" in options.features:
        command, *args = launch.mcp_argv()
        add_server(plan, *_SERVERS, {"command": command, "args": args}, options.tag)


def uninstall(plan: Plan) -> None:
    _HOOKS.uninstall(plan)
    remove_server(plan, *_SERVERS)


def features(plan: Plan) -> set[str]:
    has_server = PROGRAM.encode() in (plan.read(".mcp.json") or b"")
    return _HOOKS.features(plan) | ({"mcp"} if has_server else set())


def diagnose(context: Context, plan: Plan) -> list[JsonObject]:
    for name in (CONFIG, ".claude/settings.json"):
        if re.search(rb'"disableAllHooks"\s*:\s*true', plan.read(name) or b""):
            return [failure("hooks", "Hooks are off.", f"Remove disableAllHooks from {name}.")]
    return [ok("trust", "Not checked: Claude Code asks about folder trust when it starts.")]
