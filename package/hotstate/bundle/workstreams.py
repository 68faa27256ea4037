"""Which state belongs to a chat. Ties live in the state files, so `runtime/` holds none."""

import os
import re
import time

from hotstate.bundle.layout import DEFAULT_WORKSTREAM, state_file
from hotstate.bundle.sources import Sources
from hotstate.errors import WrongUsage
from hotstate.fs.text_file import decode
from hotstate.markdown.comment import parse_fields
from hotstate.text.strings import short_hash, unix_lines

STAMP = "<!-- saved="
TIME_FORMAT = "%Y-%m-%dT%H:%M"
_LONGEST_NAME = 60


def read_stamp(lines: list[str]) -> dict[str, str]:
    """The fields of a state's stamp. `saved`, `branch` and `by` are dropped after a hand edit."""
    line = next((line for line in lines if line.startswith(STAMP)), "")
    fields = parse_fields(line[4:].rpartition("-->")[0]) if line else {}
    return (
        fields if fields.get("sum") == content_hash(lines) else {"chats": fields.get("chats", "")}
    )


def content_hash(lines: list[str]) -> str:
    return short_hash("\n".join(line for line in lines if not line.startswith(STAMP)).strip())


def stamp_of(sources: Sources, workstream: str) -> dict[str, str]:
    name = state_file(workstream)
    stamp = read_stamp(unix_lines(decode(sources.files.get(name, b"")).text).split("\n"))
    if not stamp.get("saved"):
        modified = sources.place.bundle.modified(name)
        stamp["saved"] = time.strftime(TIME_FORMAT, time.localtime(modified))
    return stamp


def tied_to(sources: Sources) -> list[str]:
    """The workstreams that name this chat: one, or none."""
    chat = short_hash(sources.place.chat)
    return [
        workstream
        for workstream in (sources.workstreams() if sources.place.chat else ())
        if chat in decode(sources.files[state_file(workstream)]).text
        and chat in stamp_of(sources, workstream).get("chats", "")
    ]


def choose_workstream(sources: Sources, asked: str | None = None) -> str:
    """The one asked for, else the chat's own, else the branch's, else the default."""
    place = sources.place
    if asked is not None:
        if not re.fullmatch(r"\w[\w ./+@#-]*", asked) or ".." in asked:
            raise WrongUsage("A workstream's name is letters, digits and - _ . /, as in fix/login.")
        return _existing(sources, asked) or _file_name(asked)
    if tied := tied_to(sources):
        return tied[0]
    if place.workspace != place.root and place.checkout:
        own = place.branch or os.path.basename(place.checkout.top)
        return _existing(sources, own) or _file_name(own)
    return _existing(sources, place.branch) or DEFAULT_WORKSTREAM


def _existing(sources: Sources, name: str) -> str:
    wanted = _file_name(name)
    return next((found for found in sources.workstreams() if _file_name(found) == wanted), "")


def _file_name(name: str) -> str:
    """A name that means one file on every system."""
    name = "".join(c if c.isalnum() or c in "._" else "-" for c in name.lower()).strip(".")
    if name.partition(".")[0].rstrip("0123456789") in ("con", "prn", "aux", "nul", "com", "lpt"):
        name = "_" + name
    return name if len(name) <= _LONGEST_NAME else f"{name[:40]}-{short_hash(name)}"
