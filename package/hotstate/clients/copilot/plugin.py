"""Copilot runs a plugin's hooks in every folder, and a project's only in a trusted one."""

import json
import os

from hotstate.bundle.context import Context
from hotstate.client_table import COPILOT
from hotstate.clients.claude.plugin import PLUGIN as HOST
from hotstate.clients.plugin import InstalledPlugin, PluginSupport, marketplace_among
from hotstate.clients.values import read_settings, value_at
from hotstate.fs.files import is_within


class CopilotPlugin(PluginSupport):
    # It tells a plugin nothing of a "Yes" that holds for one session.
    trust_step = 'you start Copilot again and answer "Yes, and remember this folder"'

    def trusts(self, context: Context) -> bool:
        """A trusted folder covers all that is in it."""
        listed = read_settings(os.path.join(COPILOT.home(), "config.json")).get("trustedFolders")
        folders = listed if isinstance(listed, list) else []
        start = os.path.normcase(context.cwd)
        real = (os.path.realpath(folder) for folder in map(str, folders) if os.path.isabs(folder))
        return any(is_within(start, os.path.normcase(folder)) for folder in real)

    def add_trust(self, home: str, folder: str) -> None:
        with open(os.path.join(home, "config.json"), "w", encoding="utf-8") as file:
            json.dump({"trustedFolders": [str(folder)]}, file)

    def events_of_project_hooks(self, context: Context, folder: str) -> set[str]:
        top = context.checkout.top if context.checkout else context.cwd
        return HOST.events_of_project_hooks(context, folder) if folder == top else set()

    def installed(self) -> InstalledPlugin | None:
        """It runs a local marketplace's plugin where it is, and copies any other."""
        settings = read_settings(os.path.join(COPILOT.home(), "settings.json"))
        if not (marketplace := marketplace_among(settings.get("enabledPlugins"))):
            return None
        local = value_at(settings, "extraKnownMarketplaces", marketplace, "source", "path")
        copy = os.path.join(COPILOT.home(), "installed-plugins", marketplace, "hotstate")
        is_local = local and not os.path.isdir(copy)
        return InstalledPlugin(os.path.join(str(local), "package") if is_local else copy)


PLUGIN = CopilotPlugin(COPILOT)
