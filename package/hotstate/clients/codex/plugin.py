"""Codex runs a plugin's hooks in every folder, trusted or not, and a project's beside them."""

import json
import os

from hotstate.bundle.context import Context
from hotstate.client_table import CODEX
from hotstate.clients.codex.config import is_trusted, read_config, table
from hotstate.clients.plugin import (
    InstalledPlugin,
    PluginSupport,
    folders_that_give_trust,
    newest_version,
)
from hotstate.fs.files import is_within
from hotstate.json_types import JsonObject


class CodexPlugin(PluginSupport):
    def start_folder(self) -> str:
        home = os.path.realpath(CODEX.home())
        inside_home = os.path.realpath(os.getcwd()).removeprefix(home + os.sep)
        return "" if inside_home.startswith("memories") else os.getcwd()  # its own memory agent

    def trusts(self, context: Context) -> bool:
        return is_trusted(read_config(CODEX.home()), folders_that_give_trust(context))

    def add_trust(self, home: str, folder: str) -> None:
        with open(os.path.join(home, "config.toml"), "a", encoding="utf-8") as file:
            file.write(
                f'[projects.{json.dumps(folder, ensure_ascii=False)}]\ntrust_level = "trusted"\n'
            )

    def events_of_project_hooks(self, context: Context, folder: str) -> set[str]:
        from hotstate.clients.codex.trust import rejection, trust_of_hooks
        from hotstate.install.hook_file import HookFile
        from hotstate.install.plan import Plan

        # Codex looks for .codex/ from the start folder up to the repository's top, if there is one.
        top = context.checkout.top if context.checkout else context.cwd
        is_looked_at = is_within(context.workspace, top)
        if not is_looked_at or not os.path.isdir(os.path.join(context.workspace, CODEX.folder)):
            return set()
        hooks = HookFile(CODEX, rejection).open(Plan(folder))
        findings = trust_of_hooks(read_config(CODEX.home()), hooks, folder)
        return {event for event, finding in findings.items() if finding.fix is None}

    def installed(self) -> InstalledPlugin | None:
        config = read_config(CODEX.home())
        for key in table(config, "plugins"):
            name, _, marketplace = key.partition("@")
            if name != "hotstate" or table(config, "plugins", key).get("enabled") is False:
                continue
            program = newest_version(
                os.path.join(CODEX.home(), "plugins", "cache", marketplace, name)
            )
            if _is_approved(config, f"{key}:hooks/codex.json:session_start:0:0"):
                plugin = InstalledPlugin(program)
                plugin.holds_edits = _is_approved(
                    config, f"{key}:hooks/codex.json:pre_tool_use:1:0"
                )
                return plugin
            problem = "Its session hook is not trusted, so Codex skips it."
            return InstalledPlugin(program, problem, "Approve the hotstate hooks in /hooks.")
        return None


def _is_approved(config: JsonObject, hook: str) -> bool:
    state = table(config, "hooks", "state", hook)
    return "trusted_hash" in state and state.get("enabled") is not False


PLUGIN = CodexPlugin()
