"""The files that entries depend on, stored as `watch="src/a.py@1f2e3d4c|b.toml@5a6b7c8d"`."""

import os

from hotstate.bundle.context import Context
from hotstate.errors import UserError
from hotstate.fields import parse_fields
from hotstate.fs.files import Folder, UnreadableFile, is_within
from hotstate.fs.text_file import digest_of
from hotstate.layout import BUNDLE

MAX_WATCHED_BYTES = 8 * 1024 * 1024
MAX_WATCHED_PATHS = 16
GONE = "gone"


def digest(workspace: Folder, name: str) -> str:
    try:
        data = workspace.read(name, MAX_WATCHED_BYTES)
    except UnreadableFile:
        return GONE
    return GONE if data is None else digest_of(data)[:12]


def parse_watched(field: str) -> dict[str, str]:
    """Each path with its digest as last confirmed; a path typed by hand may have none."""
    paths = {}
    for item in filter(None, field.split("|")[:MAX_WATCHED_PATHS]):
        name, _, known = item.rpartition("@")
        if name and len(known) == 12 and known.isalnum():
            paths[name] = known
        else:
            paths[item] = ""
    return paths


def mentioned_in(text: str) -> set[str]:
    """Every path that a memory file watches, found without parsing its entries."""
    paths: set[str] = set()
    position = text.find("watch=")
    while position >= 0:
        end = text.find("-->", position)
        if end < 0:
            break
        inside = text[max(position, text.rfind("<!--", position, end)) : end]
        unwrapped = " ".join(map(str.strip, inside.split("\n")))
        paths.update(parse_watched(parse_fields(unwrapped).get("watch", "")))
        position = text.find("watch=", end)
    return paths


def watch_field(context: Context, names: list[str]) -> str:
    """Build the `watch` field from the files as they are now."""
    workspace = Folder(context.workspace)
    digests = {name: digest(workspace, name) for name in names}
    if missing := [name for name, value in digests.items() if value == GONE]:
        raise UserError(
            f"Can't watch {missing[0]}: it is not a regular file of at most "
            f"{MAX_WATCHED_BYTES >> 20} MB. Give --watch a file that exists, or '' for none."
        )
    if len(digests) > MAX_WATCHED_PATHS:
        raise UserError(f"An entry can watch at most {MAX_WATCHED_PATHS} files. Split the entry.")
    return "|".join(f"{name}@{value}" for name, value in digests.items())


def project_name(context: Context, given: str) -> str:
    """Convert a path, relative to the current folder or else the project, to its stored form."""
    given = given.replace("\\", "/")
    if "|" in given or not given.isprintable():
        raise UserError("A watched path can't hold '|' or a control character. Rename the file.")
    base = context.cwd if os.path.lexists(os.path.join(context.cwd, given)) else context.workspace
    path = os.path.realpath(os.path.join(base, given))
    if not is_within(path, context.workspace) or is_within(path, context.bundle.root):
        raise UserError(f"Can't watch {given}: choose a file inside the project, outside {BUNDLE}.")
    return os.path.relpath(path, context.workspace).replace(os.sep, "/")
