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
    marketplace_among,
    newest_version,
)
from hotstate.fs.files import is_within
from hotstate.json_types import JsonObject

_SESSION_AND_EDIT_HOOK = ("session_start:0:0", "pre_tool_use:1:0")


class CodexPlugin(PluginSupport):
    def start_folder(self) -> str:
        home = os.path.realpath(CODEX.home())
        inside_home = os.path.realpath(os.getcwd()).removeprefix(home + os.sep)
        return "" if inside_home.startswith("memories") else os.getcwd()  # its own memory agent

    def trusts(self, context: Context) -> bool:
        return is_trusted(read_config(CODEX.home()), folders_that_give_trust(context))

    def add_trust(self, home: str, folder: str) -> None:
        key = json.dumps(folder, ensure_ascii=False)
        with open(os.path.join(home, "config.toml"), "a", encoding="utf-8") as file:
            file.write(f'[projects.{key}]\ntrust_level = "trusted"\n')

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
        plugins = table(config, "plugins")
        marketplace = marketplace_among({key: _is_on(table(plugins, key)) for key in plugins})
        prefix = f"hotstate@{marketplace}:hooks/codex.json:"
        states = (table(config, "hooks", "state", prefix + hook) for hook in _SESSION_AND_EDIT_HOOK)
        approvals = ["trusted_hash" in state and _is_on(state) for state in states]
        return (
            InstalledPlugin(newest_version(CODEX, marketplace), *approvals) if marketplace else None
        )


def _is_on(settings: JsonObject) -> bool:
    return settings.get("enabled") is not False


PLUGIN = CodexPlugin(CODEX)
