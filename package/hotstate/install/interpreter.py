"""Choosing Python by running it: a name on PATH may be old, a shim or a Store stub."""

import os
import subprocess
import sys

from hotstate.errors import UserError
from hotstate.fs.files import is_within, program_outside

WINDOWS_NAMES = ("py -3", "python", "python3")
_POSIX_NAMES = ("python3", *(f"python3.{minor}" for minor in range(17, 10, -1)), "python")
_PROBE = "import hashlib, json, sys; print(sys.version_info >= (3, 11))"


def probe_python(command: list[str]) -> bool | None:
    """True for 3.11 or later, False for an older Python, None for one that does not run."""
    try:
        probe = [*command, "-I", "-S", "-B", "-c", _PROBE]
        result = subprocess.run(probe, input=b"", capture_output=True, timeout=30, check=False)
    except (OSError, ValueError, subprocess.TimeoutExpired):
        return None
    return {b"True": True, b"False": False}.get(result.stdout.strip())


def on_path(project: str) -> list[str]:
    return list(filter(None, (program_outside(project, name) for name in _POSIX_NAMES)))


def choose(project: str) -> str:
    """Never a venv, which may be deleted, nor one in the project, which an agent can write."""
    base = sys.executable
    if sys.prefix != sys.base_prefix:  # a venv: try the Python that it was made from
        name = "python.exe" if os.name == "nt" else f"bin/python3.{sys.version_info.minor}"
        base = os.path.join(sys.base_prefix, name)
    for found in (base, *on_path(project)):
        real, above = os.path.realpath(found), os.path.dirname(os.path.dirname(found))
        is_in_venv = os.path.exists(os.path.join(above, "pyvenv.cfg"))
        # A package manager keeps its link when an upgrade removes the versioned folder.
        path = real if is_in_venv or is_within(os.path.realpath(above), project) else found
        if not is_within(real, project) and not is_within(path, project) and probe_python([path]):
            return path
    raise UserError("No Python 3.11 or later is outside the project. Install one, then run init.")


def windows_name(stored: str) -> str:
    """The name that starts the Windows hook. A stored one that works stays, and so does trust."""
    if os.name != "nt":
        return stored or "python"
    names = filter(None, dict.fromkeys((stored, *WINDOWS_NAMES)))
    verdicts = {name: probe_python(name.split()) for name in names}
    if verdicts.get(stored) is not None:
        return stored
    for wanted in (True, False):  # an old Python can still hand over to the recorded one
        for name, verdict in verdicts.items():
            if verdict is wanted:
                return name
    raise UserError("None of py, python and python3 runs. Put Python on PATH, then run init again.")
