"""With -p, Claude Code runs a plugin's hooks without asking for trust, beside a project's."""

import json
import os

from hotstate.bundle.context import Context
from hotstate.client_table import CLAUDE
from hotstate.clients.plugin import (
    InstalledPlugin,
    PluginSupport,
    folders_that_give_trust,
    newest_version,
)
from hotstate.clients.running_chat import value_at
from hotstate.errors import UserError
from hotstate.fs.files import read_file
from hotstate.fs.text_file import TextFile
from hotstate.json_types import JsonObject


class ClaudePlugin(PluginSupport):
    def start_folder(self) -> str:
        return os.environ.get(CLAUDE.start_folder_variable) or os.getcwd()

    def trusts(self, context: Context) -> bool:
        folder = os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~")
        projects = _read(os.path.join(folder, ".claude.json")).get("projects")
        trusted = {
            os.path.normcase(os.path.normpath(path))
            for path in (projects if isinstance(projects, dict) else ())
            if value_at(projects, path, "hasTrustDialogAccepted") is True
        }
        return any(os.path.normcase(path) in trusted for path in folders_that_give_trust(context))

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
        enabled = _read(os.path.join(CLAUDE.home(), "settings.json")).get("enabledPlugins")
        for key in enabled if isinstance(enabled, dict) else ():
            name, _, marketplace = key.partition("@")
            if name == "hotstate" and value_at(enabled, key):
                versions = os.path.join(CLAUDE.home(), "plugins", "cache", marketplace, name)
                return InstalledPlugin(newest_version(versions))
        return None


def _read(path: str) -> JsonObject:
    try:
        return dict(json.loads(TextFile(read_file(os.path.realpath(path), path)).text or "{}"))
    except (ValueError, TypeError):
        raise UserError(f"{path} is not a valid JSON object.") from None


PLUGIN = ClaudePlugin()
