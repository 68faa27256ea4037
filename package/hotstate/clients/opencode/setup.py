"""OpenCode: it has no command hooks, so a small plugin (`template/opencode.js`) runs ours."""

import json
import re

from hotstate.bundle.context import Context
from hotstate.client_table import OPENCODE, PROGRAM
from hotstate.clients.interface import Finding
from hotstate.event_table import OPTIONAL_FEATURES, events_of
from hotstate.fs.files import normalize_line_ends
from hotstate.install.launch import InstallOptions, Launch
from hotstate.install.plan import CannotEdit, Plan
from hotstate.install.program import template
from hotstate.install.settings import ServerList

NEXT_STEP = "start OpenCode in this folder."

_PLUGIN = OPENCODE.hook_file
_JSON, _JSONC = (ServerList(OPENCODE, name, "mcp") for name in OPENCODE.server_files)


def install(plan: Plan, options: InstallOptions, in_worktree: bool) -> None:
    old = plan.read(_PLUGIN)
    if old is not None and PROGRAM.encode() not in old:
        raise CannotEdit(f"{_PLUGIN} is not hotstate's.", "Rename it and try again.")
    launch = Launch(options, OPENCODE)
    settings = {
        "features": sorted(options.features - {"mcp"}),
        "events": events_of(options.features),
        "posix": launch.posix_argv(),
        "windows": launch.windows_argv(),
    }
    plugin = template("opencode.js").replace(b"/* settings */ {}", json.dumps(settings).encode())
    # Prettier adds a semicolon even to a statement that it was told to ignore.
    if normalize_line_ends(old or b"").replace(b";\n", b"\n") != plugin:
        plan.write(_PLUGIN, plugin)
    if "mcp" in options.features:
        servers = _JSON if plan.read(_JSONC.file) is None else _JSONC
        servers.add(plan, {"type": "local", "command": launch.mcp_argv()}, options.tag)


def uninstall(plan: Plan) -> None:
    if PROGRAM in plan.read_text(_PLUGIN).text:
        plan.write(_PLUGIN, None)
    _JSON.remove(plan)
    _JSONC.remove(plan)


def features(plan: Plan) -> set[str]:
    listed = re.search(r'"features": \[([^]]*)', plan.read_text(_PLUGIN).text)
    return {name for name in OPTIONAL_FEATURES if listed and name in listed[1]}


def diagnose(context: Context, plan: Plan) -> list[Finding]:
    return []  # OpenCode asks for no trust


def advice(context: Context) -> dict[str, str]:
    return {}
