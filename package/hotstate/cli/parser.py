"""The command line's grammar. Only the chosen command's parser is ever built."""

import argparse
from functools import partial

from hotstate import __version__
from hotstate.client_table import CLIENTS
from hotstate.commands.common.validation import unknown_name_message
from hotstate.errors import UsageError
from hotstate.json_types import TYPE_CHECKING, JsonObject

if TYPE_CHECKING:
    from typing import NoReturn

Option = tuple[str, JsonObject]


def _option(name: str, help: str, metavar: str | None = None, **settings: object) -> Option:
    return name, {"help": help, **({"metavar": metavar} if metavar else {}), **settings}


def _flag(name: str, help: str, **settings: object) -> Option:
    return _option(name, help, None, action="store_true", **settings)


_KINDS = "policy, preference, decision, lesson, fact or candidate"
_ENTRY = _option("entry", "an id, or a fragment of text that fits only one entry", "ENTRY")
_QUERY = _option("query", "words to look for", "WORD", nargs="+")
_LIMIT = _option("--limit", "show at most N (default 10)", "N", type=int)
_FILE = _option("--file", "read the text from this file; - is stdin", "F")
_ALLOW_SECRET = _flag("--allow-secret", "save text that only looks like a secret")
_ALL = _flag("--all", "include what is expired or archived", dest="everything")
_WORKSTREAM = _option("--workstream", "a state of its own, for parallel work", "NAME")
_FIELDS = [
    _option("--source", "where it came from: user, a path or a URL", "S"),
    _option("--expires", "leave the note after 30d or 2w, or on a date; or never", "WHEN"),
    _option(
        "--watch", "flag the entry when this file changes (repeatable)", "PATH", action="append"
    ),
    _FILE,
    _ALLOW_SECRET,
]

# fmt: off
COMMANDS: dict[str, tuple[str, list[Option]]] = {
    "init": ("install, upgrade or repair hotstate in this project; safe to repeat", [
        _option("--host", "the client (repeatable; default: those installed, else codex)",
                action="append", choices=list(CLIENTS), dest="hosts"),
        _flag("--recall", "also add entries that bear on each prompt"),
        _flag("--remind", "also ask the agent for a checkpoint during long work"),
        _flag("--mcp", "also register the MCP server"),
        _flag("--dry-run", "say what would change, and change nothing"),
    ]),
    "remember": ("save an entry", [
        _option("kind", _KINDS, "KIND"),
        _option("text", "one self-contained statement; - reads stdin", "TEXT", nargs="?"),
        _option("--replaces", "retire the entry that this one corrects", "ENTRY"),
        _flag("--pin", "keep it in the note ahead of newer entries"),
        _option("--evidence", "a reference from the evidence command", "REF"),
        *_FIELDS,
    ]),
    "state": ("show or save where the work stands", [
        _option("--objective", "what the whole task is for", "T"),
        _option("--work", "what is done and under way", "T"),
        _option("--next", "the very next step", "T"),
        _option("--todo", "add an open item (repeatable)", "T", action="append"),
        _option("--done", "tick the item with this fragment (repeatable)", "T", action="append"),
        _flag("--check", "exit 1 while any item is open"),
        _flag("--finish", "move the task to the log"),
        _WORKSTREAM,
        _option("--file", "read the one T that is given as - from this file, not stdin", "F"),
        _ALLOW_SECRET,
    ]),
    "update": ("make many changes in one call, from JSON (see index.md)", [
        _option("--file", "the JSON; - is stdin", "F", required=True), _ALLOW_SECRET,
    ]),
    "list": ("list the entries", [_option("kind", _KINDS, "KIND", nargs="?"), _ALL]),
    "search": ("find entries and references", [_QUERY, _LIMIT, _ALL]),
    "show": ("print one entry whole, with its evidence", [_ENTRY]),
    "edit": ("change an entry's text, pin, expiry or status", [
        _ENTRY,
        _option("--text", "the new text; - reads stdin", "TEXT"),
        _flag("--pin", "keep it in the note ahead of newer entries"),
        _option("--unpin", "take the pin off", action="store_false", dest="pin"),
        _option("--status", "of a lesson", choices=["open", "resolved"]),
        _flag("--confirm", "it still holds: clear its flag, or let it win a conflict"),
        *_FIELDS,
    ]),
    "promote": ("adopt a candidate as another kind", [_ENTRY, _option("kind", _KINDS, "KIND")]),
    "forget": ("move an entry to the archive", [
        _ENTRY, _flag("--purge", "erase its text from every file of the bundle, for good"),
    ]),
    "note": ("print exactly what the hook would inject", [
        _flag("--explain", "also say why each entry is in or out"),
        _WORKSTREAM,
        _option("--source", "the event (default: startup)",
                choices=["startup", "resume", "clear", "compact", "fork"]),
    ]),
    "build": ("rewrite HOT_STATE.md", []),
    "status": ("validate HOT_STATE.md; exit 0 on PASS only", []),
    "doctor": ("check installation, trust and store, read-only", [
        _flag("--live", "also prove delivery, with your Codex and a mock model"),
    ]),
    "import": ("bring another tool's notes in as candidates", [
        _option("file", "a Markdown file; - is stdin", "FILE"), _ALLOW_SECRET,
    ]),
    "tidy": ("propose what to archive or merge", [_flag("--apply", "archive what is proposed")]),
    "log": ("show each change, and earlier states", [
        _option("--limit", "only the last N changes", "N", type=int),
    ]),
    "undo": ("reverse the last change", []),
    "report": ("a check-in for people: what was learned, what needs a look", [
        _option("--days", "the length of the window (default 1)", "N", type=int),
        _option("--date", "its last day (default: today)", "D", dest="until"),
        _option("--format", "default: text, or markdown with --output",
                choices=["text", "markdown", "compact"], dest="layout"),
        _option("--output", "write it to this file in the project", "F"),
    ]),
    "evidence": ("search this project's Codex and Claude Code chats", [_QUERY, _LIMIT]),
    "share": ("let git track policies, decisions, lessons and facts", []),
    "mcp": ("serve the memory over MCP on stdio", [
        _option("--profile", "read can change nothing (default: write)", choices=["read", "write"]),
        _flag("--evidence", "also offer the search of chat transcripts"),
    ]),
    "uninstall": ("remove what init added, and keep the memory", []),
}
# fmt: on


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> "NoReturn":
        raise UsageError(f"{message[:300]}. See `{self.prog} --help`.")


def parse_arguments(arguments: list[str]) -> tuple[str, JsonObject]:
    """The command, and the options that were given. No command means that `text` is the answer."""
    at = 0
    while at < len(arguments) and arguments[at].startswith(("-C", "--json")):
        at += 2 if arguments[at] == "-C" else 1
    name, rest = "".join(arguments[at : at + 1]), arguments[:at] + arguments[at + 1 :]
    if name == "--version":
        return "", {"text": f"hotstate {__version__}"}
    if name in ("", "-h", "--help", "help"):
        return "", {"text": _overview()}
    if name not in COMMANDS:
        raise UsageError(unknown_name_message("command", name, list(COMMANDS)))
    summary, options = COMMANDS[name]
    parser = _Parser(
        prog=f"hotstate {name}",
        description=summary[0].upper() + summary[1:] + ".",
        argument_default=argparse.SUPPRESS,
        allow_abbrev=False,
        formatter_class=partial(argparse.HelpFormatter, width=88),
    )
    common = [
        _option("-C", "run as if in DIR", "DIR", dest="folder"),
        _flag("--json", "print JSON"),
    ]
    for option, settings in options + common:
        parser.add_argument(option, **settings)
    parsed, unexpected = parser.parse_known_args(rest)
    given = vars(parsed)
    # Before Python 3.12, argparse gives up on an optional TEXT as soon as it meets an option.
    words = [word for word in unexpected if word != "--"]
    is_text = len(words) == 1 and (
        "--" in unexpected or " " in words[0] or not words[0].startswith("--")
    )
    if name in ("remember", "edit") and "text" not in given and is_text:
        given["text"] = words[0]
    elif words:
        parser.error(f"unexpected {' '.join(words)!r}; put a text of several words in quotes")
    return name, given | ({"query": " ".join(given["query"])} if "query" in given else {})


def _overview() -> str:
    lines = [
        "usage: hotstate [-C DIR] COMMAND [--json] ...",
        "",
        "Project memory for coding agents.",
        "",
    ]
    lines += [f"  {name:<10} {summary}" for name, (summary, _) in COMMANDS.items()]
    lines += [
        "",
        "`hotstate COMMAND --help` lists a command's options; --version gives the version.",
    ]
    return "\n".join(lines)
