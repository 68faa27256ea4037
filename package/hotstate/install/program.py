"""A client's own copy of the program, in a folder that its sandboxed agent can't write."""

import hashlib
import os
import subprocess

import hotstate
from hotstate.bundle.context import PROGRAM
from hotstate.errors import UserError
from hotstate.fs.files import Folder, UnreadableFile
from hotstate.fs.text_file import normalize_line_ends
from hotstate.install.plan import Plan
from hotstate.install.settings import WERE_EMPTY
from hotstate.note.invocation import WINDOWS_LAUNCHER

PYTHON = "python"  # the interpreter that init proved
SUMS = "SHA256SUMS.txt"
IGNORE_ALL = b"*\n"
_PACKAGE = Folder(os.path.dirname(os.path.realpath(hotstate.__file__)))


def template(name: str) -> bytes:
    """Line ends are normalised, so that a CRLF checkout installs the same bytes."""
    data = _PACKAGE.read(f"template/{name}")
    if data is None:
        raise UserError(f"This copy of hotstate lacks template/{name}. Install from a whole one.")
    return normalize_line_ends(data)


def template_names(folder: str) -> list[str]:
    return [name.removeprefix("template/") for name in _PACKAGE.walk(f"template/{folder}")]


def checksum_list(files: dict[str, bytes]) -> bytes:
    rows = (f"{hashlib.sha256(files[name]).hexdigest()}  {name}\n" for name in sorted(files))
    return "".join(rows).encode()


def install(plan: Plan, folder: str, python: str, windows_python: str) -> None:
    running = os.path.dirname(_PACKAGE.root)
    if running.replace(os.sep, "/").endswith(PROGRAM) and altered(running):
        raise UserError("This installed copy was altered. Run install.py from the release instead.")
    sources = [name for name in _PACKAGE.walk() if _is_source(name)]
    files = {
        f"hotstate/{name}": normalize_line_ends(_PACKAGE.read(name) or b"") for name in sources
    }
    files |= {"run": template("run.sh"), "run.py": template("run.py")}
    files |= {SUMS: checksum_list(files), PYTHON: os.fsencode(python) + b"\n"}
    files |= {WINDOWS_LAUNCHER: windows_python.encode() + b"\n"}
    for name, data in {".gitignore": IGNORE_ALL, **files}.items():
        plan.write(f"{folder}/{PROGRAM}/{name}", data)
    for name in _installed(plan, folder):
        if name not in (*files, ".gitignore", WERE_EMPTY) and "__pycache__" not in name:
            plan.write(f"{folder}/{PROGRAM}/{name}", None)


def uninstall(plan: Plan, folder: str) -> None:
    for name in _installed(plan, folder):
        plan.write(f"{folder}/{PROGRAM}/{name}", None)


def compile_bytecode(program: str, python: str) -> None:
    """Hooks write nothing, so they can't. Checked by hash, it survives a copy of the project."""
    command = [python, "-I", "-S", "-m", "compileall", "-q", "--invalidation-mode", "checked-hash"]
    subprocess.run(
        [*command, "-f", os.path.join(program, "hotstate")], capture_output=True, check=False
    )


def altered(program: str) -> list[str]:
    """The files of a copy that are missing, changed or added since it was installed."""
    copy = Folder(program)

    def digest(name: str) -> str:
        try:
            return hashlib.sha256(copy.read(name) or b"").hexdigest()
        except UnreadableFile:
            return ""

    rows = (copy.read(SUMS) or b"").decode(errors="replace").splitlines()
    listed = {row[66:]: row[:64] for row in rows}
    added = [name for name in copy.walk() if name.endswith(".py") and name not in listed]
    return (
        [name for name, known in listed.items() if digest(name) != known] + added
        if rows
        else [SUMS]
    )


def _installed(plan: Plan, folder: str) -> list[str]:
    """Regular files only: a link is not ours, and what it leads to must stay."""
    copy = Folder(os.path.join(plan.root, folder, PROGRAM))
    return [name for name in copy.walk() if not os.path.islink(os.path.join(copy.root, name))]


def _is_source(name: str) -> bool:
    is_shipped = name.endswith((".py", ".md", ".toml", ".sh", ".js"))
    return is_shipped and not name.rpartition("/")[2].startswith(".")
