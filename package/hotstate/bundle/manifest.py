"""The bundle's format version."""

import re

from hotstate.errors import UserError
from hotstate.fs.text_file import TextFile
from hotstate.layout import BUNDLE, MANIFEST

FORMAT = 1
NEWER = "is of a newer format than this program knows (upgrade hotstate)"


def format_of(manifest: bytes) -> int | None:
    """The major version: 0 for Codex-Auxiliary-Memory, None if the manifest names none."""
    pattern = r"""(?m)^[ \t]*["']?version["']?[ \t]*=[ \t]*["']?(\d{1,9})"""
    match = re.search(pattern, TextFile(manifest).text)
    return int(match[1]) if match else None


def error_of(manifest: bytes) -> str:
    found = format_of(manifest)
    if found is None:
        return "names no format version (init repairs it)"
    return NEWER if found > FORMAT else ""


def refuse_newer(manifest: bytes | None) -> None:
    if manifest is not None and error_of(manifest) == NEWER:
        raise UserError(f"{BUNDLE}/{MANIFEST} {NEWER}. Nothing was changed.")
