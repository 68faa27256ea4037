"""Play each lifecycle event in the real Codex, and look for the note in the model's request."""

import json
import os
import shutil
from collections.abc import Iterator

from hotstate.bundle.context import Context
from hotstate.clients.codex.config import read_config, table
from hotstate.clients.codex.driver import Codex
from hotstate.clients.codex.mock_model import MockModel
from hotstate.clients.live_check import Play
from hotstate.errors import UserError
from hotstate.json_types import JsonObject


def player(context: Context, commands: tuple[str, ...]) -> Play:
    """`commands` are the forms of the project's session hook. The plugin's is found by its id."""

    def is_ours(hook: JsonObject) -> bool:
        # No other hook of the project gets to run.
        is_session_hook = hook["eventName"] == "sessionStart"
        return is_session_hook and (bool(hook.get("pluginId")) or hook.get("command") in commands)

    def run(binary: str, scratch: str) -> Iterator[tuple[str, str]]:
        with MockModel() as model, Codex(binary, context.cwd, scratch, model) as codex:
            _switch_off_servers(codex)
            if context.is_plugin:
                codex.install_plugin(_marketplace_with(context.program, scratch))
            if not codex.trust(is_ours):
                raise UserError(
                    "Codex finds no hook here. Without git, start in the project's root."
                )
            for source, messages in play(codex):
                is_played = source != "compact" or model.compactions
                yield (
                    source.replace("compact", "compaction"),
                    "\n".join(messages) if is_played else "",
                )

    return run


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
