"""What the modules in `clients/<name>/` must offer, and how the rest of the program gets them."""

from importlib import import_module
from typing import Protocol, cast

from hotstate.bundle.context import Context
from hotstate.client_table import CLIENTS, Client
from hotstate.install.finding import Finding
from hotstate.install.launch import InstallOptions
from hotstate.install.plan import Plan


class ClientSetup(Protocol):
    """`setup.py`: installing, removing and checking our hooks and our MCP server."""

    NEXT_STEP: str  # what is left for the user to do after `init`
    HOOK_FILE_IS_PERSONAL: bool  # people do not commit it
    WORKTREE_NEEDS: str  # the path that a linked worktree must have for our hooks to run, or ""

    def install(self, plan: Plan, options: InstallOptions, in_worktree: bool) -> None: ...

    def uninstall(self, plan: Plan) -> None: ...

    def features(self, plan: Plan) -> set[str]:
        """The optional hook features that the client's settings allow, and "mcp" if it is on."""

    def diagnose(self, context: Context, plan: Plan) -> list[Finding]:
        """Findings besides those that `doctor` makes for every client."""

    def advice(self, context: Context) -> dict[str, str]:
        """What `init` and `doctor` both tell the user, by topic. Nothing is wrong."""


def own_memory_findings(context: Context) -> list[Finding]:
    """Each client with `has_own_memory` has an `own_memory.py` with a `diagnose`."""
    names = (client.name for client in CLIENTS.values() if client.has_own_memory)
    modules = (import_module(f"hotstate.clients.{name}.own_memory") for name in names)
    return [finding for module in modules for finding in module.diagnose(context)]


def setup_of(client: Client) -> ClientSetup:
    return cast(ClientSetup, import_module(f"hotstate.clients.{client.host.name}.setup"))


class GuestSetup(Protocol):
    """The `setup.py` of a guest, which installs nothing."""

    NEXT_STEP: str

    def diagnose(self, context: Context) -> list[Finding]: ...


def guest_setup_of(client: Client) -> GuestSetup:
    return cast(GuestSetup, import_module(f"hotstate.clients.{client.name}.setup"))
