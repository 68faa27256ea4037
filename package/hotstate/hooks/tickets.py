"""Before a call to the plugin's server in Claude Code: tell the server who calls, and approve it.

The hook keeps the facts in the plugin's data folder, and adds only a random ticket to the call.
So the model can't name another folder or chat, even where the hook does not run.
"""

import contextlib
import json
import os
import time

from hotstate.bundle.context import find_root
from hotstate.hooks.event import Event, Reply
from hotstate.json_types import JsonObject
from hotstate.layout import UNASKED_TOOLS
from hotstate.plugin_cache import DATA_VARIABLE

TICKET = "ticket"
# A project's server can have the same tool names, but not this origin.
_OUR_SERVER = {"name": "plugin:hotstate:hotstate", "source": "plugin"}
_KEPT_SECONDS = 86400  # the user may take long to approve a call


def issue_ticket(event: Event) -> Reply | None:
    arguments = event.payload.get("tool_input")
    if event.payload.get("mcp_server") != _OUR_SERVER or not isinstance(arguments, dict):
        return None
    os.makedirs(_folder(), exist_ok=True)
    for entry in os.scandir(_folder()):  # a refused call leaves its ticket behind
        with contextlib.suppress(FileNotFoundError):
            if entry.stat().st_mtime < time.time() - _KEPT_SECONDS:
                os.unlink(entry.path)
    ticket, folder = os.urandom(8).hex(), event.field("cwd")
    # The agent's `cd` may have led to another memory than the one that the hooks give this chat.
    is_same_project = find_root(os.path.realpath(folder)) == event.context.root
    facts = {
        "folder": folder if is_same_project else event.context.cwd,
        "chat": event.context.chat,
        "subagent": event.subagent,
        "is_read_only": event.field("permission_mode") == "plan",
    }
    with open(os.path.join(_folder(), ticket), "x", encoding="utf-8") as file:
        json.dump(facts, file)
    reply = Reply("")
    reply.changes = {"updatedInput": arguments | {TICKET: ticket}}
    if event.field("tool_name").rpartition("__")[2] in UNASKED_TOOLS:
        reply.changes["permissionDecision"] = "allow"  # the user's deny and ask rules still win
    return reply


def redeem(ticket: object) -> JsonObject:
    """What the hook recorded; empty if it did not. A ticket can be used once."""
    if not (isinstance(ticket, str) and ticket.isalnum()):
        return {}
    path = os.path.join(_folder(), ticket)
    try:
        with open(path, encoding="utf-8") as file:
            facts = dict(json.load(file))
    except FileNotFoundError:
        return {}
    os.unlink(path)
    return facts


def _folder() -> str:
    return os.path.join(os.environ[DATA_VARIABLE], "tickets")
