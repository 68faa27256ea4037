"""OpenCode: it has no command hooks, so a small plugin runs ours."""

import json
import re

from hotstate.bundle.context import PROGRAM, Context
from hotstate.fs.text_file import normalize_line_ends
from hotstate.install.launch import InstallOptions, Launch
from hotstate.install.plan import CannotEdit, Plan
from hotstate.install.program import template
from hotstate.install.settings import add_server, remove_server
from hotstate.json_types import JsonObject

FOLDER = ".opencode"
CONFIG = ".opencode/plugins/hotstate.js"
SKILLS = ".agents/skills"
NEXT_STEP = "start OpenCode in this folder."

_SETTINGS = ("opencode.jsonc", "opencode.json")


def install(plan: Plan, options: InstallOptions, in_worktree: bool) -> None:
    old = plan.read(CONFIG)
    if old is not None and PROGRAM.encode() not in old:
        raise CannotEdit(
            f"{CONFIG} is not hotstate's. Nothing was changed; rename it and try again."
        )
    launch = Launch(options, FOLDER, CONFIG)
    settings = {
        "features": sorted(options.features - {"mcp"}),
        "posix": launch.posix_argv(),
        "windows": launch.windows_argv(),
    }
    plugin = template("opencode.js").replace(b"/* settings */ {}", json.dumps(settings).encode())
    if normalize_line_ends(old or b"") != plugin:
        plan.write(CONFIG, plugin)
    if "mcp" in options.features:
        name = next((name for name in _SETTINGS if plan.read(name) is not None), _SETTINGS[-1])
        server = {"type": "local", "command": launch.mcp_argv()}
        add_server(plan, FOLDER, name, "mcp", server, options.tag)


def uninstall(plan: Plan) -> None:
    if PROGRAM.encode() in (plan.read(CONFIG) or b""):
        plan.write(CONFIG, None)
    for name in _SETTINGS:
        remove_server(plan, FOLDER, name, "mcp")


def features(plan: Plan) -> set[str]:
    listed = re.search(rb'"features": \[([^]]*)', plan.read(CONFIG) or b"")
    found = {name for name in ("recall", "remind") if listed and name.encode() in listed[1]}
    has_server = any(PROGRAM.encode() in (plan.read(name) or b"") for name in _SETTINGS)
    return found | ({"mcp"} if has_server else set())


def diagnose(context: Context, plan: Plan) -> list[JsonObject]:
    return []  # OpenCode asks for no trust
