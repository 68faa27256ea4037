"""Claude Code keeps a memory of its own for each repository, unless the user turns it off."""

import os
import re

from hotstate.bundle.context import Context
from hotstate.client_table import CLAUDE
from hotstate.clients.interface import Finding, warning
from hotstate.clients.values import read_settings
from hotstate.fs.files import Folder
from hotstate.text.strings import counted


def diagnose(context: Context) -> list[Finding]:
    checkout = context.checkout
    top = checkout.in_main(checkout.top) if checkout else context.root
    settings = read_settings(os.path.join(CLAUDE.home(), "settings.json"))
    for name in ("settings.json", "settings.local.json"):
        settings |= read_settings(os.path.join(top, CLAUDE.folder, name))
    is_off = os.environ.get("CLAUDE_CODE_DISABLE_AUTO_MEMORY") == "1"
    if is_off or settings.get("autoMemoryEnabled") is False:
        return []
    usual = os.path.join(CLAUDE.home(), "projects", re.sub("[^A-Za-z0-9]", "-", top), "memory")
    folder = os.path.expanduser(str(settings.get("autoMemoryDirectory") or usual))
    notes = [name for name in Folder(os.path.realpath(folder)).listing("") if name.endswith(".md")]
    if not notes:
        return []
    message = (
        f"Claude Code's own memory also has {counted(len(notes), 'file')} for this project. "
        "Other clients don't see them, and the two memories can disagree."
    )
    fix = (
        f"Run `import` on {folder} to bring them in. To switch that memory off, set "
        f'"autoMemoryEnabled": false in {CLAUDE.hook_file}.'
    )
    return [warning(f"{CLAUDE.name}: own memory", message, fix)]
