"""Questions for git. Nothing here stages or commits."""

import os

from hotstate.fs.files import program_outside
from hotstate.layout import BUNDLE

UNTRACK = f"git rm -r --cached --ignore-unmatch {BUNDLE}"
ALL_FILES = ("--cached", "--others", "--exclude-standard")  # for ls-files: tracked, or not ignored

# A partial clone would otherwise go to the network for the files that it lacks.
_SETTINGS = ("core.fsmonitor=false", "core.quotePath=false", "protocol.allow=never")


def output(folder: str, *arguments: str, stdin: str = "") -> bytes:
    """What git prints; nothing if there is no git or no repository."""
    import subprocess  # slow to import, and a save with nothing to search for never asks git

    if not (program := program_outside(folder, "git")):
        return b""
    command = [program, *(word for setting in _SETTINGS for word in ("-c", setting)), *arguments]
    environment, data = os.environ | {"GIT_NO_LAZY_FETCH": "1"}, stdin.encode()
    try:
        return subprocess.run(
            command, cwd=folder, env=environment, input=data, capture_output=True, timeout=30
        ).stdout
    except (OSError, subprocess.TimeoutExpired):
        return b""


def ask(folder: str, *arguments: str) -> list[str]:
    return output(folder, *arguments).decode(errors="replace").splitlines()


def names(folder: str, command: str, *arguments: str) -> list[str]:
    """For a command that lists files, whose names may hold any character."""
    return output(folder, command, "-z", *arguments).decode(errors="replace").split("\0")[:-1]


def exposed_files(project: str) -> list[str]:
    """The private files that git tracks, or would add."""
    listed = names(project, "ls-files", *ALL_FILES, BUNDLE)
    return [name for name in listed if os.path.lexists(os.path.join(project, name))]
