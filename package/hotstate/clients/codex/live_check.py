"""`doctor --live` in Codex."""

import contextlib
import json
import os
import shutil
from collections.abc import Iterator

from hotstate.clients.codex.config import read_config, table
from hotstate.clients.codex.driver import Codex
from hotstate.clients.codex.mock_model import MockModel, calls
from hotstate.clients.codex.setup import hook_entry
from hotstate.clients.headless import words
from hotstate.clients.live_check import Run
from hotstate.errors import UserError
from hotstate.event_table import EVENTS
from hotstate.json_types import JsonObject


def play_events(run: Run) -> Iterator[tuple[str, str]]:
    with _codex(run, ["SessionStart"]) as codex:
        for source, messages in play(codex):
            is_played = source != "compact" or codex.model.compactions
            yield source.replace("compact", "compaction"), "\n".join(messages) if is_played else ""


def play_commands(run: Run, commands: list[str]) -> str:
    with _codex(run, list(EVENTS)) as codex:
        codex.overrides["sandbox_mode"] = "danger-full-access"  # it may not start in another one
        codex.model.script += [(calls("exec_command", cmd=command), 10) for command in commands]
        codex.say(codex.new_chat(), "Run them.")
        return words(codex.model.turns[-1])


@contextlib.contextmanager
def _codex(run: Run, events: list[str]) -> Iterator[Codex]:
    """It trusts our hooks for these events, and no other hook."""
    context, names = run.context, {event.lower() for event in events}
    entries = [] if context.is_plugin else [hook_entry(run.options, event) for event in events]
    commands = [entry[key] for entry in entries for key in ("command", "commandWindows")]

    def is_ours(hook: JsonObject) -> bool:
        is_known = bool(hook.get("pluginId")) or hook.get("command") in commands
        return is_known and hook["eventName"].lower() in names

    with MockModel() as model, Codex(run.binary, context.cwd, run.scratch, model) as codex:
        _switch_off_servers(codex)
        if context.is_plugin:
            codex.install_plugin(_marketplace_with(context.program, run.scratch))
        if not codex.trust(is_ours):
            raise UserError("Codex finds no hook here. Without git, start in the project's root.")
        yield codex


def _marketplace_with(plugin: str, scratch: str) -> str:
    folder = os.path.join(scratch, "marketplace")
    shutil.copytree(plugin, os.path.join(folder, "plugin"))
    os.mkdir(os.path.join(folder, ".claude-plugin"))
    with open(os.path.join(folder, ".claude-plugin", "marketplace.json"), "w") as file:
        json.dump(
            {"name": "hotstate", "plugins": [{"name": "hotstate", "source": "./plugin"}]}, file
        )
    return folder


def play(codex: Codex) -> Iterator[tuple[str, list[str]]]:
    """After each event and one prompt: its source, and the developer messages that are new."""
    chat = codex.new_chat()
    codex.say(chat, "First prompt.")
    earlier = codex.model.developer_messages()
    yield "startup", earlier
    codex.resume(chat)
    codex.say(chat, "After resume.")
    yield "resume", codex.model.developer_messages()[len(earlier) :]
    chat = codex.new_chat(sessionStartSource="clear")
    codex.say(chat, "After clear.")
    yield "clear", codex.model.developer_messages()
    codex.compact(chat)
    codex.say(chat, "After compaction.")
    yield "compact", codex.model.developer_messages()


def _switch_off_servers(codex: Codex) -> None:
    """Trusting the project would also start its MCP servers, which are commands too."""
    for folder in codex.layers:
        for name in table(read_config(os.path.join(folder, ".codex")), "mcp_servers"):
            if not name.replace("-", "").replace("_", "").isalnum():
                raise UserError(f"the project's MCP server {name!r} can't be switched off for it.")
            codex.overrides[f"mcp_servers.{name}.enabled"] = False
