"""Where a command runs: its project, its git branch and its chat."""

import os
import re
import sys
from collections.abc import Callable

from hotstate.bundle.checkout import ancestors, find_checkout
from hotstate.client_table import CLIENTS, HOSTS, TAG, Client, client_behind
from hotstate.errors import UserError
from hotstate.event_table import FEATURES_FILE, OPTIONAL_FEATURES
from hotstate.fs.files import Folder, is_within, read_file
from hotstate.layout import BUNDLE, TEAM, is_team_file
from hotstate.text.strings import short_hash

PERSONAL_KINDS = ("policy", "preference")


class Context:
    """`root` holds the bundle. `program` is the project's copy or the plugin, if one is running."""

    def __init__(self, root: str, cwd: str, program: str = "", is_personal: bool = False) -> None:
        self.is_personal = is_personal  # the user's own bundle, and not a project's
        self.checkout = tree = None if is_personal else find_checkout(cwd)
        self.branch = tree.branch if tree else ""
        if tree and is_within(root, tree.top):  # a clone has one bundle, whatever the worktree
            root = tree.in_main(root)
        self.root, self.cwd, self.program = root, cwd, program
        self.bundle = Folder(os.path.join(root, BUNDLE))
        # The project's files as this chat sees them: a worktree has its own.
        self.workspace = root
        if tree and tree.main and is_within(root, tree.main):
            self.workspace = tree.top + root[len(tree.main) :]
        self.is_plugin = is_plugin(program)
        self.is_hook = False
        self.is_read_only = False  # not even `runtime/` may change
        self.may_change_team = True  # not in a call that the user was not asked about
        self.client = _client_in_environment() if self.is_plugin else client_of(program)
        self.chat = _chat_from_environment(self.client)
        self.subagent = _subagent_from_environment(self.chat)  # "" in the chat itself
        self._features: set[str] | None = None
        self.may_read_chats = True  # the MCP server turns this off, unless the user allowed it
        # Long work calls this with the bytes done and the total.
        self.report_progress: Callable[[int, int], None] = lambda done, total: None

    @property
    def is_in_worktree(self) -> bool:
        return self.workspace != self.root

    @property
    def chat_key(self) -> str:
        return short_hash(self.chat) if self.chat else ""

    @property
    def caller(self) -> str:
        """Names who owns a task or a change: the chat, or one of its subagents."""
        return short_hash(f"{self.chat} {self.subagent}") if self.subagent else self.chat_key

    def path_of(self, name: str) -> str:
        """Where a file of the bundle or of the team is."""
        return (Folder(self.workspace) if is_team_file(name) else self.bundle).path(name)

    def check_may_read_chats(self) -> None:
        if not self.may_read_chats:
            raise UserError("Evidence is off. Only the user can turn it on, with `mcp --evidence`.")

    def installed_program(self) -> str:
        """The folder of the copy that is running, or else of any copy in the project, or ""."""
        copies = (os.path.join(self.root, client.program) for client in CLIENTS.values())
        return self.program or next(filter(os.path.isdir, copies), "")

    def features(self) -> set[str]:
        """The optional hook features that are on."""
        if self._features is None and self.is_plugin:
            self._features = set(OPTIONAL_FEATURES)
        if self._features is None:
            program = self.installed_program()
            listed = (
                read_file(os.path.join(program, FEATURES_FILE), FEATURES_FILE) if program else None
            )
            self._features = set((listed or b"").decode(errors="replace").split())
        return self._features

    def use_features(self, features: set[str]) -> None:
        self._features = features


def find_root(cwd: str) -> str | None:
    """The nearest folder with a bundle or a team's folder, here or in the main checkout."""
    checkout, folders = find_checkout(cwd), ancestors(cwd)
    if checkout and checkout.main:
        inside = folders[: folders.index(checkout.top) + 1]
        folders = [place for folder in inside for place in (folder, checkout.in_main(folder))]
        folders += ancestors(checkout.main)[1:]
    return next(filter(_has_memory, folders), None)


def _has_memory(folder: str) -> bool:
    return any(os.path.lexists(os.path.join(folder, name)) for name in (BUNDLE, TEAM))


def locate(cwd: str, program: str = "", own_project_only: bool = False) -> Context:
    """Find the project for `cwd`. An installed copy serves its own project anywhere inside it."""
    cwd = os.path.realpath(cwd)
    root = find_root(cwd)
    if program and not is_plugin(program):
        home = ancestors(program)[3]  # the program is in HOME/.client/hooks/hotstate
        checkout = find_checkout(cwd)
        if is_within(cwd, home) or (checkout and is_within(checkout.in_main(cwd), home)):
            root = home
        elif own_project_only or root is None:
            return Context(home, home, program)
    if root is None:
        raise UserError(
            f"No {BUNDLE} in {cwd} or above it. Run `hotstate init` in the project, or with the "
            'plugin, tell the agent to "set up supplementary memory".'
        )
    return Context(root, cwd, program)


def is_plugin(program: str) -> bool:
    return bool(program) and client_of(program) is None


def _client_in_environment() -> Client | None:
    return next((c for c in CLIENTS.values() if os.environ.get(c.chat_variable)), None)


def client_of(program: str) -> Client | None:
    for client in HOSTS:
        if program.replace(os.sep, "/").endswith("/" + client.program):
            return client_behind(client)
    return None


def _chat_from_environment(own: Client | None) -> str:
    # One client may run inside another's shell, so ask the client whose copy is running first.
    for client in (own, *CLIENTS.values()):
        if client and (chat := os.environ.get(client.chat_variable)):
            return chat
    return ""


def _subagent_from_environment(chat: str) -> str:
    for client in CLIENTS.values():
        if chat and os.environ.get(client.chat_variable) == chat:
            thread = os.environ.get(client.thread_variable, chat)
            return thread if thread != chat else ""
    return ""


def original_of(root: str) -> str:
    """If the project is a copy that lies inside its original, that one's root. Else "".

    Both have the same tag, so the stored hook commands find the outer one.
    """
    for outer in reversed(ancestors(root)[1:]):
        for client in HOSTS:
            tag = re.search(TAG.encode(), Folder(outer).read_if_possible(client.hook_file) or b"")
            if tag and tag[0] in (Folder(root).read_if_possible(client.hook_file) or b""):
                return outer
    return ""


def plugin_launcher(program: str, name: str, quote: Callable[[str], str]) -> str:
    """One shell word. A client keeps each version in its own folder, so that part is a pattern."""
    parts, rest = program.replace(os.sep, "/").split("/"), f"/hotstate/template/{name}"
    if parts[-5:-3] == ["plugins", "cache"]:  # then the marketplace, the plugin and the version
        return f"{quote('/'.join(parts[:-1]))}/*{rest}"
    return quote("/".join(parts) + rest)


def personal_root() -> str:
    """The folder that holds it, in the user's data folder."""
    data = os.environ.get("XDG_DATA_HOME", "")
    if not os.path.isabs(data):
        if sys.platform == "win32":
            data = os.environ.get("APPDATA") or os.path.expanduser("~/AppData/Roaming")
        elif sys.platform == "darwin":
            data = os.path.expanduser("~/Library/Application Support")
        else:
            data = os.path.expanduser("~/.local/share")
    return os.path.realpath(os.path.join(data, "hotstate"))


def personal_context() -> Context:
    """It belongs to no chat and to no repository, even if the home folder is one."""
    context = Context(personal_root(), personal_root(), is_personal=True)
    context.chat = context.subagent = ""
    return context
