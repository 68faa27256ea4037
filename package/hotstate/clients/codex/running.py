"""Codex as it runs. Its events lack exit statuses and token counts, but its transcript has them."""

import json
import os
import re

from hotstate.bundle.checkout import ancestors
from hotstate.bundle.context import Context
from hotstate.client_table import CODEX
from hotstate.clients.codex.config import is_trusted, read_config
from hotstate.clients.running import InstalledPlugin, Running, last_records, trust_folders
from hotstate.clients.values import marketplace_among, number_at, table_at
from hotstate.fs.files import is_within, read_text
from hotstate.json_types import JsonObject

_LIMIT_SETTING = r"(?m)^\s*model_auto_compact_token_limit\s*=\s*(\d[\d_]*)"

_SESSION_AND_EDIT_HOOK = ("session_start:0:0", "pre_tool_use:1:0")


class RunningCodex(Running):
    client = CODEX

    def call_succeeded(self, payload: JsonObject) -> bool:
        call = str(payload.get("tool_use_id"))
        for record in last_records(payload, '"item_completed"'):
            item = table_at(record, "payload", "item")
            if item.get("id") == call:
                return item.get("status") == "completed"
        return False  # a command that the sandbox may have refused gets no record

    def last_compaction(self, payload: JsonObject) -> str:
        """The session hook runs after the main chat's, but not after a subagent's."""
        records = last_records(payload, '"compacted"') if payload.get("agent_id") else ()
        return next((str(r.get("timestamp")) for r in records if r.get("type") == "compacted"), "")

    def context_use(self, payload: JsonObject) -> tuple[int, int]:
        """Two kinds of record have each, and either may be a request behind. The last is right."""
        tokens = _last_number(payload, "total_tokens", ["usage"], ["info", "last_token_usage"])
        window = _last_number(payload, "model_context_window", ["info"], [])
        if not window:
            return tokens, 0
        default = window * 90 // 95  # the window that Codex reports is 95% of the model's
        return tokens, min(default, _configured_limit() or default)

    def start_folder(self) -> str:
        home = os.path.realpath(CODEX.home())
        inside_home = os.path.realpath(os.getcwd()).removeprefix(home + os.sep)
        return "" if inside_home.startswith("memories") else os.getcwd()  # its own memory agent

    def trusts(self, context: Context) -> bool:
        """It runs a plugin's hooks in every folder, trusted or not."""
        return is_trusted(read_config(CODEX.home()), trust_folders(context))

    def add_trust(self, home: str, folder: str) -> None:
        key = json.dumps(folder, ensure_ascii=False)
        with open(os.path.join(home, "config.toml"), "a", encoding="utf-8") as file:
            file.write(f'[projects.{key}]\ntrust_level = "trusted"\n')

    def events_of_project_hooks(self, context: Context) -> set[str]:
        from hotstate.clients.codex.trust import faults_of_hooks, rejection
        from hotstate.install.hook_file import HookFile
        from hotstate.install.plan import Plan

        # Codex looks for .codex/ from the start folder up to the repository's top, if there is one.
        top = context.checkout.top if context.checkout else context.cwd
        is_looked_at = is_within(context.workspace, top)
        if not is_looked_at or not os.path.isdir(os.path.join(context.workspace, CODEX.folder)):
            return set()
        hooks = HookFile(CODEX, rejection).open(Plan(context.root))
        faults = faults_of_hooks(read_config(CODEX.home()), hooks, context.root)
        return {event for event, fault in faults.items() if not fault}

    def installed_plugin(self) -> InstalledPlugin | None:
        config = read_config(CODEX.home())
        plugins, states = table_at(config, "plugins"), table_at(config, "hooks", "state")
        if not (marketplace := marketplace_among({key: _is_on(plugins, key) for key in plugins})):
            return None
        keys = (f"hotstate@{marketplace}:hooks/codex.json:{h}" for h in _SESSION_AND_EDIT_HOOK)
        approvals = (
            "trusted_hash" in table_at(states, key) and _is_on(states, key) for key in keys
        )
        return InstalledPlugin(self.newest_plugin(marketplace), *approvals)


def _is_on(settings: JsonObject, key: str) -> bool:
    return table_at(settings, key).get("enabled") is not False


def _last_number(payload: JsonObject, key: str, *places: list[str]) -> int:
    """The latest value of `key` in the transcript, at any of these places in a record."""
    records = last_records(payload, f'"{key}"')
    numbers = (number_at(r, "payload", *place, key) for r in records for place in places)
    return next(filter(None, numbers), 0)


def _configured_limit() -> int:
    """The nearest config wins. `read_config` is too slow for a tool hook."""
    folders = [os.path.join(folder, CODEX.folder) for folder in ancestors(os.getcwd())]
    for folder in filter(os.path.isdir, (*folders, CODEX.home())):
        top_level = read_text(os.path.join(folder, "config.toml")).partition("\n[")[0]
        if found := re.search(_LIMIT_SETTING, top_level):
            return int(found[1].replace("_", ""))
    return 0


RUNNING = RunningCodex()
