"""A client's own copy of the program, in a folder that its sandboxed agent can't write."""

import hashlib
import os
import re
import subprocess

import hotstate
from hotstate.client_table import PROGRAM, Client
from hotstate.errors import UserError
from hotstate.event_table import FEATURES_FILE
from hotstate.fs.files import Folder, UnreadableFile, normalize_line_ends
from hotstate.install.launch import InstallOptions
from hotstate.install.plan import Plan
from hotstate.install.settings import WERE_EMPTY
from hotstate.layout import IGNORE_ALL
from hotstate.note.invocation import WINDOWS_LAUNCHER

PYTHON = "python"  # the interpreter that init tested
SUMS = "SHA256SUMS.txt"
# Prettier does not read nested .gitignore files. This makes it skip every file below it.
FORMATTER_GUARD = {".prettierrc": b'{ "requirePragma": true }\n'}
_PACKAGE = Folder(os.path.dirname(os.path.realpath(hotstate.__file__)))


def template(name: str) -> bytes:
    """Line ends are normalised, so that a CRLF checkout installs the same bytes."""
    data = _PACKAGE.read(f"template/{name}")
    if data is None:
        raise UserError(f"This copy of hotstate lacks template/{name}. Download it again.")
    return normalize_line_ends(data)


def template_names(folder: str) -> list[str]:
    return [name.removeprefix("template/") for name in _PACKAGE.walk(f"template/{folder}")]


def checksum_list(files: dict[str, bytes]) -> bytes:
    rows = (f"{hashlib.sha256(files[name]).hexdigest()}  {name}\n" for name in sorted(files))
    return "".join(rows).encode()


def install(plan: Plan, client: Client, python: str, options: InstallOptions) -> None:
    running = os.path.dirname(_PACKAGE.root)
    if running.replace(os.sep, "/").endswith(PROGRAM) and altered(running):
        raise UserError("This installed copy was altered. Run install.py from the release instead.")
    files = {"run": template("run.sh"), "run.py": template("run.py")}
    for name in filter(_is_source, _PACKAGE.walk()):
        files[f"hotstate/{name}"] = normalize_line_ends(_PACKAGE.read(name) or b"")
    files[SUMS] = checksum_list(files)
    recorded = os.fsdecode(plan.read(f"{client.program}/{PYTHON}") or b"").strip()
    if os.path.islink(recorded) and os.path.realpath(recorded) == os.path.realpath(python):
        python = recorded  # another name for the same interpreter
    files[PYTHON] = os.fsencode(python) + b"\n"
    files[WINDOWS_LAUNCHER] = options.windows_python.encode() + b"\n"
    files[FEATURES_FILE] = " ".join(sorted(options.features - {"mcp"})).encode() + b"\n"
    for name, data in {".gitignore": IGNORE_ALL, **FORMATTER_GUARD, **files}.items():
        plan.write(f"{client.program}/{name}", data)
    for name in _installed(plan, client):
        source = re.sub(r"__pycache__/(\w+)\.[^/]+\.pyc$", r"\1.py", name)
        if source not in (*files, *FORMATTER_GUARD, ".gitignore", WERE_EMPTY):
            plan.write(f"{client.program}/{name}", None)


def uninstall(plan: Plan, client: Client) -> None:
    for name in _installed(plan, client):
        plan.write(f"{client.program}/{name}", None)


def compile_bytecode(program: str, python: str) -> None:
    """Compile now, because hooks write no bytecode."""
    command = [python, "-I", "-S", "-B", "-m", "compileall", "-f", "-q"]
    subprocess.run([*command, os.path.join(program, "hotstate")], capture_output=True, check=False)


def is_compiled_for(program: str, python: str) -> bool:
    command = [python, "-I", "-S", "-c", "import sys; print(sys.implementation.cache_tag)"]
    tag = subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip()
    return os.path.exists(os.path.join(program, "hotstate", "__pycache__", f"__init__.{tag}.pyc"))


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
    if not listed:
        return [SUMS]
    changed = [name for name, known in listed.items() if digest(name) != known]
    added = [name for name in copy.walk() if name.endswith(".py") and name not in listed]
    return changed + added


def _installed(plan: Plan, client: Client) -> list[str]:
    """Regular files only: a link is not ours, and what it leads to must stay."""
    copy = Folder(os.path.join(plan.root, client.program))
    return [name for name in copy.walk() if not os.path.islink(os.path.join(copy.root, name))]


def _is_source(name: str) -> bool:
    is_shipped = name.endswith((".py", ".md", ".toml", ".sh", ".cmd", ".js"))
    return is_shipped and not name.rpartition("/")[2].startswith(".")
