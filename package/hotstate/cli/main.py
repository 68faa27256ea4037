"""The way in for people and for agents' shells: parse, run one command, print."""

import json
import os
import sys

from hotstate.bundle.context import Context, locate
from hotstate.cli import terminal
from hotstate.cli.parser import parse_arguments
from hotstate.errors import UsageError, UserError
from hotstate.fs.files import is_within
from hotstate.json_types import JsonObject
from hotstate.limits import MAX_FILE_BYTES, MAX_MESSAGE_BYTES
from hotstate.text.secrets import mask

_TEXT_OPTIONS = ("text", "objective", "work", "next", "todo", "done")


def main(arguments: list[str], program: str = "") -> int:
    try:
        try:
            return _run(*parse_arguments(arguments), program)
        except UserError as error:
            return _refuse(mask(str(error)), error.exit_code, "--json" in arguments)
    except BrokenPipeError:
        # Python flushes stdout once more on exit, and would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        return _refuse(f"{error}. Mend that and try again.", 1, "--json" in arguments)
    except KeyboardInterrupt:
        return 130


def _run(name: str, options: JsonObject, program: str) -> int:
    if not name:
        terminal.write(options["text"], sys.stdout)
        return 0
    as_json, output = options.pop("json", False), options.pop("output", None)
    repairs_itself = bool(program) and "folder" not in options
    folder = os.path.realpath(options.pop("folder", "."))
    if not os.path.isdir(folder):
        raise UserError(f"{folder} is not a folder. Give the project's folder.")
    is_new = name == "init" and not repairs_itself
    context = Context(folder, folder) if is_new else locate(folder, program)
    if name == "mcp":
        from hotstate.mcp.server import serve

        return serve(context, **options)
    module = f"hotstate.commands.{'import_' if name == 'import' else name}"
    command = __import__(module, fromlist=["run"])
    progress = terminal.Progress()
    _read_texts(name, options)
    options |= {"progress": progress} if name == "evidence" else {}
    options = {"layout": "markdown"} | options if output else options
    try:
        data = command.run(context, **options)
    finally:
        progress.clear()
    text = json.dumps(data, indent=2) if as_json else command.describe(data)
    terminal.write(_write_file(context, output, text) if output else text, sys.stdout)
    return 0 if data.get("ok", True) else 1


def _read_texts(name: str, options: JsonObject) -> None:
    """Put the text of --file, or of stdin, in the place of the TEXT that is - or absent."""
    if name in ("import", "update"):
        file = options["file"] if name == "import" else options.pop("file")
        limit = MAX_FILE_BYTES if name == "import" else MAX_MESSAGE_BYTES
        options["text"] = terminal.read_text(file, limit)
        return
    file = options.pop("file", None)
    if name in ("remember", "edit") and file is not None:
        options.setdefault("text", "-")
    if name == "remember" and "text" not in options:
        raise UsageError("Give the TEXT to save, or --file F. See `hotstate remember --help`.")
    slots = [key for key in _TEXT_OPTIONS if options.get(key) in ("-", ["-"])]
    if len(slots) > 1 or (file is not None and not slots):
        raise UsageError("Give exactly one text as -, to be read from --file or stdin.")
    for key in slots:
        text = terminal.read_text(file or "-", MAX_MESSAGE_BYTES)
        options[key] = [text] if isinstance(options[key], list) else text


def _write_file(context: Context, name: str, text: str) -> str:
    path = os.path.realpath(name)
    if not is_within(path, context.workspace) or is_within(path, context.bundle.root):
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
