"""Claude Code: hooks in the personal settings file, which it also reads from a subfolder."""

import json
import os
import re

from hotstate.bundle.context import Context
from hotstate.client_table import CLAUDE
from hotstate.clients.interface import Finding, failure, ok, warning
from hotstate.clients.values import read_settings
from hotstate.event_table import STATUS_LINES
from hotstate.fs.files import Folder
from hotstate.install.hook_file import HookFile
from hotstate.install.launch import InstallOptions, Launch
from hotstate.install.plan import Plan
from hotstate.install.settings import ServerList
from hotstate.json_types import JsonObject
from hotstate.note import invocation
from hotstate.text.strings import counted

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


def check_own_memory(context: Context) -> list[Finding]:
    """Claude Code keeps a memory of its own for each repository, unless the user turns it off."""
    checkout = context.checkout
    top = checkout.in_main(checkout.top) if checkout else context.root
    settings = read_settings(os.path.join(CLAUDE.home(), "settings.json"))
    for name in ("settings.json", "settings.local.json"):
        settings |= read_settings(os.path.join(top, CLAUDE.folder, name))
    is_off = os.environ.get("CLAUDE_CODE_DISABLE_AUTO_MEMORY") == "1"
    if is_off or settings.get("autoMemoryEnabled") is False:
        return []
    usual = os.path.join(CLAUDE.home(), "projects", re.sub("[^A-Za-z0-9]", "-", top), "memory")
    folder = os.path.expanduser(str(settings.get("autoMemoryDirectory") or usual))
    notes = [name for name in Folder(os.path.realpath(folder)).listing("") if name.endswith(".md")]
    if not notes:
        return []
    message = (
        f"Claude Code's own memory also has {counted(len(notes), 'file')} for this project. "
        "Other clients don't see them, and the two memories can disagree."
    )
    fix = (
        f"Run `import` on {folder} to bring them in. To switch that memory off, set "
        f'"autoMemoryEnabled": false in {CLAUDE.hook_file}.'
    )
    return [warning(f"{CLAUDE.name}: own memory", message, fix)]
