"""OpenCode: it has no command hooks, so a small plugin (`template/opencode.js`) runs ours."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from hotstate.bundle.context import Context
from hotstate.client_table import OPENCODE, PROGRAM
from hotstate.event_table import OPTIONAL_FEATURES, events_of
from hotstate.fs.text_file import normalize_line_ends
from hotstate.install.finding import Finding
from hotstate.install.launch import InstallOptions, Launch
from hotstate.install.plan import CannotEdit, Plan
from hotstate.install.program import template
from hotstate.install.settings import ServerList

NEXT_STEP = "start OpenCode in this folder."
SERVER_FILES = ("opencode.json", "opencode.jsonc")
HOOK_FILE_IS_PERSONAL = False
WORKTREE_NEEDS = OPENCODE.hook_file

_PLUGIN = OPENCODE.hook_file
_JSON, _JSONC = (ServerList(OPENCODE, name, "mcp") for name in SERVER_FILES)


def install(plan: Plan, options: InstallOptions, in_worktree: bool) -> None:
    old = plan.read(_PLUGIN)
    if old is not None and PROGRAM.encode() not in old:
        raise CannotEdit(f"{_PLUGIN} is not hotstate's.", "Rename it and try again.")
    launch = Launch(options, OPENCODE)
    settings = {
        "features": sorted(options.features - {"mcp"}),
        "events": events_of(options.features, options.features),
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
    found = {name for name in OPTIONAL_FEATURES if listed and name in listed[1]}
    if _JSON.has_ours(plan) or _JSONC.has_ours(plan):
        found.add("mcp")
    return found


def diagnose(context: Context, plan: Plan) -> list[Finding]:
    return []  # OpenCode asks for no trust


def advice(context: Context) -> dict[str, str]:
    return {}


def check_delivery(context: Context, options: InstallOptions) -> list[Finding]:
    from hotstate.clients.headless import SUMMARY  # these load an HTTP server
    from hotstate.clients.live_check import prove
    from hotstate.clients.opencode.driver import FULL_CONTEXT, OpenCode

    def play(binary: str, scratch: str) -> Iterator[tuple[str, str]]:
        # OpenCode loads the plugins of its start folder even if project config is disabled.
        # So it starts in an empty folder, and only our plugin is told where the project is.
        start, wrapper = Path(scratch, "start"), Path(scratch, "plugin.js")
        start.mkdir()
        wrapper.write_text(_wrapper_code(context), encoding="utf-8")
        with OpenCode(binary, str(start), scratch) as opencode:
            opencode.environment["OPENCODE_DISABLE_PROJECT_CONFIG"] = "true"
            opencode.config["plugin"] = [wrapper.as_uri()]
            yield "startup", opencode.say("First prompt.")
            opencode.sizes.append(FULL_CONTEXT)
            request = opencode.say("A full context.", resume=True)
            yield "compaction", request if SUMMARY in request else ""

    return prove(context, OPENCODE, play)


def _wrapper_code(context: Context) -> str:
    plugin = json.dumps(Path(context.workspace, _PLUGIN).as_uri())
    return (
        f"import {{ Hotstate }} from {plugin}\n"
        f"export const Check = () => Hotstate({{ directory: {json.dumps(context.cwd)} }})\n"
    )
