"""The one table of clients. The rest of what is specific to a client is in `clients/<name>/`.

Every hook imports this module, so it holds plain facts only.

To add a client:
1. Subclass `Client` here, and add `clients/<name>/` with `setup.py` (see `clients/interface.py`),
   `running.py`, `transcripts.py` and, for `doctor --live`, `driver.py`. `install/` does most of a
   setup's work, and `clients/headless.py` most of a driver's.
2. Hooks speak the JSON of Codex and Claude Code. Another protocol needs an adapter, such as
   `template/opencode.js`. A client that runs another's entries is a guest (`guest_of`).
3. Name it in `package/install.py`, `template/bundle/index.md` and docs/clients.md. Test it in
   `tests/clients/` with the real client, whose version is pinned in `tools/check.py`.
"""

import os
from collections.abc import Mapping
from types import ModuleType

PROGRAM = "hooks/hotstate"  # where our copy of the program is, inside a client's folder
TAG = r"hotstate-[0-9a-f]{8}"  # in a project's stored commands, by which they find the project
SHELL, READ, EDIT, PATCH = "shell", "read", "edit", "patch"  # what a client's tool does


class Client:
    """A subclass holds the facts about one client."""

    name: str  # the value of `--host`, and the folder in `clients/`
    title: str
    folder: str  # the client's own folder, directly in the project's root
    hook_file: str  # holds our hook commands, and so the project's tag
    hook_file_is_personal = False  # people do not commit it
    worktree_needs = ""  # the path that a linked worktree must have for our hooks to run
    skills_folder = ".agents/skills"
    home_variable: str
    default_home: str
    chat_variable: str  # gives the chat's id to the agent's shell
    thread_variable = ""  # has another id in a subagent's shell
    start_folder_variable = ""  # needed if hooks run elsewhere
    rule_files: tuple[str, ...] = ("AGENTS.md",)  # the instructions that it loads by itself
    tools: Mapping[str, tuple[str, ...]] = {}  # their names in hook events, by what they do
    server_files: tuple[str, ...] = ()  # where a project registers its MCP servers
    tool_prefix = "hotstate "  # for the note: what stands before the name of our tools
    shell_keeps_folder = False  # the agent's `cd` lasts between calls
    allows_comments = False  # in its JSON settings
    trusts_by_position = False  # a hook that moves must be approved again
    sends_failure_event = True  # a failed tool call has its own event
    refreshes_note = False  # the note is compiled for every model request
    has_plugin = True  # `package/` can be installed in it for all projects
    needs_tickets = False  # only a hook can tell the plugin's server who calls
    has_own_memory = False  # for each project, and on by default
    keeps_old_plugins = False  # an upgrade leaves the folder of the earlier version for a while

    def __init__(self, guest_of: "Client | None" = None) -> None:
        """A guest runs the hook entries, the program and the plugin files of its host."""
        self.host: Client = guest_of or self
        self.is_guest, self.program = guest_of is not None, f"{self.folder}/{PROGRAM}"

    def home(self) -> str:
        """The user's folder that holds the client's chats."""
        return os.environ.get(self.home_variable) or os.path.expanduser(self.default_home)

    def chat_in_environment(self) -> str:
        return os.environ.get(self.chat_variable, "")

    def module(self, name: str) -> ModuleType:
        """One of its files in `clients/`. A hook has no time to import `importlib`."""
        return __import__(f"hotstate.clients.{self.name}.{name}", fromlist=[name])


class _Codex(Client):
    name, title = "codex", "Codex"
    folder, hook_file = ".codex", ".codex/hooks.json"
    home_variable, default_home = "CODEX_HOME", "~/.codex"
    chat_variable, thread_variable = "CODEX_SESSION_ID", "CODEX_THREAD_ID"
    tools: Mapping[str, tuple[str, ...]] = {SHELL: ("Bash",), PATCH: ("apply_patch",)}
    server_files = (".codex/config.toml",)
    tool_prefix = "mcp__hotstate__"  # its model sees no definitions, and needs the exact name
    worktree_needs = folder  # it then reads the main checkout's hooks
    trusts_by_position, sends_failure_event = True, False


class _Claude(Client):
    name, title = "claude", "Claude Code"
    folder, hook_file, skills_folder = ".claude", ".claude/settings.local.json", ".claude/skills"
    home_variable, default_home = "CLAUDE_CONFIG_DIR", "~/.claude"
    chat_variable, start_folder_variable = "CLAUDE_CODE_SESSION_ID", "CLAUDE_PROJECT_DIR"
    rule_files = ("CLAUDE.md", ".claude/CLAUDE.md")
    tools: Mapping[str, tuple[str, ...]] = {
        SHELL: ("Bash", "PowerShell"),
        READ: ("Read",),
        EDIT: ("Edit", "MultiEdit", "Write", "NotebookEdit"),
    }
    server_files = (".mcp.json",)
    hook_file_is_personal = shell_keeps_folder = keeps_old_plugins = True
    needs_tickets = has_own_memory = True


class _OpenCode(Client):
    name, title = "opencode", "OpenCode"
    folder, hook_file = ".opencode", ".opencode/plugins/hotstate.js"
    home_variable, default_home = "XDG_DATA_HOME", "~/.local/share"
    chat_variable = "HOTSTATE_SESSION"  # our plugin sets it
    tools: Mapping[str, tuple[str, ...]] = {
        SHELL: ("bash",),
        READ: ("read",),
        EDIT: ("edit", "multiedit", "write"),
        PATCH: ("apply_patch",),
    }
    server_files = ("opencode.json", "opencode.jsonc")
    worktree_needs = hook_file
    allows_comments, refreshes_note, has_plugin = True, True, False


class _Copilot(Client):
    """Its hooks get the tool names of its host."""

    name, title = "copilot", "Copilot CLI"
    folder, hook_file, skills_folder = _Claude.folder, _Claude.hook_file, _Claude.skills_folder
    home_variable, default_home = "COPILOT_HOME", "~/.copilot"
    chat_variable, start_folder_variable = "COPILOT_AGENT_SESSION_ID", "COPILOT_PROJECT_DIR"
    rule_files = ("AGENTS.md", ".github/copilot-instructions.md")


CODEX, CLAUDE, OPENCODE = _Codex(), _Claude(), _OpenCode()
COPILOT = _Copilot(guest_of=CLAUDE)

CLIENTS: dict[str, Client] = {client.name: client for client in (CODEX, CLAUDE, OPENCODE, COPILOT)}
HOSTS = [client for client in CLIENTS.values() if not client.is_guest]
DEFAULT_CLIENT = CODEX


def guests_of(host: Client) -> list[Client]:
    return [client for client in CLIENTS.values() if client.is_guest and client.host is host]


def client_behind(host: Client) -> Client:
    """The client that runs a hook or command of `host` just now: a guest, or the host itself."""
    for guest in guests_of(host):
        is_in_its_shell = guest.chat_in_environment() and not host.chat_in_environment()
        if is_in_its_shell or os.environ.get(guest.start_folder_variable):
            return guest
    return host


def role_of_tool(name: str) -> str:
    """SHELL, READ, EDIT, PATCH or "". One client may send another's names, so all are known."""
    for client in CLIENTS.values():
        for role, names in client.tools.items():
            if name.lower() in map(str.lower, names):
                return role
    return ""
