"""The one description of every command and option.

`cli/parser.py` builds the command line from it, and `schema.py` the JSON that `update` and the MCP
tools take. An option's `key` is its name in that JSON, and the name of the command's parameter.

To add an option: add an `Option` here (`cli_only` keeps it from `update` and MCP), a parameter to
the command's `run` or to what that passes its options to, and the flag to docs/commands.md.
"""

from collections.abc import Sequence

from hotstate.client_table import CLIENTS, DEFAULT_CLIENT
from hotstate.event_table import OPTIONAL_FEATURES
from hotstate.layout import KIND_FILES


class Option:
    """`name` starts with dashes, unless the option is a positional argument."""

    def __init__(
        self,
        name: str,
        help: str,
        metavar: str = "",
        *,
        value_type: type = str,
        key: str = "",
        choices: Sequence[str] = (),
        required: bool = False,
        repeatable: bool = False,
        turns_off: bool = False,
        reads_stdin: bool = False,
        blank_clears: bool = False,
        cli_only: bool = False,
    ) -> None:
        self.name, self.help, self.metavar = name, help, metavar
        self.value_type, self.choices, self.required = value_type, choices, required
        self.key = key or name.lstrip("-").replace("-", "_")
        self.is_positional = not name.startswith("-")
        self.repeatable = repeatable  # the value is a list
        self.turns_off = turns_off  # the flag sets `key` to False
        self.reads_stdin = reads_stdin  # a value of - means the text of stdin, or of --file
        self.blank_clears = blank_clears  # in JSON, any other blank value means "not given"
        self.cli_only = cli_only  # `update` and MCP do not take it


class Command:
    def __init__(self, summary: str, *options: Option) -> None:
        self.summary, self.options = summary, options


def _flag(name: str, help: str, key: str = "", cli_only: bool = False) -> Option:
    return Option(name, help, value_type=bool, key=key, cli_only=cli_only)


def _text(name: str, help: str, repeatable: bool = False) -> Option:
    return Option(name, help, "TEXT", repeatable=repeatable, reads_stdin=True)


def _section(name: str, help: str) -> Option:
    help += "; an empty text clears it"
    return Option(name, help, "TEXT", reads_stdin=True, blank_clears=True)


def _number(name: str, help: str) -> Option:
    return Option(name, help, "N", value_type=int)


def _kind(required: bool = True) -> Option:
    meanings = (
        "policy: the user's rule. preference: the user's taste. decision: a choice and why. "
        "lesson: a mistake and its fix. fact: checked. candidate: unchecked, or from the web"
    )
    return Option("kind", meanings, "KIND", choices=list(KIND_FILES), required=required)


ENTRY = Option("entry", "an id, or a fragment that matches only one entry", "ENTRY", required=True)
TEXT_FILE = Option("--file", "read the text from this file", "F", key="text_file", cli_only=True)
PERSONAL = _flag("--personal", "in your own memory, which every project's note has", cli_only=True)
QUERY = Option("query", "words, identifiers, paths or error codes", "WORD", required=True)
_LIMIT = _number("--limit", "at most this many results (default 10)")
_ALLOW_SECRET = _flag("--allow-secret", "save text that only looks like a secret", cli_only=True)
_ALL = _flag("--all", "include what is expired or archived", "everything", cli_only=True)
_WORKSTREAM = Option("--workstream", "the task with this name, which becomes this chat's", "NAME")

# fmt: off
# What `remember` and `edit` both take. `entry_options.py` turns these into an entry's fields.
_ENTRY_FIELDS = (
    _flag("--pin", "keep it in the note ahead of newer entries"),
    Option("--source", "where it came from: user, a path or a URL", "S"),
    Option("--expires", "leave the note after 30d or 2w, or on a date; or never", "WHEN"),
    Option("--watch", "flag the entry when this project file changes", "PATH", repeatable=True,
           blank_clears=True),
    Option("--path", "show it only when a matching file is read or edited", "GLOB",
           repeatable=True),
    Option("--when", "a sign that it is needed, which its text lacks: a command, a file pattern, a "
           "name in code or in an error, or another word for its subject", "SIGN", repeatable=True),
    Option("--before", "hold this command once, to show it first; edit holds a write to --path",
           "COMMAND", repeatable=True),
    PERSONAL, TEXT_FILE, _ALLOW_SECRET,
)

COMMANDS = {
    "init": Command(
        "install, upgrade or repair hotstate in this project; safe to repeat",
        Option("--host", f"the client (default: those installed, else {DEFAULT_CLIENT.name})",
               key="clients", choices=list(CLIENTS), repeatable=True),
        *(_flag(f"--{feature}", help) for feature, help in OPTIONAL_FEATURES.items()),
        _flag("--minimal", "install only the note, and turn the other hooks off"),
        _flag("--mcp", "also register the MCP server"),
        _flag("--dry-run", "say what would change, and change nothing"),
    ),
    "remember": Command(
        "save an entry",
        _kind(),
        Option("text", "one self-contained statement, in the user's language", "TEXT",
               required=True, reads_stdin=True),
        Option("--replaces", "the id or a fragment of the entry that this one corrects", "ENTRY"),
        Option("--evidence", "a reference from the evidence command", "REF"),
        *_ENTRY_FIELDS,
    ),
    "state": Command(
        "show or save where the work stands",
        _section("--objective", "what the whole task is for"),
        _section("--work", "what is done and under way"),
        _section("--next", "the very next step"),
        _text("--todo", "add an open item", repeatable=True),
        _text("--done", "tick the open item that has this fragment", repeatable=True),
        _flag("--check", "exit 1 while any item is open", cli_only=True),
        _flag("--finish", "the task is over: move it to the log"),
        Option("--task", "say whether the objective is a new task (default: judged by its words)",
               choices=["new", "same"]),
        Option("--resume", "take up this task, and park the present one", "NAME"),
        _WORKSTREAM, TEXT_FILE, _ALLOW_SECRET,
    ),
    "update": Command(
        "make many changes in one call, from TOML or JSON (see index.md)",
        Option("--file", "the changes; - is stdin", "F", required=True), _ALLOW_SECRET,
    ),
    "list": Command(
        "list the entries",
        _kind(required=False),
        Option("--since", "only those saved or changed since a date, or within 7d or 2w", "WHEN"),
        _ALL, PERSONAL,
    ),
    "search": Command("find entries and the project's documents", QUERY, _LIMIT, _ALL, PERSONAL),
    "show": Command("print one entry whole, or the passage of an evidence reference", ENTRY),
    "edit": Command(
        "change an entry's text, pin, expiry, scope or status",
        ENTRY,
        _text("--text", "the new text"),
        _flag("--line", "change only the line that ENTRY's words are in"),
        Option("--unpin", "remove the pin", value_type=bool, key="pin", turns_off=True,
               cli_only=True),
        Option("--status", "of a lesson", choices=["open", "resolved"]),
        _flag("--confirm", "it is still true: clear its flag, or let it win a conflict"),
        *_ENTRY_FIELDS,
    ),
    "promote": Command(
        "adopt candidates as another kind",
        Option("entries", ENTRY.help, "ENTRY", required=True, repeatable=True), _kind(),
    ),
    "forget": Command(
        "move entries to the archive",
        Option("entries", "ids, or one fragment that matches only one entry", "ENTRY",
               required=True, repeatable=True),
        _flag("--purge", "erase the text from every file of the bundle, permanently"),
        PERSONAL,
    ),
    "note": Command(
        "print exactly what the hook would inject",
        Option("--prompt", "instead: what would arrive with this prompt", "TEXT", cli_only=True),
        Option("--command", "instead: what would arrive with this command", "COMMAND",
               cli_only=True),
        Option("--path", "instead: what would arrive with this file", "FILE", cli_only=True),
        _flag("--explain", "also say why each entry is in or out", cli_only=True),
        _WORKSTREAM,
        Option("--source", "the event (default: startup)", key="trigger", cli_only=True,
               choices=["startup", "resume", "clear", "compact", "fork"]),
    ),
    "build": Command("rewrite HOT_STATE.md"),
    "status": Command("validate HOT_STATE.md; exit 0 on PASS only"),
    "doctor": Command(
        "check installation, trust and store, read-only",
        _flag("--live", "also prove delivery, with your client and a mock model"),
    ),
    "import": Command(
        "bring another tool's notes in, by default as candidates",
        Option("file", "a Markdown file, or a folder of them; - is stdin", "PATH", required=True),
        Option("--as", "adopt them as this kind: only for the user's own text", "KIND", key="kind"),
        _ALLOW_SECRET,
    ),
    "review": Command(
        "list what needs a look: outdated, repeated, new",
        _flag("--edit", "open the list in your editor, to keep, drop or correct", cli_only=True),
        _flag("--check", "for CI: exit 1 if a team entry names something gone", cli_only=True),
        _flag("--all", "list every entry"),
        _number("--limit", "at most this many entries (default 40)"),
    ),
    "log": Command(
        "show each change, and earlier states",
        _number("--limit", "only the last N changes"), PERSONAL,
    ),
    "undo": Command("reverse the last change; in a chat, that chat's own", PERSONAL),
    "restore": Command(
        "bring back what an accident took, or one removed entry",
        Option("entry", "an id or a fragment from `search --all`", "ENTRY"),
        _flag("--accept", "the loss was meant: stop reporting it"), PERSONAL,
    ),
    "report": Command(
        "a check-in for people: what was learned, what needs a look",
        _number("--days", "the length of the window (default 1)"),
        Option("--date", "its last day (default: today)", "D", key="until"),
        Option("--format", "default: text, or markdown with --output", key="layout",
               choices=["text", "markdown", "compact"]),
        _flag("--all", "list all that it counts, and not three of each", "everything"),
        Option("--output", "write it to this file in the project", "F"),
    ),
    "evidence": Command("search this project's past chats", QUERY, _LIMIT),
    "recap": Command(
        "what the last chat was asked and what it did, to carry on from there",
        Option("--chat", "a chat's id, or this (default: the latest other that did work)", "ID"),
        _number("--until", "only the user's messages up to this number"),
    ),
    "share": Command(
        "publish entries to your team, through git",
        Option("entries", "the private entries to publish", "ID", repeatable=True),
        _flag("--dry-run", "show the text that would be published, and change nothing"),
    ),
    "mcp": Command(
        "serve the memory over MCP on stdio",
        Option("--profile", "read can change nothing (default: write)", choices=["read", "write"]),
        _flag("--evidence", "also offer the tools that read past chats"),
    ),
    "uninstall": Command("remove what init added, and keep the memory"),
}
# How `--help` lists the commands.
GROUPS = {
    "Start with these": ("remember", "state", "search", "review", "doctor"),
    "More on entries": ("list", "show", "edit", "forget", "update", "promote", "import", "share"),
    "Past chats and changes": ("recap", "evidence", "log", "undo", "restore", "report"),
    "Setup and checks": ("init", "note", "status", "build", "mcp", "uninstall"),
}
# fmt: on
