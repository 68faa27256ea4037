"""The user's own small bundle, whose preferences and policies apply in every project."""

import os
import sys

from hotstate.bundle.context import Context

PERSONAL_KINDS = ("policy", "preference")


def personal_root() -> str:
    """The folder that holds it, in the user's data folder."""
    data = os.environ.get("XDG_DATA_HOME", "")
    if not os.path.isabs(data):
        if sys.platform == "win32":
            data = os.environ.get("APPDATA") or os.path.expanduser("~/AppData/Roaming")
        elif sys.platform == "darwin":
            data = os.path.expanduser("~/Library/Application Support")
        else:
            data = os.path.expanduser("~/.local/share")
    return os.path.realpath(os.path.join(data, "hotstate"))


def personal_context() -> Context:
    """It belongs to no chat and to no repository, even if the home folder is one."""
    context = Context(personal_root(), personal_root())
    context.is_personal, context.checkout, context.branch, context.chat = True, None, "", ""
    return context


def opts_out(manifest: str) -> bool:
    """Whether a project's manifest has the line `personal = false`."""
    lines = (line.partition("#")[0] for line in manifest.split("\n"))
    return any("".join(line.split()).lower() == "personal=false" for line in lines)
