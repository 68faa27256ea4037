"""The files that `init` copies: the bundle's, the skill, and a client's own copy of the program.

That copy is in a folder which the client's sandboxed agent can't write.
"""

import hashlib
import os
import re
import subprocess

import hotstate
from hotstate.client_table import PROGRAM, Client
from hotstate.errors import UserError
from hotstate.event_table import FEATURES_FILE
from hotstate.fs.files import Folder, TextFile, normalize_line_ends
from hotstate.install.launch import InstallOptions
from hotstate.install.plan import Plan
from hotstate.install.settings import WERE_EMPTY
from hotstate.layout import BUNDLE, IGNORE_ALL, IN_PRIVATE_FOLDER, INDEX
from hotstate.note.invocation import WINDOWS_LAUNCHER
from hotstate.text.strings import short_hash

PYTHON = "python"  # the interpreter that init tested
SUMS = "SHA256SUMS.txt"
# Prettier does not read nested .gitignore files. This makes it skip every file below it.
FORMATTER_GUARD = {".prettierrc": b'{ "requirePragma": true }\n'}
_PACKAGE = Folder(os.path.dirname(os.path.realpath(hotstate.__file__)))
_CHECKSUM_LINE = r"<!-- Written by hotstate \(([0-9a-f]{12})\)[^\n]*-->\s*\Z"


def template(name: str) -> bytes:
    """Line ends are normalised, so that a CRLF checkout installs the same bytes."""
    data = _PACKAGE.read(f"template/{name}")
    if data is None:
        raise UserError(f"This copy of hotstate lacks template/{name}. Download it again.")
    return normalize_line_ends(data)


def checksum_list(files: dict[str, bytes]) -> bytes:
    rows = (f"{hashlib.sha256(files[name]).hexdigest()}  {name}\n" for name in sorted(files))
    return "".join(rows).encode()


def install_copy(plan: Plan, client: Client, python: str, options: InstallOptions) -> None:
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
    listed = {row[66:]: row[:64] for row in TextFile(copy.read(SUMS)).text.splitlines()}
    digests = {name: hashlib.sha256(copy.read_if_possible(name)).hexdigest() for name in listed}
    changed = [name for name in listed if digests[name] != listed[name]]
    added = [name for name in copy.walk() if name.endswith(".py") and name not in listed]
    return changed + added if listed else [SUMS]


def _installed(plan: Plan, client: Client) -> list[str]:
    """Regular files only: a link is not ours, and what it leads to must stay."""
    copy = Folder(os.path.join(plan.root, client.program))
    return [name for name in copy.walk() if not os.path.islink(os.path.join(copy.root, name))]


def _is_source(name: str) -> bool:
    is_shipped = name.endswith((".py", ".md", ".toml", ".sh", ".cmd", ".js"))
    return is_shipped and not name.rpartition("/")[2].startswith(".")


def install_bundle(plan: Plan, bundle: Folder, uses_private_folder: bool) -> None:
    files = {".gitignore": IGNORE_ALL, **FORMATTER_GUARD}
    for name in _PACKAGE.walk("template/bundle"):
        files[name.removeprefix("template/bundle/")] = template(name.removeprefix("template/"))
    for name, data in files.items():
        place = IN_PRIVATE_FOLDER.get(name, name) if uses_private_folder else name
        bundle.path(place)  # refuses a link
        if name == INDEX:
            write_unless_edited(plan, f"{BUNDLE}/{place}", data)
        elif plan.read(f"{BUNDLE}/{place}") is None:
            plan.write(f"{BUNDLE}/{place}", data)


def write_unless_edited(plan: Plan, name: str, text: bytes | None) -> None:
    """Write or remove one of our texts. Its last line has a hash that shows if it was edited."""
    old = plan.read_text(name)
    checksum = re.search(_CHECKSUM_LINE, old.text)
    is_untouched = checksum and checksum[1] == short_hash(old.text[: checksum.start()])
    if old.data is not None and not is_untouched:
        plan.notices.append(f"Kept {name}, which was edited. Delete it to get hotstate's own.")
    elif text is None:
        plan.write(name, None)
    elif (digest := short_hash(text.decode())) != (checksum and checksum[1]):
        line = f"<!-- Written by hotstate ({digest}). Once edited, init leaves it alone. -->\n"
        plan.write(name, text + line.encode())
