"""Claude Code as it runs. With -p, it runs a plugin's hooks without asking for trust."""

import json
import os

from hotstate.bundle.checkout import ancestors
from hotstate.bundle.context import Context
from hotstate.client_table import CLAUDE
from hotstate.clients.running import InstalledPlugin, Running, last_records, trust_folders
from hotstate.clients.values import marketplace_among, number_at, read_settings, table_at, value_at
from hotstate.fs.files import read_text
from hotstate.json_types import JsonObject

_RESERVED_TOKENS = 33_000  # it compacts this far below the window
_OUTPUT_TOKENS = 20_000  # a percentage is taken of the window without these
_INPUT_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


class RunningClaude(Running):
    client = CLAUDE

    def context_use(self, payload: JsonObject) -> tuple[int, int]:
        replies = (r for r in last_records(payload, '"usage"') if r.get("type") == "assistant")
        keys = (*_INPUT_COUNTS, "output_tokens")
        counts = (sum(number_at(r, "message", "usage", key) for key in keys) for r in replies)
        return next(filter(None, counts), 0), compaction_limit(payload)

    def last_rewind(self, payload: JsonObject) -> str:
        """The records are a tree. After a rewind, a prompt does not descend from the one before."""
        prompts = filter(_is_prompt, last_records(payload, '"type":"user"'))
        latest, previous = next(prompts, {}), next(prompts, {})
        record = latest
        while previous and record.get("uuid") != previous.get("uuid"):
            parent = record.get("parentUuid") or record.get("logicalParentUuid")
            earlier = last_records(payload, f'"uuid":"{parent}"', f'"uuid":"{record.get("uuid")}"')
            if not (record := next(earlier, {})):
                return str(latest.get("uuid"))
        return ""

    def trusts(self, context: Context) -> bool:
        folder = os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~")
        projects = table_at(read_settings(os.path.join(folder, ".claude.json")), "projects")
        accepted = (p for p in projects if value_at(projects, p, "hasTrustDialogAccepted") is True)
        trusted = {os.path.normcase(os.path.normpath(path)) for path in accepted}
        # Outside a repository it asks no more, once a folder above is trusted.
        folders = trust_folders(context) if context.checkout else ancestors(context.cwd)
        return any(os.path.normcase(path) in trusted for path in folders)

    def add_trust(self, home: str, folder: str) -> None:
        with open(os.path.join(home, ".claude.json"), "w", encoding="utf-8") as file:
            json.dump({"projects": {str(folder): {"hasTrustDialogAccepted": True}}}, file)

    def events_of_project_hooks(self, context: Context) -> set[str]:
        from hotstate.install.hook_file import HookFile, ours
        from hotstate.install.plan import Plan

        # It reads the personal settings of the start folder, and of the repository's top.
        checkout = context.checkout
        if context.root not in (context.cwd, checkout and checkout.in_main(checkout.top)):
            return set()
        return {event for event, _, _ in ours(HookFile(CLAUDE).open(Plan(context.root)))}

    def installed_plugin(self) -> InstalledPlugin | None:
        settings = read_settings(os.path.join(CLAUDE.home(), "settings.json"))
        marketplace = marketplace_among(table_at(settings, "enabledPlugins"))
        return InstalledPlugin(self.newest_plugin(marketplace)) if marketplace else None


def compaction_limit(payload: JsonObject) -> int:
    window = number_at(payload, "context_window", "context_window_size")
    window = min(window, _configured_window(str(payload.get("model"))) or window)
    limit = window - _RESERVED_TOKENS
    percent = os.environ.get("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE", "").partition(".")[0]
    if percent.isdecimal() and int(percent):
        return min(limit, (window - _OUTPUT_TOKENS) * int(percent) // 100)
    return limit


def _is_prompt(record: JsonObject) -> bool:
    is_typed = not any(map(record.get, ("isMeta", "isSidechain", "isCompactSummary")))
    is_result = "toolUseResult" in record or "sourceToolAssistantUUID" in record
    return record.get("type") == "user" and is_typed and not is_result


def _configured_window(model: str) -> int:
    """The variable wins, then the nearest settings file. 0 if nothing is set."""
    configured = os.environ.get("CLAUDE_CODE_AUTO_COMPACT_WINDOW", "")
    if configured.isdecimal():
        return int(configured)
    project = os.path.join(os.environ.get(CLAUDE.start_folder_variable, ""), CLAUDE.folder)
    files = [os.path.join(project, name) for name in ("settings.local.json", "settings.json")]
    for path in (*files, os.path.join(CLAUDE.home(), "settings.json")):
        if "autoCompactWindow" in read_text(path):
            settings = read_settings(path)
            own = value_at(settings, "modelSettings", model.partition("[")[0])
            window = number_at(own, "autoCompactWindow") or number_at(settings, "autoCompactWindow")
            if window:
                return window
    return 0


RUNNING = RunningClaude()
