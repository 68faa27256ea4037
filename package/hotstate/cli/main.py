"""The entry point for people and for agents' shells: parse, run one command, print."""

import json
import os
import sys

from hotstate.bundle.activity import subagent_calling
from hotstate.bundle.context import Context, find_root, is_plugin, locate, original_of
from hotstate.bundle.mirror import find_wiped_project
from hotstate.cli import terminal
from hotstate.cli.parser import general_help, parse_options, split_command
from hotstate.commands.common.options import PERSONAL
from hotstate.commands.common.result import run_command
from hotstate.errors import UserError
from hotstate.fs.atomic import write_copy
from hotstate.fs.files import is_within
from hotstate.layout import BUNDLE, INPUT_FILE, TEAM
from hotstate.text.secrets import mask


def main(arguments: list[str], program: str = "") -> int:
    try:
        try:
            return _run(arguments, program)
        except UserError as error:
            return _refuse(mask(str(error)), error.exit_code, "--json" in arguments)
    except BrokenPipeError:
        # Python flushes stdout once more on exit, and would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        return _refuse(f"{error}. Fix that and try again.", 1, "--json" in arguments)
    except KeyboardInterrupt:
        return 130


def _run(arguments: list[str], program: str) -> int:
    name, arguments = split_command(arguments)
    if text := general_help(name):
        terminal.write(text, sys.stdout)
        return 0
    options = parse_options(name, arguments)
    as_json, folder = options.pop("json", False), options.pop("folder", None)
    if options.pop(PERSONAL.key, False):
        from hotstate.commands.common.personal import run_personal

        result = run_personal(name, options)
    else:
        context = _find_context(name, folder, program)
        context.subagent = context.subagent or subagent_calling(context, [name, *arguments])
        context.report_progress = terminal.show_progress
        if name == "mcp":  # a server, so it has no result to print
            from hotstate.mcp.server import Server

            return Server(context, **options).serve()
        result = run_command(name, context, options)
        if any(word.replace("\\", "/").endswith(f"{BUNDLE}/{INPUT_FILE}") for word in arguments):
            write_copy(context.bundle, INPUT_FILE, None)  # or a later save could take this old text
    text = json.dumps(result.data, indent=2) if as_json else result.text
    if options.get("output"):
        text = _write_file(context, options["output"], text)
    terminal.write(text, sys.stdout)
    return 0 if result.ok else 1


def _find_context(command: str, given_folder: str | None, program: str) -> Context:
    folder = os.path.realpath(given_folder or ".")
    if not os.path.isdir(folder):
        raise UserError(f"{folder} is not a folder. Give the project's folder.")
    if command == "init" and is_plugin(program):
        return Context(folder, folder, program)
    if command == "init" and (given_folder or not program):  # or a copy repairs its own project
        return Context(folder, folder)
    wiped = find_wiped_project(folder, program) if find_root(folder) is None else None
    context = wiped or locate(folder, program)
    if command != "init" and (original := original_of(context.root)):
        notice = f"this folder is a copy inside {original}, and uses that project's memory."
        terminal.write(f"hotstate: {notice} Run `init` here to use its own.", sys.stderr)
        return Context(original, context.cwd, program)
    return context


def _write_file(context: Context, name: str, text: str) -> str:
    path = os.path.realpath(name)
    is_memory = is_within(path, context.bundle.root) or is_within(path, context.path_of(TEAM))
    if is_memory or not is_within(path, context.workspace):
        raise UserError(
            f"--output writes only inside the project and outside its memory, not to {name}. "
            "For another place, redirect the output of --format markdown."
        )
    with open(path, "w", encoding="utf-8", errors="replace", newline="\n") as file:
        file.write(text + "\n")
    return f"Wrote {name}."


def _refuse(message: str, exit_code: int, as_json: bool) -> int:
    if as_json:
        terminal.write(json.dumps({"ok": False, "error": message}), sys.stdout)
    terminal.write(f"hotstate: {message}", sys.stderr)
    return exit_code
