"""The command, the paths and the tools that a note names, as they work from the agent's folder."""

import os
import re

from hotstate.bundle.context import Context
from hotstate.client_table import PROGRAM
from hotstate.fs.files import Folder, TextFile
from hotstate.layout import INDEX, INDEXES, INPUT_FILE
from hotstate.text.strings import size

WINDOWS_LAUNCHER = "launcher"  # beside the program: the name that starts Python there
ON_WINDOWS = os.name == "nt"
_LONGEST_PATH = 400


def command(context: Context) -> str:
    program = context.installed_program()
    if not program:
        return "hotstate"
    if context.is_plugin:
        return _plugin_command(context)
    if not ON_WINDOWS:
        return "sh " + _shell_word(reach(context, os.path.join(program, "run")))
    python = TextFile(Folder(program).read_if_possible(WINDOWS_LAUNCHER)).text.strip() or "python"
    return f"{python} {_shell_word(reach(context, os.path.join(program, 'run.py')))}"


def tool_prefix(context: Context) -> str:
    """What stands before the names of the chat's tools for saving. "" if it has none."""
    client = context.client
    if not (client and context.is_hook):
        return ""
    from_plugin = "write" if context.is_plugin and not client.is_guest else ""
    return client.tool_prefix if (own_profile(context) or from_plugin) == "write" else ""


def _plugin_command(context: Context) -> str:
    """A client keeps each version in its own folder. If an upgrade removes that, it is a pattern.

    Otherwise it must not be one: in a rule that allows the command, * can stand for any text.
    """
    parts, client = context.program.replace(os.sep, "/").split("/"), context.client
    start = os.environ.get("HOTSTATE_LAUNCHER", "python") if ON_WINDOWS else "sh"
    rest = f"/hotstate/template/{'run.py' if ON_WINDOWS else 'run.sh'}"
    is_cached = parts[-5:-3] == ["plugins", "cache"]  # then the marketplace, plugin and version
    if not is_cached or (client and client.keeps_old_plugins):
        return f"{start} {_shell_word('/'.join(parts) + rest)}"
    versions = "/".join(parts[:-1])
    if ON_WINDOWS:  # PowerShell expands no pattern by itself
        pattern = f"{versions}/*{rest}".replace("'", "''")
        return f"{start} @(Convert-Path '{pattern}')[-1]"
    return f"{start} {_shell_word(versions)}/*{rest}"


def index_path(context: Context) -> str:
    """A project that has only a team's folder gets the program's own copy."""
    paths = [os.path.join(context.bundle.root, name) for name in INDEXES]
    template = os.path.join(os.path.dirname(os.path.dirname(__file__)), "template", "bundle", INDEX)
    return reach(context, next(filter(os.path.exists, paths), template))


def with_input(context: Context, arguments: str, placeholder: str) -> str:
    """A command that is safe to copy, whatever text replaces `placeholder`. It ends with `-`."""
    if not ON_WINDOWS:
        return f"{command(context)} {arguments} <<'EOF'\n{placeholder}\nEOF"
    # The shell may be PowerShell, cmd or Git Bash, and only a file is safe in all of them.
    file = _shell_word(reach(context, os.path.join(context.bundle.root, INPUT_FILE)))
    arguments = arguments.removesuffix(" -").removesuffix(" --file")
    line = f"{command(context)} {arguments} --file {file}"
    return f"{line}\n(First write this to that file, as UTF-8: {placeholder})"


def reach(context: Context, path: str) -> str:
    """`path` as the agent can use it: relative or absolute, or else from the project's root."""
    try:
        ways = [os.path.relpath(path, context.cwd), path]
    except ValueError:  # on another drive
        ways = [path]
    if context.client and context.client.shell_keeps_folder:
        ways.reverse()
    usable = [way for way in ways if way.isprintable() and size(_shell_word(way)) <= _LONGEST_PATH]
    return (usable[0] if usable else os.path.relpath(path, context.root)).replace(os.sep, "/")


def _shell_word(path: str) -> str:
    if all(c.isalnum() or c in "./_-:" for c in path):
        return path
    return "'" + path.replace("'", "''" if ON_WINDOWS else "'\\''") + "'"


def own_profile(context: Context) -> str:
    """The profile of the running client's server, read or write. Empty if the project has none."""
    folder = Folder(context.workspace)
    for name in context.client.host.server_files if context.client else ():
        config = folder.read_if_possible(name)
        if PROGRAM.encode() in config:
            return "read" if re.search(rb"""--profile(?:=|["'],\s*["'])read""", config) else "write"
    return ""
