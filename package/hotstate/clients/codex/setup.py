"""Codex: hooks in `.codex/hooks.json`, the MCP server in `.codex/config.toml`."""

from hotstate.bundle.context import Context
from hotstate.clients.codex import hook_rules, mcp_config, trust
from hotstate.install.hook_file import HookFile
from hotstate.install.launch import InstallOptions, Launch
from hotstate.install.plan import Plan
from hotstate.json_types import JsonObject

FOLDER = ".codex"
CONFIG = ".codex/hooks.json"
SKILLS = ".agents/skills"
NEXT_STEP = (
    "start Codex in this folder, trust the project and approve the hotstate hooks (/hooks), "
    "then open a new chat. Until then Codex skips them without a word."
)

_HOOKS = HookFile(FOLDER, CONFIG, hook_rules.rejection)


def handler(options: InstallOptions, event: str) -> JsonObject:
    launch = Launch(options, FOLDER, CONFIG)
    commands = {"command": launch.posix_hook(event), "commandWindows": launch.windows_hook(event)}
    return {"type": "command", **commands, "timeout": 30}


def install(plan: Plan, options: InstallOptions, in_worktree: bool) -> None:
    if not in_worktree:  # a worktree needs only the folder: Codex reads the main checkout's hooks
        _HOOKS.install(plan, options, lambda event: handler(options, event))
    if "mcp" in options.features:
        mcp_config.add(plan, Launch(options, FOLDER, CONFIG).mcp_argv(), options.tag)


def uninstall(plan: Plan) -> None:
    _HOOKS.uninstall(plan)
    mcp_config.remove(plan)


def features(plan: Plan) -> set[str]:
    return _HOOKS.features(plan) | ({"mcp"} if mcp_config.is_registered(plan) else set())


def diagnose(context: Context, plan: Plan) -> list[JsonObject]:
    return trust.diagnose(context, _HOOKS.open(plan), plan.root, "mcp" in features(plan))
