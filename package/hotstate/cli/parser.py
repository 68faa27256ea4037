"""Parse the command line with argparse, from the option table. Only one parser is built."""

import argparse
import re
from functools import partial
from itertools import takewhile

from hotstate import __version__
from hotstate.commands.common.options import COMMANDS, GROUPS, QUERY, TEXT_FILE, Command, Option
from hotstate.commands.common.validation import read_input, unknown_name_message
from hotstate.errors import UsageError
from hotstate.json_types import TYPE_CHECKING, JsonObject
from hotstate.layout import MAX_MESSAGE_BYTES

if TYPE_CHECKING:
    from typing import NoReturn

_COMMON = (
    Option("-C", "run as if in DIR", "DIR", key="folder"),
    Option("--json", "print JSON", value_type=bool),
)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> "NoReturn":
        raise UsageError(f"{message[:300]}. See `{self.prog} --help`.")


def split_command(arguments: list[str]) -> tuple[str, list[str]]:
    """The command's name ("" if there is none), and the other arguments."""
    at = 0
    while at < len(arguments) and arguments[at].startswith(("-C", "--json")):
        at += 2 if arguments[at] == "-C" else 1
    name = arguments[at] if at < len(arguments) else ""
    return name, arguments[:at] + arguments[at + 1 :]


def general_help(name: str) -> str:
    """The text for --version or --help. Returns "" if `name` is something else."""
    if name == "--version":
        return f"hotstate {__version__}"
    if name not in ("", "-h", "--help", "help"):
        return ""
    lines = ["usage: hotstate [-C DIR] COMMAND [--json] ...\n\nProject memory for coding agents."]
    for title, names in GROUPS.items():
        lines += ["", f"{title}:", *(f"  {name:<10} {COMMANDS[name].summary}" for name in names)]
    last = "`hotstate COMMAND --help` lists a command's options; --version gives the version."
    return "\n".join([*lines, "", last])


def parse_options(name: str, arguments: list[str]) -> JsonObject:
    """The options that were given, by key. A text given as - is read here."""
    if name not in COMMANDS:
        raise UsageError(unknown_name_message("command", name, list(COMMANDS)))
    command = COMMANDS[name]
    parser = _Parser(
        prog=f"hotstate {name}",
        description=command.summary[0].upper() + command.summary[1:] + ".",
        argument_default=argparse.SUPPRESS,
        allow_abbrev=False,
        formatter_class=partial(argparse.HelpFormatter, width=88),
    )
    for option in (*command.options, *_COMMON):
        parser.add_argument(option.name, **_settings(option))
    known = [o.name for o in (*command.options, *_COMMON) if not o.is_positional]
    for word in takewhile(lambda word: word != "--", arguments):
        flag = word.partition("=")[0]
        if re.match("--[A-Za-z]", word) and " " not in word and flag not in (*known, "--help"):
            parser.error(unknown_name_message("option", flag, known).rstrip("."))
    parsed, leftover = parser.parse_known_args(arguments)
    given = vars(parsed)
    for option in command.options:
        if option is QUERY:
            given[option.key] = " ".join(given[option.key])
        elif option.is_positional and option.reads_stdin and option.key not in given:
            given[option.key] = _late_text(parser, leftover, has_file=TEXT_FILE.key in given)
    if words := [word for word in leftover if word != "--"]:
        if re.fullmatch("-[A-Za-z]+", words[0]):
            parser.error(unknown_name_message("option", words[0], known).rstrip("."))
        parser.error(f"unexpected {' '.join(words)!r}; put a text of several words in quotes")
    _read_texts(command, given)
    return given


def _settings(option: Option) -> JsonObject:
    """The keyword arguments for `add_argument`."""
    settings: JsonObject = {"help": option.help}
    settings |= {"metavar": option.metavar} if option.metavar else {}
    if option.is_positional:  # a command checks its positional choices itself, with better errors
        if option is QUERY or option.repeatable:
            settings["nargs"] = "+" if option.required else "*"
        elif option.reads_stdin or not option.required:
            settings["nargs"] = "?"
        return settings
    settings |= {"dest": option.key, "required": option.required}
    if option.value_type is bool:
        settings["action"] = "store_false" if option.turns_off else "store_true"
    else:
        settings |= {"type": option.value_type, "choices": option.choices or None}
    if option.repeatable:
        settings["action"] = "append"
        settings["help"] += " (repeatable)"
    if option.reads_stdin:
        settings["help"] += "; - reads stdin"
    return settings


def _late_text(parser: _Parser, leftover: list[str], has_file: bool) -> str:
    """A positional TEXT that comes after an option, which argparse misses before Python 3.12."""
    words = [word for word in leftover if word != "--"]
    if not words and not has_file:
        parser.error("Give the TEXT to save, or --file F")
    if len(words) == 1:  # the caller reports any more than that
        leftover.clear()
    return words[0] if words else "-"


def _read_texts(command: Command, given: JsonObject) -> None:
    """Replace the one text that is given as - with the text of --file or of stdin."""
    file = given.pop(TEXT_FILE.key, None)
    options = [option for option in command.options if option.reads_stdin]
    if file is not None and len(options) == 1:
        given.setdefault(options[0].key, "-")
    values = {o: given.get(o.key, []) if o.repeatable else [given.get(o.key)] for o in options}
    dashes = [option for option in options for value in values[option] if value == "-"]
    if len(dashes) > 1 or (file is not None and not dashes):
        raise UsageError("Give exactly one text as -, to be read from --file or stdin.")
    for option in dashes:
        text = read_input(file or "-", MAX_MESSAGE_BYTES).text
        texts = [text if value == "-" else value for value in values[option]]
        given[option.key] = texts if option.repeatable else text
