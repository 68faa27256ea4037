"""The files that entries depend on, stored as `watch="src/a.py@1f2e3d4c|b.toml@5a6b7c8d"`."""

from hotstate.fields import parse_fields
from hotstate.fs.files import Folder, UnreadableFile, digest_of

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
