"""What the plugin must know about a client. Those with `has_plugin` have a `plugin.py` for it."""

import os

from hotstate.bundle.checkout import find_checkout, folders_up_to_top
from hotstate.bundle.context import Context
from hotstate.client_table import Client
from hotstate.fs.files import Folder


class InstalledPlugin:
    """Where a client asks for approval, `is_approved` is about the session hook."""

    def __init__(self, program: str, is_approved: bool = True, holds_edits: bool = True) -> None:
        self.program = program  # the folder that its hooks run from
        self.is_approved, self.holds_edits = is_approved, holds_edits


class PluginSupport:
    """Each client's `plugin.py` has a `PLUGIN` of a subclass."""

    trust_step = "you trust the project"

    def __init__(self, client: Client) -> None:
        self.client = client

    def start_folder(self) -> str:
        """Where the chat started, or "" if it is one of the client's own background jobs."""
        return os.environ.get(self.client.start_folder_variable) or os.getcwd()

    def trusts(self, context: Context) -> bool:
        """Whether the user has trusted this project in the client."""
        raise NotImplementedError

    def add_trust(self, home: str, folder: str) -> None:
        """Make a new, throwaway home trust `folder`."""
        raise NotImplementedError

    def events_of_project_hooks(self, context: Context, folder: str) -> set[str]:
        """The events for which the client will run the hooks that `init` put in `folder`."""
        raise NotImplementedError

    def installed(self) -> InstalledPlugin | None:
        """None if the user has not installed it, or has turned it off."""
        raise NotImplementedError


def plugin_support_of(client: Client) -> PluginSupport:
    module = __import__(f"hotstate.clients.{client.name}.plugin", fromlist=["PLUGIN"])
    support: PluginSupport = module.PLUGIN
    return support


def folders_that_give_trust(context: Context) -> list[str]:
    """Nearest first. Trust in a folder above the repository says nothing about a clone in it."""
    checkout, inside = find_checkout(context.root), folders_up_to_top(context.root)
    return list(dict.fromkeys([*inside, *map(checkout.in_main, inside)])) if checkout else inside


def newest_version(client: Client, marketplace: str) -> str:
    """The folder of the version that a client installed last, or ""."""
    versions = Folder(os.path.realpath(f"{client.home()}/plugins/cache/{marketplace}/hotstate"))
    names = sorted(versions.listing(""), key=versions.modified)
    return os.path.join(versions.root, names[-1]) if names else ""


def marketplace_among(plugins: object) -> str:
    """Where ours is from. `plugins` says for each NAME@MARKETPLACE whether it is on."""
    enabled = [key for key, is_on in plugins.items() if is_on] if isinstance(plugins, dict) else []
    return next((key.partition("@")[2] for key in enabled if key.startswith("hotstate@")), "")
