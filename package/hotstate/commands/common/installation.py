"""What `init`, `uninstall` and `doctor` need to know of an installation."""

import os
import re

from hotstate.bundle.context import PROGRAM, Place, ancestors
from hotstate.clients import HOSTS, Host
from hotstate.commands.common.transaction import DENIED
from hotstate.errors import Refusal
from hotstate.fs.text_file import decode
from hotstate.install.launch import TAG
from hotstate.install.plan import Plan

# Files that a teammate may have committed come first, and Claude Code's personal one last.
_TAGGED_FILES = (
    HOSTS["codex"].CONFIG,
    HOSTS["opencode"].CONFIG,
    ".mcp.json",
    ".codex/config.toml",
    "opencode.json",
    "opencode.jsonc",
    HOSTS["claude"].CONFIG,
)


def skill_of(host: Host) -> str:
    return f"{host.SKILLS}/supplementary-memory/SKILL.md"


def program_of(root: str, host: Host) -> str:
    return os.path.join(root, host.FOLDER, *PROGRAM.split("/"))


def main_folder(place: Place) -> str:
    """Where the programs and Codex's hooks are: for a linked worktree, in the main checkout."""
    return place.checkout.in_main(place.workspace) if place.checkout else place.workspace


def installed_hosts(plan: Plan) -> list[str]:
    return [
        name
        for name, host in HOSTS.items()
        if os.path.isdir(program_of(plan.root, host)) or re.search(TAG, _text(plan, host.CONFIG))
    ]


def stored_tag(plan: Plan) -> str:
    """The project's tag; "" if it has none, or has that of a project that it was copied into."""
    found = next(
        (tag[0] for name in _TAGGED_FILES if (tag := re.search(TAG, _text(plan, name)))), ""
    )
    outer = (Plan(folder) for folder in ancestors(plan.root)[1:])
    is_taken = any(found in _text(above, host.CONFIG) for above in outer for host in HOSTS.values())
    return "" if is_taken else found


def stored_windows_python(plan: Plan) -> str:
    text = _text(plan, HOSTS["codex"].CONFIG)
    found = re.search(r'"(py -3|python3?) -I -S -B -c ', text)
    return found[1] if found else ""


def apply(plan: Plan) -> None:
    try:
        plan.apply()
    except OSError as error:
        way_out = "Free some disk space or mend that path, then try again."
        if error.errno in DENIED:
            way_out = (
                "Inside Codex's sandbox .codex/ and .agents/ are read-only: ask the user to "
                "approve running this one command outside the sandbox (escalated permissions), "
                "or to run it in their own terminal."
            )
        cause = f"Can't write {error.filename} ({error.strerror})"
        raise Refusal(f"{cause}. Nothing was changed. {way_out}") from error


def _text(plan: Plan, name: str) -> str:
    try:
        return decode(plan.read(name) or b"").text
    except Refusal:  # only the client that owns the file needs to read it
        return ""
