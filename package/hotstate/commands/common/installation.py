"""What `init`, `uninstall` and `doctor` need to know of an installation."""

import os
import re

from hotstate.bundle.context import PROGRAM, Context, ancestors
from hotstate.clients import SETUPS, ClientSetup
from hotstate.commands.common.transaction import DENIED
from hotstate.errors import UserError
from hotstate.install.launch import TAG
from hotstate.install.plan import Plan

# Files that a teammate may have committed come first, and Claude Code's personal one last.
_TAGGED_FILES = (
    SETUPS["codex"].CONFIG,
    SETUPS["opencode"].CONFIG,
    ".mcp.json",
    ".codex/config.toml",
    "opencode.json",
    "opencode.jsonc",
    SETUPS["claude"].CONFIG,
)


def skill_of(client: ClientSetup) -> str:
    return f"{client.SKILLS}/supplementary-memory/SKILL.md"


def program_of(root: str, client: ClientSetup) -> str:
    return os.path.join(root, client.FOLDER, *PROGRAM.split("/"))


def main_folder(context: Context) -> str:
    """Where the programs and Codex's hooks are: for a linked worktree, in the main checkout."""
    return context.checkout.in_main(context.workspace) if context.checkout else context.workspace


def installed_clients(plan: Plan) -> list[str]:
    return [
        name
        for name, client in SETUPS.items()
        if os.path.isdir(program_of(plan.root, client))
        or re.search(TAG, _text(plan, client.CONFIG))
    ]


def stored_tag(plan: Plan) -> str:
    """The project's tag; "" if it has none, or has that of a project that it was copied into."""
    found = next(
        (tag[0] for name in _TAGGED_FILES if (tag := re.search(TAG, _text(plan, name)))), ""
    )
    outer = (Plan(folder) for folder in ancestors(plan.root)[1:])
    is_taken = any(
        found in _text(above, client.CONFIG) for above in outer for client in SETUPS.values()
    )
    return "" if is_taken else found


def stored_windows_python(plan: Plan) -> str:
    text = _text(plan, SETUPS["codex"].CONFIG)
    found = re.search(r'"(py -3|python3?) -I -S -B -c ', text)
    return found[1] if found else ""


def apply(plan: Plan) -> None:
    try:
        plan.apply()
    except OSError as error:
        advice = "Free some disk space or mend that path, then try again."
        if error.errno in DENIED:
            advice = (
                "Inside Codex's sandbox .codex/ and .agents/ are read-only: ask the user to "
                "approve running this one command outside the sandbox (escalated permissions), "
                "or to run it in their own terminal."
            )
        cause = f"Can't write {error.filename} ({error.strerror})"
        raise UserError(f"{cause}. Nothing was changed. {advice}") from error


def _text(plan: Plan, name: str) -> str:
    try:
        return plan.read_text(name).raw_text
    except UserError:  # only the client that owns the file needs to read it
        return ""
