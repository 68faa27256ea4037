"""The one table of clients. The rest of what is specific to a client is in `clients/<name>/`.

Every hook imports this module, so it holds plain facts only.

To add a client:
1. Add a `Client` here, and `clients/<name>/` with `setup.py` (see `clients/interface.py`),
   `transcripts.py`, `running_chat.py` and, with `has_plugin`, `plugin.py`. `install/` does most of
   a setup's work, and `clients/headless.py` most of a driver's for `doctor --live`.
2. Hooks speak the JSON of Codex and Claude Code. Another protocol needs an adapter, such as
   `template/opencode.js`. A client that runs another's entries is a guest (`guest_of`).
3. Name it in `package/install.py`, `template/bundle/index.md` and docs/clients.md. Test it in
   `tests/clients/` with the real client, whose version is pinned in `tools/check.py`.
"""

import os

PROGRAM = "hooks/hotstate"  # where our copy of the program is, inside a client's folder
TAG = r"hotstate-[0-9a-f]{8}"  # in a project's stored commands, by which they find the project
SHELL, READ, EDIT, PATCH = "shell", "read", "edit", "patch"  # what a client's tool does


class Client:
    def __init__(
        self,
        name: str,
        *,
        title: str,
        folder: str,
        hook_file: str,
        skills_folder: str,
        home: tuple[str, str],
        chat_variable: str,
        rule_files: tuple[str, ...],
        tools: dict[str, tuple[str, ...]],
        server_files: tuple[str, ...] = (),
        tool_prefix: str = "hotstate ",
        thread_variable: str = "",
        start_folder_variable: str = "",
        shell_keeps_folder: bool = False,
        allows_comments: bool = False,
        trusts_by_position: bool = False,
        sends_failure_event: bool = True,
        refreshes_note: bool = False,
        has_plugin: bool = False,
        needs_tickets: bool = False,
        has_own_memory: bool = False,
        uses_git_bash: bool = False,
        guest_of: "Client | None" = None,
    ) -> None:
        self.name = name  # the value of `--host`, and the folder in `clients/`
        self.title = title
        self.folder = folder  # the client's own folder, directly in the project's root
        self.program = f"{folder}/{PROGRAM}"
        self.hook_file = hook_file  # holds our hook commands, and so the project's tag
        self.skills_folder = skills_folder
        self.home_variable, self._default_home = home
        self.chat_variable = chat_variable  # gives the chat's id to the agent's shell
        self.thread_variable = thread_variable  # has another id in a subagent's shell
        self.rule_files = rule_files  # the project's instructions, which it loads by itself
        self.tools = tools  # the names of its tools in hook events, by what they do
        self.server_files = server_files  # where a project registers its MCP servers
        self.tool_prefix = tool_prefix  # for the note: what stands before the name of our tools
        self.start_folder_variable = start_folder_variable  # needed if hooks run elsewhere
        self.shell_keeps_folder = shell_keeps_folder  # the agent's `cd` lasts between calls
        self.allows_comments = allows_comments  # in its JSON settings
        self.trusts_by_position = trusts_by_position  # a hook that moves must be approved again
        self.sends_failure_event = sends_failure_event  # a failed tool call has its own event
        self.has_plugin = has_plugin  # `package/` can be installed in it for all projects
        self.needs_tickets = needs_tickets  # only a hook can tell the plugin's server who calls
        self.has_own_memory = has_own_memory  # for each project, and on by default
        self.uses_git_bash = uses_git_bash  # on Windows, where the others use PowerShell
        self.refreshes_note = refreshes_note  # the note is compiled for every model request
        # A guest runs the hook entries, the program and the plugin files of its host.
        self.host: Client = guest_of or self
        self.is_guest = guest_of is not None

    def home(self) -> str:
        """The user's folder that holds the client's chats."""
        return os.environ.get(self.home_variable) or os.path.expanduser(self._default_home)


CODEX = Client(
    "codex",
    title="Codex",
    folder=".codex",
    hook_file=".codex/hooks.json",
    skills_folder=".agents/skills",
    home=("CODEX_HOME", "~/.codex"),
    chat_variable="CODEX_SESSION_ID",
    thread_variable="CODEX_THREAD_ID",
    rule_files=("AGENTS.md",),
    tools={SHELL: ("Bash",), PATCH: ("apply_patch",)},
    server_files=(".codex/config.toml",),
    tool_prefix="mcp__hotstate__",  # its model sees no definitions, and must call by the exact name
    trusts_by_position=True,
    sends_failure_event=False,
    has_plugin=True,
)
CLAUDE = Client(
    "claude",
    title="Claude Code",
    folder=".claude",
    hook_file=".claude/settings.local.json",
    skills_folder=".claude/skills",
    home=("CLAUDE_CONFIG_DIR", "~/.claude"),
    chat_variable="CLAUDE_CODE_SESSION_ID",
    start_folder_variable="CLAUDE_PROJECT_DIR",
    rule_files=("CLAUDE.md", ".claude/CLAUDE.md"),
    tools={
        SHELL: ("Bash", "PowerShell"),
        READ: ("Read",),
        EDIT: ("Edit", "MultiEdit", "Write", "NotebookEdit"),
    },
    server_files=(".mcp.json",),
    shell_keeps_folder=True,
    needs_tickets=True,
    has_own_memory=True,
    uses_git_bash=True,
    has_plugin=True,
)
OPENCODE = Client(
    "opencode",
    title="OpenCode",
    folder=".opencode",
    hook_file=".opencode/plugins/hotstate.js",
    skills_folder=".agents/skills",
    home=("XDG_DATA_HOME", "~/.local/share"),
    chat_variable="HOTSTATE_SESSION",  # our plugin sets it
    rule_files=("AGENTS.md",),
    tools={
        SHELL: ("bash",),
        READ: ("read",),
        EDIT: ("edit", "multiedit", "write"),
        PATCH: ("apply_patch",),
    },
    server_files=("opencode.json", "opencode.jsonc"),
    allows_comments=True,
    refreshes_note=True,
)
COPILOT = Client(
    "copilot",
    title="Copilot CLI",
    folder=CLAUDE.folder,
    hook_file=CLAUDE.hook_file,
    skills_folder=CLAUDE.skills_folder,
    home=("COPILOT_HOME", "~/.copilot"),
    chat_variable="COPILOT_AGENT_SESSION_ID",
    start_folder_variable="COPILOT_PROJECT_DIR",
    rule_files=("AGENTS.md", ".github/copilot-instructions.md"),
    tools={},  # its hooks get the host's names
    has_plugin=True,
    guest_of=CLAUDE,
)

CLIENTS = {client.name: client for client in (CODEX, CLAUDE, OPENCODE, COPILOT)}
HOSTS = [client for client in CLIENTS.values() if not client.is_guest]
DEFAULT_CLIENT = CODEX


def guests_of(host: Client) -> list[Client]:
    return [client for client in CLIENTS.values() if client.is_guest and client.host is host]


def client_behind(host: Client) -> Client:
    """The client that runs a hook or command of `host` just now: a guest, or the host itself."""
    for guest in guests_of(host):
        in_its_shell = os.environ.get(guest.chat_variable) and not os.environ.get(
            host.chat_variable
        )
        if in_its_shell or os.environ.get(guest.start_folder_variable):
            return guest
    return host


def role_of_tool(name: str) -> str:
    """SHELL, READ, EDIT, PATCH or "". One client may send another's names, so all are known."""
    for client in CLIENTS.values():
        for role, names in client.tools.items():
            if name.lower() in map(str.lower, names):
                return role
    return ""
