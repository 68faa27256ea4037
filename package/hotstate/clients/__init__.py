"""One small file for each client, behind one narrow interface."""

from typing import Protocol

from hotstate.bundle.context import Context
from hotstate.clients.claude import setup as claude
from hotstate.clients.codex import setup as codex
from hotstate.clients.opencode import setup as opencode
from hotstate.install.launch import InstallOptions
from hotstate.install.plan import Plan
from hotstate.json_types import JsonObject


class ClientSetup(Protocol):
    FOLDER: str  # the client's own folder, which holds its copy of the program
    CONFIG: str  # the file in it that holds the project's tag
    SKILLS: str
    NEXT_STEP: str  # what only the user can do

    def install(self, plan: Plan, options: InstallOptions, in_worktree: bool) -> None: ...

    def uninstall(self, plan: Plan) -> None: ...

    def features(self, plan: Plan) -> set[str]:
        """Which of recall, remind and mcp are installed."""

    def diagnose(self, context: Context, plan: Plan) -> list[JsonObject]:
        """Findings beyond those that `doctor` makes for every client."""


SETUPS: dict[str, ClientSetup] = {"codex": codex, "claude": claude, "opencode": opencode}
