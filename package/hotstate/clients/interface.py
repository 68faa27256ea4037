"""What each client's `setup.py` must offer, and the findings that it gives to `doctor`."""

from dataclasses import dataclass
from typing import Protocol, cast

from hotstate.bundle.context import Context
from hotstate.client_table import Client
from hotstate.install.launch import InstallOptions
from hotstate.install.plan import Plan

FAIL = "FAIL"


@dataclass(frozen=True)
class Finding:
    """It has no memory text, so it can go in a bug report."""

    level: str
    check: str
    message: str
    fix: str | None = None

    def __str__(self) -> str:
        fix = f"\n{'':<8} Fix: {self.fix}" if self.fix else ""
        return f"{self.level:<8} {self.check}: {self.message}{fix}"


def ok(check: str, message: str) -> Finding:
    return Finding("ok", check, message)


def warning(check: str, message: str, fix: str) -> Finding:
    return Finding("warning", check, message, fix)


def failure(check: str, message: str, fix: str) -> Finding:
    return Finding(FAIL, check, message, fix)


class ClientSetup(Protocol):
    """Installs, removes and checks our hooks and our MCP server. A guest only checks."""

    NEXT_STEP: str  # what is left for the user to do after `init`

    def install(self, plan: Plan, options: InstallOptions, in_worktree: bool) -> None: ...

    def uninstall(self, plan: Plan) -> None: ...

    def features(self, plan: Plan) -> set[str]:
        """The optional hook features that the client's settings allow."""

    def diagnose(self, context: Context, plan: Plan) -> list[Finding]:
        """Findings besides those that `doctor` makes for every client."""

    def advice(self, context: Context) -> dict[str, str]:
        """What `init` and `doctor` both tell the user, by topic. Nothing is wrong."""

    def check_own_memory(self, context: Context) -> list[Finding]:
        """Only for a client with `has_own_memory`, whether or not it has our hooks."""


def setup_of(client: Client) -> ClientSetup:
    return cast(ClientSetup, client.module("setup"))
