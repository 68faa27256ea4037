"""The bundle's format version and settings."""

import os
import re

from hotstate.errors import UserError
from hotstate.fs.files import Folder
from hotstate.fs.text_file import TextFile
from hotstate.layout import BUNDLE, MANIFEST

FORMAT = 1
OFF_VARIABLE = "HOTSTATE_OFF"
ON_REQUEST = "on-request"  # as the value of `share`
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


def setting(manifest: str, key: str) -> str:
    """The value of a key, in lowercase and without quotes. "" if it is not there."""
    for line in manifest.lower().split("\n"):
        name, _, value = line.partition("#")[0].partition("=")
        if name.strip().strip("\"'") == key:
            return value.strip().strip("\"'")
    return ""


def with_setting(manifest: str, key: str, value: str) -> str:
    """The line goes first, where it can't become part of a table."""
    others = (line for line in manifest.splitlines(keepends=True) if not setting(line, key))
    return f'{key} = "{value}"\n{"".join(others)}'


def reason_for_off(bundle: Folder) -> str:
    """What has switched the hooks off, or ""."""
    if is_off_for_this_run():
        return f"{OFF_VARIABLE} is set"
    is_off = setting(TextFile(bundle.read_if_possible(MANIFEST)).text, "enabled") == "false"
    return f"{BUNDLE}/{MANIFEST} has enabled = false" if is_off else ""


def is_off_for_this_run() -> bool:
    return os.environ.get(OFF_VARIABLE, "") not in ("", "0", "false")
