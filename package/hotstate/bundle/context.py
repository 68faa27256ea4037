"""Where a command runs: its project, its git branch and its chat."""

import os
import re
import sys
from collections.abc import Callable
from functools import cached_property

from hotstate.bundle.checkout import Checkout, ancestors, find_checkout, folders_up_to_top
from hotstate.client_table import CLIENTS, HOSTS, TAG, Client, client_behind
from hotstate.errors import UserError
from hotstate.event_table import FEATURES_FILE, OPTIONAL_FEATURES
from hotstate.fs.files import Folder, is_within, read_text
from hotstate.layout import BUNDLE, TEAM, is_team_file
from hotstate.text.strings import short_hash

PERSONAL_KINDS = ("policy", "preference")


class Context:
    """`root` holds the bundle. `program` is the project's copy or the plugin, if one is running."""

    def __init__(self, root: str, cwd: str, program: str = "", is_personal: bool = False) -> None:
        self.is_personal = is_personal  # the user's own bundle, and not a project's
        self.checkout = tree = None if is_personal else find_checkout(cwd)
        if tree and not tree.main and not is_within(root, tree.top):
            tree = _checkout_around(tree, root)
        self.branch = tree.branch if tree else ""
        if tree and is_within(root, tree.top):  # a clone has one bundle, whatever the worktree
            root = tree.in_main(root)
        self.root, self.cwd, self.program = root, cwd, program
        self.bundle = Folder(os.path.join(root, BUNDLE))
        # The project's files as this chat sees them: a worktree has its own.
        self.workspace = root
        if tree and tree.main and is_within(root, tree.main):
            self.workspace = tree.top + root[len(tree.main) :]
        self.is_in_worktree = self.workspace != root
        self.is_plugin = is_plugin(program)
        self.is_hook = False
        self.is_read_only = False  # not even `runtime/` may change
        self.may_change_team = True  # not in a call that the user was not asked about
        # One client may run inside another's shell, so the one whose copy is running comes first.
        own = client_of(program)
        caller = next((c for c in (own, *CLIENTS.values()) if c and c.chat_in_environment()), None)
        self.client = caller if self.is_plugin else own
        self.chat = caller.chat_in_environment() if caller else ""
        thread = os.environ.get(caller.thread_variable, "") if caller else ""
        self.subagent = thread if thread != self.chat else ""  # "" in the chat itself
        self.may_read_chats = True  # the MCP server turns this off, unless the user allowed it
        self.report_progress: Callable[[str], None] = lambda line: None  # "" ends it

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

    @cached_property
    def features(self) -> set[str]:
        """The optional hook features that are on."""
        if self.is_plugin:
            return set(OPTIONAL_FEATURES)
        program = self.installed_program()
        return set(read_text(os.path.join(program, FEATURES_FILE)).split() if program else ())

    def with_program(self, program: str) -> "Context":
        return Context(self.root, self.cwd, program)


def _checkout_around(nested: Checkout, root: str) -> Checkout | None:
    """A submodule, or any other repository inside the project, is part of the tree around it."""
    trees = filter(None, map(find_checkout, ancestors(nested.top)[1:]))
    return next((tree for tree in trees if tree.main or is_within(root, tree.top)), None)


def find_root(cwd: str) -> str | None:
    """The nearest folder with a bundle or a team's folder. A worktree gives its main checkout's."""
    checkout = find_checkout(cwd)
    for folder in folders_up_to_top(cwd) if checkout else ancestors(cwd):
        root = checkout.in_main(folder) if checkout else folder
        paths = (os.path.join(place, name) for place in {folder, root} for name in (BUNDLE, TEAM))
        if any(map(os.path.lexists, paths)):
            return root
    above = ancestors(checkout.in_main(checkout.top))[1:] if checkout else []
    return find_root(above[0]) if above else None


def locate(cwd: str, program: str = "", own_project_only: bool = False) -> Context:
    """Find the project for `cwd`. An installed copy serves its own project anywhere inside it."""
    cwd = os.path.realpath(cwd)
    root = find_root(cwd)
    if program and not is_plugin(program):
        home = ancestors(program)[3]  # the program is in HOME/.client/hooks/hotstate
        checkout = find_checkout(cwd)
        if is_within(cwd, home) or (checkout and is_within(checkout.in_main(cwd), home)):
            root = home
        elif root is None or (own_project_only and root != home):
            return Context(home, home, program)
    if root is None:
        raise UserError(
            f"No {BUNDLE} in {cwd} or above it. Run `hotstate init` in the project, or with the "
            'plugin, tell the agent to "set up supplementary memory".'
        )
    return Context(root, cwd, program)


def is_plugin(program: str) -> bool:
    return bool(program) and client_of(program) is None


def client_of(program: str) -> Client | None:
    hosts = (c for c in HOSTS if program.replace(os.sep, "/").endswith("/" + c.program))
    return next(map(client_behind, hosts), None)


def original_of(root: str) -> str:
    """If the project is a copy that lies inside its original, that one's root. Else "".

    Both have the same tag, so the stored hook commands find the outer one.
    """
    for outer in reversed(ancestors(root)[1:]):
        for client in HOSTS:
            tag = re.search(TAG.encode(), Folder(outer).read_if_possible(client.hook_file))
            if tag and tag[0] in Folder(root).read_if_possible(client.hook_file):
                return outer
    return ""


def personal_root() -> str:
    """The folder that holds the personal bundle, in the user's data folder."""
    data = os.environ.get("XDG_DATA_HOME", "")
    if not os.path.isabs(data):
        windows = os.environ.get("APPDATA") or "~/AppData/Roaming"
        usual = {"win32": windows, "darwin": "~/Library/Application Support"}
        data = os.path.expanduser(usual.get(sys.platform, "~/.local/share"))
    return os.path.realpath(os.path.join(data, "hotstate"))


def personal_context() -> Context:
    """It belongs to no repository, even if the home folder is one."""
    return Context(personal_root(), personal_root(), is_personal=True)
