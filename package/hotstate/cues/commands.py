"""Whether a command that runs is the one that an entry names."""

from itertools import pairwise

from hotstate.cues.shell import ShellCommand, commands_in

_TAKE_TARGETS = ("make", "just", "rake", "task", "gradle", "gradlew", "mvn", "mvnw", "nox")
_RUN_SCRIPTS = ("npm", "pnpm", "yarn", "bun")


def is_run_by(wanted_line: str, commands: list[ShellCommand]) -> bool:
    """Whether one of `commands` is `wanted_line`, perhaps with more flags and arguments."""
    wanted = [command for command in commands_in(wanted_line) if not command.is_wrapper][-1:]
    return any(_is_instance(command, one) for one in wanted for command in commands)


def _is_instance(command: ShellCommand, wanted: ShellCommand) -> bool:
    if command.program != wanted.program:
        return False
    if not all(_has_flag(command, flag) for flag in wanted.flags):
        return False
    arguments, wanted_arguments = _arguments(command), _arguments(wanted)
    if not set(wanted_arguments) <= set(arguments):
        return False
    has_subcommand = wanted_arguments and not wanted.words[1].startswith("-")
    if has_subcommand and command.program not in _TAKE_TARGETS:
        return wanted_arguments[0] in possible_subcommands(command)
    return True


def possible_subcommands(command: ShellCommand) -> list[str]:
    """The first argument, and the next if that one may be a flag's value, as in `git -C x push`."""
    found = []
    for previous, word in pairwise(command.words):
        if word.startswith("-") or (word == "run" and command.program in _RUN_SCRIPTS):
            continue
        found.append(_normalized(word))
        if not previous.startswith("-") or "=" in previous:
            break
    return found


def _arguments(command: ShellCommand) -> list[str]:
    words = [_normalized(word) for word in command.arguments]
    if command.program in _RUN_SCRIPTS:  # `npm run build` and `npm build` are the same
        return [word for word in words if word != "run"]
    return words


def _normalized(word: str) -> str:
    return word.lower().replace("\\", "/").removeprefix("./").rstrip("/")


def _has_flag(command: ShellCommand, flag: str) -> bool:
    if len(flag) > 4 or flag.startswith("--"):
        given = [word.lower() for word in command.flags]
        return any(flag.lower() in (word, word.partition("=")[0]) for word in given)
    letters = "".join(word for word in command.flags if len(word) <= 6 and word[:2] != "--")
    return set(flag) <= set(letters)  # -rf is also -fr, and -r -f


def is_dry_run(command: ShellCommand) -> bool:
    flags = {flag.lower() for flag in command.flags}
    if command.program == "make" and "-n" in flags:
        return True
    return not flags.isdisjoint(("--dry-run", "--help", "-whatif"))
