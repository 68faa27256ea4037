"""Take a command line apart, for POSIX shells and PowerShell. Nothing is run."""

import re
from bisect import bisect
from fnmatch import fnmatchcase
from itertools import pairwise

from hotstate.text.names import own_command

_HEREDOC = r"""(?<!<)<<-?[ \t]*['"\\]?([A-Za-z_][\w-]*)['"]?"""
_MARKER_LINE = r"(?m)^[ \t]*([A-Za-z_][\w-]*)[ \t\r]*(?=\)|$)"
_SUBSTITUTION = r"\$\((?:[^()]|\([^()]*\))*\)|`[^`\s][^`\n]*`"
_HERE_STRING = r"""(?s)@(['"])\r?\n(.*?)(?:\n\1@|\Z)"""
_QUOTED = r"""(?s)'([^']*)'|"((?:\\.|[^"\\])*)"|\\([ '"])"""
# A backslash escapes only what needs it, so that a Windows path stays whole.
_TOKEN = re.compile(
    r"""(?P<comment>\#[^\n]*)|(?P<redirect>\d?>>?&?|&>>?)"""
    rf"""|(?P<word>(?:'[^']*'|"(?:\\.|[^"\\])*"|\\[ '"$;&|()`]|{_SUBSTITUTION}|[^\s;&|()<>`])+)"""
    r"|(?P<end>[;&|()\n`<])",
    re.DOTALL,
)

_KEYWORDS = frozenset("if then elif else while until do ! $ . try finally".split())
_WRAPPERS = frozenset(
    "sudo doas env time nohup nice exec command timeout xargs watch npx bunx pnpx uvx wsl".split()
)
# These are wrappers only with that word after them, as in `uv run pytest`.
_RUNNERS = {
    **dict.fromkeys("uv poetry pipenv pdm hatch pipx conda pixi".split(), ("run",)),
    **dict.fromkeys("npm pnpm yarn bundle mise asdf".split(), ("exec", "dlx")),
    **dict.fromkeys("python python3 py".split(), ("-m",)),
    **dict.fromkeys("docker docker-compose kubectl".split(), ("exec", "run")),
}
_SHELLS = frozenset("sh bash zsh dash pwsh powershell cmd eval".split())
_MESSAGE_FLAGS = frozenset("-m -am --message --body --title --notes".split())
_DRY_RUN_FLAGS = ("--dry-run", "--dry-run=client", "--dry-run=server", "--help", "-whatif")
_MAX_DEPTH = 3
_TAKE_TARGETS = ("make", "just", "rake", "task", "gradle", "gradlew", "mvn", "mvnw", "nox")
_RUN_SCRIPTS = "npm pnpm yarn bun mise turbo nx pixi pdm hatch composer moon lerna rye".split()


class ShellCommand:
    """One simple command. `words[0]` is the program's bare name, in lowercase."""

    def __init__(self, words: list[str], outputs: list[str], is_wrapper: bool = False) -> None:
        self.path = words[0]  # the program as it was written
        self.program = program_name(words[0])
        self.words = [self.program, *words[1:]]
        self.flags = dict.fromkeys(word for word in words[1:] if word.startswith("-")).keys()
        self.arguments = [word for word in words[1:] if not word.startswith("-")]
        self.outputs = outputs  # the files that its output is redirected to
        self.is_wrapper = is_wrapper  # the command that it runs follows it in the list
        self.is_ours = bool(own_command(" ".join(words)))


def program_name(word: str) -> str:
    name = word.replace("\\", "/").rpartition("/")[2].lower()
    name = name[:1] + name[1:].partition("@")[0]  # as in `npx prisma@latest`
    return name[:-4] if name.endswith((".exe", ".cmd", ".bat")) else name


def split_input(line: str) -> tuple[str, list[str]]:
    """Take the here-documents out of a command line. Returns the rest, and their texts."""
    texts: list[str] = []

    if "<<" in line:
        line = _without_heredocs(line, texts)
    if "@'" in line or '@"' in line:
        texts += [text for _, text in re.findall(_HERE_STRING, line)]
        line = re.sub(_HERE_STRING, "''", line)
    return line, texts


def _without_heredocs(line: str, texts: list[str]) -> str:
    """`<<` opens one only if its marker comes again, so `cout << endl` hides nothing."""
    markers: dict[str, list[tuple[int, int]]] = {}
    for marker in re.finditer(_MARKER_LINE, line):
        markers.setdefault(marker[1], []).append(marker.span())
    kept, at = [], 0
    for opening in re.finditer(_HEREDOC, line):
        ends = markers.get(opening[1], [])
        number = bisect(ends, opening.span())
        if opening.start() < at or number == len(ends):
            continue
        before = line[at : opening.start()]
        rest, _, text = line[opening.end() : ends[number][0]].partition("\n")
        kept += [before, rest]
        if program_name("".join(before.split()[-1:])) in _SHELLS:  # the text is a script
            kept.append("\n" + text)
        else:
            texts.append(text)
        at = ends[number][1]
    return "".join([*kept, line[at:]])


def split_commands(line: str) -> list[list[str]]:
    """The words of each simple command, unquoted. A redirection becomes ">" and its target."""
    line = line.replace("\r\n", "\n").replace("\\\n", " ").replace("`\n", " ")
    commands: list[list[str]] = [[]]
    substituted: list[list[str]] = []
    for token in _TOKEN.finditer(line):
        if token.lastgroup == "end":
            commands.append([])
        elif token.lastgroup == "redirect":
            commands[-1].append(">")
        elif token.lastgroup == "word":
            word = token[0]
            if word.startswith("{") and "}" not in word:  # a block, as in `if ($?) {git push}`
                commands.append([])
                word = word[1:]
            elif "{" not in word:
                word = word.removesuffix("}")
            commands[-1] += [_unquote(word)] if word else []
            if ("$(" in word or "`" in word) and not word.endswith("'"):
                for inner in re.findall(rf"(?<!\\)(?:{_SUBSTITUTION})", word):
                    substituted += split_commands(inner.lstrip("$`")[:-1])
    return [words for words in commands + substituted if words]


def commands_in(line: str, depth: int = 0) -> list[ShellCommand]:
    """Every command that the line runs, also through wrappers. Commit messages are left out."""
    found = []
    for words in split_commands(split_input(line)[0]):
        outputs = [target for mark, target in pairwise(words) if mark == ">"]
        kept = [word for mark, word in pairwise(["", *words]) if ">" not in (mark, word)]
        found += _unwrap(kept, outputs, depth)
    return found


def _unwrap(words: list[str], outputs: list[str], depth: int) -> list[ShellCommand]:
    while words and (words[0] in _KEYWORDS or _is_assignment(words)):
        value = words[0].partition("=")[2] if words[0].startswith("$") else ""  # `$r=git push`
        words = [value, *words[1:]] if value else words[1:]
    if outputs and not words:  # as in `(a; b) > file`
        words = ["true"]
    if not words or not words[0] or depth > _MAX_DEPTH:
        return []
    program = program_name(words[0])
    inner: list[ShellCommand] = []
    if program in _SHELLS:
        inner = _run_by_shell(program, words[1:], depth)
    elif start := _wrapped_start(program, words):
        # Whether a flag takes a value is unknown, so try each word that may be the program.
        for at in range(start, min(len(words), start + 8)):
            if not words[at].startswith("-") and not words[at][:1].isdigit():
                inner += _unwrap(words[at:], [], depth + 1)
                may_be_value = words[at - 1].startswith("-") and "=" not in words[at - 1]
                names_container = at == start and program.startswith(("docker", "kubectl"))
                if not names_container and (at == start or not may_be_value):
                    break
    if program in ("git", "gh", "hg", "glab"):
        words = [word for flag, word in pairwise(["", *words]) if flag not in _MESSAGE_FLAGS]
    return [ShellCommand(words, outputs, is_wrapper=bool(inner)), *inner]


def _wrapped_start(program: str, words: list[str]) -> int:
    """Where the command that a wrapper runs may start, or 0 if `program` wraps nothing."""
    if program in _WRAPPERS:
        return 0 if words[1:2] == ["-v"] else 1  # `command -v` only looks a name up
    for at, word in enumerate(words[1:4], 2):
        if word in _RUNNERS.get(program, ()):
            return at
    return 0


def _run_by_shell(shell: str, arguments: list[str], depth: int) -> list[ShellCommand]:
    if shell == "eval":
        return commands_in(" ".join(arguments), depth + 1)
    for at, word in enumerate(arguments):
        flag = word.lower()
        is_short_flag = flag.startswith("-") and len(flag) <= 4
        if flag in ("-command", "/c") or (is_short_flag and flag.endswith("c")):
            return commands_in(" ".join(arguments[at + 1 :]), depth + 1)
        if not flag.startswith("-") and ("." in flag or "/" in flag[1:]):  # a script
            return _unwrap(arguments[at:], [], depth + 1)
    return []


def _is_assignment(words: list[str]) -> bool:
    """`VAR=x command`, and PowerShell's `$x = command`."""
    name, equals, _ = words[0].partition("=")
    if words[0].startswith("$") and words[1:2] == ["="]:
        return True
    return bool(equals) and (not name or name.removeprefix("$").replace(":", "_").isidentifier())


def _unquote(word: str) -> str:
    def inside(quoted: re.Match[str]) -> str:
        return quoted[1] or (quoted[2] or "").replace('\\"', '"') or quoted[3] or ""

    return re.sub(_QUOTED, inside, word) if "'" in word or '"' in word or "\\ " in word else word


def is_run_by(wanted_line: str, commands: list[ShellCommand]) -> bool:
    """Whether one of `commands` is `wanted_line`, perhaps with more flags and arguments."""
    wanted = [command for command in commands_in(wanted_line) if not command.is_wrapper][-1:]
    return any(_is_instance(command, one) for one in wanted for command in commands)


def _is_instance(command: ShellCommand, wanted: ShellCommand) -> bool:
    if not _has_program_of(command, wanted):
        return False
    if not all(_has_flag(command, flag) for flag in wanted.flags):
        return False
    arguments, wanted_arguments = _arguments(command), _arguments(wanted)
    if not all(any(_is_like(word, one) for word in arguments) for one in wanted_arguments):
        return False
    has_subcommand = wanted_arguments and not wanted.words[1].startswith("-")
    if has_subcommand and command.program not in _TAKE_TARGETS:
        return any(_is_like(word, wanted_arguments[0]) for word in possible_subcommands(command))
    return True


def _has_program_of(command: ShellCommand, wanted: ShellCommand) -> bool:
    """With arguments, as in `python manage.py`, any name of Python will do."""
    if _is_like(command.program, wanted.program):
        return True
    if not wanted.arguments:
        return False
    return all(re.fullmatch(r"python[\d.]*|py", c.program) for c in (wanted, command))


def _is_like(word: str, wanted: str) -> bool:
    return word == wanted or ("*" in wanted and fnmatchcase(word, wanted))


def possible_subcommands(command: ShellCommand) -> list[str]:
    """The first argument, and the next if that one may be a flag's value, as in `git -C x push`."""
    found = []
    for previous, word in pairwise(command.words):
        if word.startswith("-") or (word == "run" and _runs_a_task(command)):
            continue
        found.append(_normalized(word))
        if not previous.startswith("-") or "=" in previous:
            break
    return found


def _runs_a_task(command: ShellCommand) -> bool:
    return command.program in _RUN_SCRIPTS and len(command.arguments) > 1


def _arguments(command: ShellCommand) -> list[str]:
    words = [_normalized(word) for word in command.arguments]
    if _runs_a_task(command):  # `npm run build` and `npm build` are the same
        return [word for word in words if word != "run"]
    return words


def _normalized(word: str) -> str:
    return word.lower().replace("\\", "/").removeprefix("./").rstrip("/")


def _has_flag(command: ShellCommand, flag: str) -> bool:
    if len(flag) > 4 or flag.startswith("--"):
        given = [word.lower() for word in command.flags]
        return any(_is_like(form, flag.lower()) for w in given for form in (w, w.partition("=")[0]))
    letters = "".join(word for word in command.flags if len(word) <= 6 and word[:2] != "--")
    return set(flag) <= set(letters)  # -rf is also -fr, and -r -f


def is_dry_run(command: ShellCommand) -> bool:
    flags = {flag.lower() for flag in command.flags}
    if "-n" in flags and (command.program == "make" or command.words[:2] == ["git", "push"]):
        return True
    return not flags.isdisjoint(_DRY_RUN_FLAGS)


def flag_set(command: ShellCommand) -> list[str]:
    """The same for `-rf` and `-f -r`."""
    split = ([flag] if flag.startswith("--") or len(flag) > 6 else flag for flag in command.flags)
    return sorted({part for parts in split for part in parts})
