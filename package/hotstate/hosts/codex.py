"""Codex: hooks in `.codex/hooks.json`, the MCP server in `.codex/config.toml`."""

import json
import re
import tomllib

from hotstate.base import Data
from hotstate.hosts import codex_rules, codex_trust
from hotstate.install.hookfile import HookFile
from hotstate.install.launch import Launch, Wiring
from hotstate.install.plan import LeftAlone, Plan
from hotstate.install.settings import or_paste
from hotstate.memory.encoding import decode
from hotstate.memory.place import Place

FOLDER = ".codex"
CONFIG = ".codex/hooks.json"
SKILLS = ".agents/skills"
NEXT_STEP = (
    "start Codex in this folder, trust the project and approve the hotstate hooks (/hooks), "
    "then open a new chat. Until then Codex skips them without a word."
)

_HOOKS = HookFile(FOLDER, CONFIG, codex_rules.rejection)
_TOML = ".codex/config.toml"
_BEGIN, _END = "# hotstate: begin (uninstall removes these lines)", "# hotstate: end"


def handler(wiring: Wiring, event: str) -> Data:
    launch = Launch(wiring, FOLDER, CONFIG)
    commands = {"command": launch.posix_hook(event), "commandWindows": launch.windows_hook(event)}
    return {"type": "command", **commands, "timeout": 30}


def install(plan: Plan, wiring: Wiring, in_worktree: bool) -> None:
    if not in_worktree:  # a worktree needs only the folder: Codex reads the main checkout's hooks
        _HOOKS.install(plan, wiring, lambda event: handler(wiring, event))
    if "mcp" in wiring.features:
        _add_server(plan, Launch(wiring, FOLDER, CONFIG).mcp_argv())


def uninstall(plan: Plan) -> None:
    _HOOKS.uninstall(plan)
    data = plan.read(_TOML) or b""
    block = rf"(?s)(?:\r?\n)?{re.escape(_BEGIN)}.*?{_END}(?:\r?\n)?".encode()
    if (rest := re.sub(block, b"", data)) != data:
        plan.write(_TOML, None if data.startswith(_BEGIN.encode()) and not rest else rest)


def features(plan: Plan) -> set[str]:
    has_server = _BEGIN.encode() in (plan.read(_TOML) or b"")
    return _HOOKS.features(plan) | ({"mcp"} if has_server else set())


def diagnose(place: Place, plan: Plan) -> list[Data]:
    return codex_trust.diagnose(place, _HOOKS.open(plan), plan.root, "mcp" in features(plan))


def _add_server(plan: Plan, argv: list[str]) -> None:
    command, args = json.dumps(argv[0]), json.dumps(argv[1:])
    block = f"{_BEGIN}\n[mcp_servers.hotstate]\ncommand = {command}\nargs = {args}\n{_END}\n"
    decoded = decode(plan.read(_TOML) or b"")
    added = ("" if plan.read(_TOML) is None else "\n") + block
    text = decoded.text + (added.replace("\n", "\r\n") if "\r\n" in decoded.text else added)
    with or_paste(block):
        try:
            if "hotstate" in tomllib.loads(decoded.text).get("mcp_servers", {}):
                return
            tomllib.loads(text)
        except (tomllib.TOMLDecodeError, TypeError) as error:
            raise LeftAlone(
                f"{_TOML} can't take the server ({error}). Nothing was changed."
            ) from None
        if not decoded.codec:
            raise LeftAlone(f"{_TOML} is not UTF-8. Nothing was changed.")
        plan.write(_TOML, text.encode())
