"""With -p, Claude Code runs a plugin's hooks without asking for trust, beside a project's."""

import json
import os

from hotstate.bundle.checkout import ancestors
from hotstate.bundle.context import Context
from hotstate.client_table import CLAUDE
from hotstate.clients.plugin import (
    InstalledPlugin,
    PluginSupport,
    folders_that_give_trust,
    marketplace_among,
    newest_version,
)
from hotstate.clients.values import read_settings, value_at


class ClaudePlugin(PluginSupport):
    def trusts(self, context: Context) -> bool:
        folder = os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~")
        projects = read_settings(os.path.join(folder, ".claude.json")).get("projects")
        paths = projects if isinstance(projects, dict) else ()
        accepted = (p for p in paths if value_at(projects, p, "hasTrustDialogAccepted") is True)
        trusted = {os.path.normcase(os.path.normpath(path)) for path in accepted}
        # Outside a repository it asks no more, once a folder above is trusted.
        folders = folders_that_give_trust(context) if context.checkout else ancestors(context.cwd)
        return any(os.path.normcase(path) in trusted for path in folders)

    def add_trust(self, home: str, folder: str) -> None:
        with open(os.path.join(home, ".claude.json"), "w", encoding="utf-8") as file:
            json.dump({"projects": {str(folder): {"hasTrustDialogAccepted": True}}}, file)

    def events_of_project_hooks(self, context: Context, folder: str) -> set[str]:
        from hotstate.install.hook_file import HookFile, ours
        from hotstate.install.plan import Plan

        # It reads the personal settings of the start folder, and of the repository's top.
        checkout = context.checkout
        if folder not in (context.cwd, checkout and checkout.in_main(checkout.top)):
            return set()
        return {event for event, _, _ in ours(HookFile(CLAUDE).open(Plan(folder)))}

    def installed(self) -> InstalledPlugin | None:
        settings = read_settings(os.path.join(CLAUDE.home(), "settings.json"))
        marketplace = marketplace_among(settings.get("enabledPlugins"))
        return InstalledPlugin(newest_version(CLAUDE, marketplace)) if marketplace else None


PLUGIN = ClaudePlugin(CLAUDE)
