"""Codex: hooks in `.codex/hooks.json`, the MCP server in `.codex/config.toml`."""

from hotstate import git
from hotstate.bundle.context import Context
from hotstate.client_table import CODEX
from hotstate.clients.codex import mcp_config, trust
from hotstate.clients.interface import Finding
from hotstate.errors import UserError
from hotstate.event_table import STATUS_LINES
from hotstate.install.hook_file import HookFile
from hotstate.install.launch import InstallOptions, Launch
from hotstate.install.plan import Plan
from hotstate.install.settings import has_server
from hotstate.json_types import JsonObject
from hotstate.note.invocation import own_profile

NEXT_STEP = (
    "start Codex in this folder, trust the project and approve the hotstate hooks (/hooks), "
    "then open a new chat. Until then Codex skips them silently."
)

_HOOKS = HookFile(CODEX, trust.rejection)
features = _HOOKS.features


def install(plan: Plan, options: InstallOptions, in_worktree: bool) -> None:
    if not in_worktree:
        _HOOKS.install(plan, options, lambda event: hook_entry(options, event))
    if "mcp" in options.features:
        mcp_config.add(plan, Launch(options, CODEX).mcp_argv(), options.tag)


def uninstall(plan: Plan) -> None:
    _HOOKS.uninstall(plan)
    mcp_config.remove(plan)


def diagnose(context: Context, plan: Plan) -> list[Finding]:
    return trust.diagnose(context, _HOOKS.open(plan), plan.root, has_server(plan, CODEX))


def advice(context: Context) -> dict[str, str]:
    try:
        saving = {} if own_profile(context) else trust.advice_on_saving(context)
    except UserError:  # `doctor` names a damaged config
        saving = {}
    if not context.checkout or git.ask(context.workspace, "ls-files", CODEX.folder):
        return saving
    return saving | {
        "worktrees": f"Codex's own worktrees get the memory only once {CODEX.hook_file} is "
        "committed, or with the hotstate plugin."
    }


def hook_entry(options: InstallOptions, event: str) -> JsonObject:
    launch = Launch(options, CODEX)
    commands = {"command": launch.posix_hook(event), "commandWindows": launch.windows_hook(event)}
    return {"type": "command", **commands, "timeout": 30, "statusMessage": STATUS_LINES[event]}
