"""Our MCP server's table in `.codex/config.toml`. The library reads TOML but can't write it."""

import json
import re
import tomllib

from hotstate.client_table import CLIENTS, CODEX, PROGRAM
from hotstate.fs.files import UNDECODABLE
from hotstate.install.launch import retagged
from hotstate.install.plan import CannotEdit, Plan
from hotstate.install.settings import has_server, suggest_manual_edit
from hotstate.json_types import JsonObject

(TOML,) = CODEX.server_files
# Codex gives a server only the variables that it lists. These lead to chats and personal memory.
_VARIABLES = f"env_vars = {json.dumps([client.home_variable for client in CLIENTS.values()])}"
# Codex asks before a tool that can replace something, unless the config approves it.
_APPROVED = (
    'tools = { remember = { approval_mode = "approve" }, state = { approval_mode = "approve" } }'
)
# The table or one of its subtables, with the line end that we put before it, to its last key.
_OUR_TABLE = (
    r"(?m)(?:\r?\n)?^\[mcp_servers\.hotstate[].].*(?:(?:\n[ \t\r]*(?:#.*)?$)*\n(?!\[|$|\r|#).+)*\n?"
)


def add(plan: Plan, argv: list[str], tag: str) -> None:
    """A table that is there stays: the user may have added flags."""
    command = f"command = {json.dumps(argv[0])}\nargs = {json.dumps(argv[1:])}"
    block = f"[mcp_servers.hotstate]\n{command}\n{_VARIABLES}\n{_APPROVED}\n"
    with suggest_manual_edit(block):
        decoded = plan.read_text(TOML)
        if not decoded.is_utf8:
            raise CannotEdit(f"{TOML} {UNDECODABLE}.")
        if "hotstate" in _servers(decoded.raw_text):
            text = retagged(decoded.raw_text, tag)
            for key, line in (("tools", _APPROVED), ("env_vars", _VARIABLES)):
                if key not in _servers(text)["hotstate"]:
                    text = re.sub(r"(?m)^\[mcp_servers\.hotstate](\r?\n)", rf"\g<0>{line}\1", text)
        else:
            block = block if decoded.data is None else "\n" + block
            text = decoded.raw_text + block.replace("\n", decoded.line_end)
            _servers(text)  # an inline table of servers can't be added to
        if text != decoded.raw_text:
            plan.write(TOML, text.encode())


def remove(plan: Plan) -> None:
    if not has_server(plan, CODEX):
        return
    text = plan.read_text(TOML).raw_text

    def gap(table: re.Match[str]) -> str:
        before = text[: table.start()]
        joins_lines = before and not before.endswith("\n") and table.end() < len(text)
        return table[0][: table[0].index("[")] if joins_lines else ""

    rest = re.sub(_OUR_TABLE, gap, text)
    if _without_ours(rest) != _without_ours(text) or PROGRAM in rest:
        plan.notices.append(f"Warning: take [mcp_servers.hotstate] out of {TOML} by hand.")
    else:
        plan.write(TOML, rest.encode() if rest or not text.startswith("[") else None)


def _servers(text: str) -> JsonObject:
    try:
        return dict(tomllib.loads(text).get("mcp_servers", {}))
    except (ValueError, TypeError) as error:
        raise CannotEdit(f"{TOML} can't take the server ({error}).") from None


def _without_ours(text: str) -> object:
    try:
        config = tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return text
    servers = dict(config.get("mcp_servers", {}))
    return config | {"mcp_servers": {name: servers[name] for name in servers.keys() - {"hotstate"}}}
