"""What a tool call did: the commands that it ran, the files that it touched, and its error."""

import os
import posixpath
import re
from functools import cache
from itertools import pairwise

from hotstate.bundle.checkout import find_checkout
from hotstate.client_table import EDIT, PATCH, READ, SHELL, role_of_tool
from hotstate.cues.shell import (
    ShellCommand,
    commands_in,
    is_dry_run,
    possible_subcommands,
    split_input,
)
from hotstate.entry import Entry
from hotstate.json_types import JsonObject
from hotstate.layout import BUNDLE, TEAM
from hotstate.text.globs import globs_match
from hotstate.text.names import is_path, own_command, unusual_paths, words_in
from hotstate.text.words import composed, normalize_letters

# Programs that only look. Those in the first set read the files that they are given.
_VIEWERS = frozenset(
    """cat head tail less more nl sed awk bat rg grep jq yq diff type get-content gc
    select-string sls findstr""".split()
)
_LOOKERS = _VIEWERS | frozenset(
    """ls dir tree find fd wc pwd echo printf which stat file sort uniq cut tr true test [ sleep
    get-childitem gci get-item get-location test-path write-host write-output select-object
    where-object measure-object""".split()
)
_GIT_LOOKS = frozenset("status log diff show blame grep ls-files rev-parse".split())
_WRITERS = frozenset(
    """tee cp mv rm touch patch set-content add-content out-file new-item copy-item move-item
    remove-item""".split()
)
_TAKE_NAMES = frozenset(  # of programs, which they don't run
    "git gh man help tldr info whereis cd mkdir chmod vi vim nano code shellcheck shfmt".split()
)
_WRAPPER_WORDS = 2  # its name, and perhaps a subcommand

_MARKS = {"--": 1, "exec": 2, "--filter": 2}  # a wrapped command may start this far after each
_CHANGE_FOLDER = ("cd", "pushd", "set-location", "push-location", "sl", "chdir")
_PATCH_HEADERS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")
_ERROR_SIGN = re.compile("error|fail|fatal|exception|warning|panic|エラー|失敗")

_ERROR_CODE = r"E(?<!\wE)(?:CONN|NO[A-Z]|ACCES|ADDR|TIMED|PERM|PIPE|EXIST)[A-Z]*\b"
_MAX_CHARACTERS = 100_000  # of added text and of output; commands and patches are read whole

_MAX_UNUSUAL = 20_000  # characters of a prompt in which unusual paths are looked for
_INTERPRETERS = ("python", "py", "node", "deno", "bun", "ruby", "perl", "php")
_QUOTED_WORD = r"""['"`]([^\s'"`]{3,300})['"`]"""
_WRITES_IN_SCRIPT = r"""(?i)\bwrite|open\([^()]*, *(?:mode=)?['"][wa]"""
_WRITING_TOOL = "write|edit|replace|insert|create|append|patch|delete|move|rename"

Paths = dict[str, None]  # a set that keeps its order


class Call:
    """Paths are relative to the project, with forward slashes."""

    def __init__(self, project: str, folder: str) -> None:
        self._project, self._folder = _slashed(project), _slashed(folder)
        self.commands: list[ShellCommand] = []  # those that do more than look
        self.read: Paths = {}
        self.written: Paths = {}
        self.named: Paths = {}  # given to some other command
        self.added_text = ""
        self.error = ""
        self._checkout_of = cache(lambda folder: find_checkout(os.path.normpath(folder)))

    @property
    def files(self) -> list[str]:
        return list(self.written | self.read | self.named)

    def add_path(self, paths: Paths, given: str) -> None:
        """Add a path to one of the sets, unless it is outside the project or in the memory."""
        path = posixpath.normpath(self._absolute(given))
        prefix = self._project.rstrip("/") + "/"
        if os.path.isabs(path) and "\0" not in path:
            if not path.lower().startswith(prefix.lower()):  # it may be reached through a link
                path = _slashed(os.path.realpath(path))
            path = self._in_this_work_tree(path)
        name = path[len(prefix) :]
        if path.lower().startswith(prefix.lower()) and not name.startswith((BUNDLE, TEAM)):
            paths[composed(name)] = None

    def _in_this_work_tree(self, path: str) -> str:
        """A file in another work tree of the repository stands for the same file in this one."""
        own, other = map(self._checkout_of, (self._project, posixpath.dirname(path)))
        if own and other and own.common and own.common == other.common:
            return _slashed(own.top) + path[len(other.top) :]
        return path

    def add_patch(self, patch: str) -> None:
        """Codex's own form, or a unified diff."""
        for line in patch.split("\n"):
            if line.startswith(_PATCH_HEADERS):
                self.add_path(self.written, line.partition(": ")[2].strip())
            elif line.startswith(("--- a/", "+++ ")):
                self.add_path(self.written, re.sub(r"^\S+ (?:[ab]/)?|\t.*", "", line).strip())
            elif line.startswith("+") and len(self.added_text) < _MAX_CHARACTERS:
                self.added_text += line[1:] + "\n"

    def add_command_line(self, line: str) -> None:
        for command in commands_in(line):
            for output in command.outputs:
                if not output.isdigit():  # as in 2>&1
                    self.add_path(self.written, output)
            if not command.is_wrapper and not command.is_ours:
                self._add_command(command)
        texts = split_input(line)[1]
        for text in texts:
            if "*** Begin Patch" in text or any(map(_applies_a_diff, self.commands)):
                self.add_patch(text)
            elif self.written:
                self.added_text += text[:_MAX_CHARACTERS]
        for command in self.commands:
            if command.program.rstrip("0123456789.") in _INTERPRETERS:
                inline = [w for flag, w in pairwise(command.words) if flag in ("-c", "-e", "-r")]
                self._add_script("\n".join(inline + texts))
                break

    def add_arguments(self, tool: str, arguments: object) -> None:
        """Of a tool that we don't know, such as an MCP server's. Its name says if it writes."""
        if isinstance(arguments, dict | list):
            for value in arguments.values() if isinstance(arguments, dict) else arguments:
                self.add_arguments(tool, value)
        elif isinstance(arguments, str) and "://" not in arguments and self._may_be_file(arguments):
            self.add_path(self.written if re.search(_WRITING_TOOL, tool) else self.named, arguments)

    def _add_script(self, script: str) -> None:
        paths = self.written if re.search(_WRITES_IN_SCRIPT, script) else self.named
        self._add_paths(paths, list(filter(self._may_be_file, re.findall(_QUOTED_WORD, script))))

    def _add_command(self, command: ShellCommand) -> None:
        program, arguments = command.program, command.arguments
        subcommands = set(possible_subcommands(command) if program == "git" else ())
        is_git_look, is_git_write = subcommands & _GIT_LOOKS, subcommands & {"rm", "mv"}
        if is_git_look:  # as in HEAD:src/a.py
            arguments = [word.rpartition(":")[2] if "/" in word else word for word in arguments]
        if program == "git" and command.words[1:2] == ["-C"] and "$" not in "".join(arguments[:1]):
            arguments = [posixpath.join(arguments[0], word) for word in arguments[2:]]
        files = [word for word in arguments if self._may_be_file(word)]
        if program in ("git", "gh"):  # `origin/main` is no file
            on_disk = [word for word in files if os.path.exists(self._absolute(word))]
            files = [word for word in files if word in on_disk or is_path(word.rpartition("/")[2])]
        if program in _VIEWERS or (program == "find" and "-exec" in command.flags):
            self._add_folder_contents(self.read, arguments)
        if program in _CHANGE_FOLDER and arguments:
            self._change_folder(arguments[-1])
        elif program == "cp" and "-t" not in command.flags:
            self._add_paths(self.read, [file for file in files if file != arguments[-1]])
            self._add_paths(self.written, [word for word in arguments[-1:] if "$" not in word])
        elif program in _WRITERS or is_git_write or _edits_in_place(command):
            self._add_paths(self.written, files)
            if program == "rm":
                self._add_folder_contents(self.written, arguments)
        elif program in _VIEWERS or is_git_look:
            self._add_paths(self.read, files)
        elif program not in _LOOKERS and program != "apply_patch":
            self.commands.append(command)
            files = [*filter(self._may_be_file, [command.path]), *files]
            self._add_paths(self.named, [f.partition("::")[0] for f in files])  # pytest's a::test
        if program in _WRITERS or is_git_write:
            self.commands.append(command)

    def _add_paths(self, paths: Paths, given: list[str]) -> None:
        for path in given:
            self.add_path(paths, path)

    def _add_folder_contents(self, paths: Paths, arguments: list[str]) -> None:
        named = [word.rstrip("/") for word in arguments if word.strip("./")][:20]
        self._add_paths(paths, [f"{w}/*" for w in named if os.path.isdir(self._absolute(w))])

    def _may_be_file(self, word: str) -> bool:
        if not word or len(word) > 300 or set(word) & set("\0\n|") or word.startswith("s/"):
            return False
        is_plain = " " not in word and "$" not in word
        looks_like_one = is_plain and (is_path(word) or "/" in word or "\\" in word)
        return looks_like_one or os.path.isfile(self._absolute(word))

    def _change_folder(self, given: str) -> None:
        folder = posixpath.normpath(self._absolute(given))
        # Claude Code reports the folder that the command ended in.
        if os.path.isdir(folder) or not self._folder.endswith("/" + _slashed(given).strip("/.")):
            self._folder = folder

    def _absolute(self, given: str) -> str:
        path = _slashed(given)
        if self._project[1:2] == ":":  # Git Bash writes C:/ as /c/
            path = re.sub(r"^(?://\?/([a-zA-Z]):|/([a-zA-Z]))/", r"\1\2:/", path)
        if path.startswith("/") or path[1:3] == ":/":
            return path
        # The folder is uncertain after a subshell or `cd -`, so a path may start at the root.
        first, is_inside = path.partition("/")[0], self._folder.startswith(self._project + "/")
        is_lost = is_inside and "/" in path and not os.path.exists(f"{self._folder}/{first}")
        if is_lost and os.path.exists(f"{self._project}/{first}"):
            may_be_new = any(command.program == "mkdir" for command in self.commands[-20:])
            if not may_be_new:
                return f"{self._project}/{path}"
        return f"{self._folder}/{path}"


def _edits_in_place(command: ShellCommand) -> bool:
    if command.program not in ("sed", "perl"):
        return False
    return any(re.match(r"-[0Ea-z]{0,2}i|--in-place", flag) for flag in command.flags)


def _applies_a_diff(command: ShellCommand) -> bool:
    is_git_apply = command.program == "git" and "apply" in possible_subcommands(command)
    is_trial = "--check" in command.flags or is_dry_run(command)
    return (is_git_apply or command.program == "patch") and not is_trial


def command_line_of(payload: JsonObject) -> str:
    """The command line of a shell call, or "" for any other tool."""
    name, arguments = str(payload.get("tool_name")), payload.get("tool_input")
    if role_of_tool(name) != SHELL or not isinstance(arguments, dict):
        return ""
    return _text(arguments, "command")


def behind_unknown_wrappers(commands: list[ShellCommand]) -> list[ShellCommand]:
    """What the commands would run if they were wrappers, as in `rtk git commit`."""
    found = []
    for command in (c for c in commands if not (c.is_wrapper or c.is_ours)):
        words = command.words
        starts: list[int] = []
        if command.program not in _LOOKERS | _WRITERS | _TAKE_NAMES:
            starts += range(1, _WRAPPER_WORDS + 1)
            starts += [words.index(mark) + gap for mark, gap in _MARKS.items() if mark in words]
        elif command.program == "find" and "-exec" in words:
            starts.append(words.index("-exec") + 1)
        rests = (words[start:] for start in dict.fromkeys(starts) if start < len(words))
        found += [ShellCommand(rest, []) for rest in rests if rest[0] and " " not in rest[0]]
    return found


def read_prompt(prompt: str, project: str, folder: str) -> Call:
    """A prompt as a call that has its text, and names the files in it."""
    call = Call(project, folder)
    text = prompt[:_MAX_CHARACTERS]
    call.added_text = "\n".join(dict.fromkeys((text, normalize_letters(text))))
    others = unusual_paths(text[:_MAX_UNUSUAL])
    for word in (*words_in(text), *others, *others.values()):
        is_file = is_path(word) or "/" in word or (word.istitle() and word.endswith("file"))
        if is_file and "://" not in word and len(call.named) < 200:
            call.add_path(call.named, word.lstrip("@").partition(":")[0])
    return call


def read_call(payload: JsonObject, project: str, folder: str, succeeded: bool) -> Call:
    """Read a tool event. `folder` is used if the event names none."""
    call = Call(project, _text(payload, "cwd") or folder)
    name, arguments = str(payload.get("tool_name")).lower(), payload.get("tool_input")
    if not isinstance(arguments, dict):
        return call
    file = _text(arguments, "file_path", "filePath", "notebook_path")
    if line := command_line_of(payload):
        call.add_command_line(line)
    elif role_of_tool(name) == PATCH:
        call.add_patch(_text(arguments, "command", "patchText"))
    elif file and role_of_tool(name) == READ:
        call.add_path(call.read, file)
    elif file and role_of_tool(name) == EDIT:
        call.add_path(call.written, file)
        added = _text(arguments, "new_string", "newString", "content", "new_source")
        call.added_text = added[:_MAX_CHARACTERS]
    elif not role_of_tool(name) and "hotstate" not in name:
        call.add_arguments(name, arguments)
    if not call.written:
        call.added_text = ""
    may_have_failed = not succeeded or bool(set(line) & set("|;"))  # these hide an exit status
    if may_have_failed and (call.commands or (name.startswith("mcp__") and not own_command(name))):
        call.error = _error_in(_output_of(payload), succeeded)
    return call


def _output_of(payload: JsonObject) -> str:
    response = payload.get("error") or payload.get("tool_response")
    if isinstance(response, dict):
        return f"{_text(response, 'stdout')}\n{_text(response, 'stderr')}"
    return response if isinstance(response, str) else ""


def _error_in(output: str, succeeded: bool) -> str:
    """The lines that look like errors, and if the call failed, the last lines."""
    lines = output[-_MAX_CHARACTERS:].split("\n")
    marked = [x for x in lines if _ERROR_SIGN.search(x.lower()) or re.search(_ERROR_CODE, x)]
    kept = marked[:10] + marked[-10:]
    if not succeeded:
        kept += lines[-6:] if marked else lines[-20:]
    return "\n".join(line[:400] for line in dict.fromkeys(kept))


def _text(values: JsonObject, *keys: str) -> str:
    return next((value for value in map(values.get, keys) if isinstance(value, str)), "")


def _slashed(path: str) -> str:
    return path.replace("\\", "/")


def matching_files(entries: list[Entry], files: list[str]) -> list[Entry]:
    scopes = {entry.value("path"): entry.paths for entry in entries if entry.paths}
    found = {key for key, globs in scopes.items() if any(globs_match(globs, f) for f in files)}
    return [entry for entry in entries if entry.value("path") in found]
