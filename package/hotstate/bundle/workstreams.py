"""Which state file belongs to a chat.

Each state file has a stamp: a comment that says when, on which branch and by which chat it was
saved, and lists the chats that are tied to it. So deleting `runtime/` loses no tie.
"""

import os
import time

from hotstate.bundle.layout import DEFAULT_WORKSTREAM, state_file
from hotstate.bundle.snapshot import Snapshot
from hotstate.errors import UsageError
from hotstate.markdown.fields import parse_fields
from hotstate.text.strings import short_hash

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


def stamp_of(snapshot: Snapshot, workstream: str) -> dict[str, str]:
    name = state_file(workstream)
    stamp = read_stamp(snapshot.text_file(name).text.split("\n"))
    if not stamp.get("saved"):
        modified = snapshot.context.bundle.modified(name)
        stamp["saved"] = time.strftime(TIME_FORMAT, time.localtime(modified))
    return stamp


def workstreams_of_chat(snapshot: Snapshot) -> list[str]:
    """The workstreams that are tied to this chat: one, or none."""
    if not snapshot.context.chat:
        return []
    chat = short_hash(snapshot.context.chat)
    return [
        workstream
        for workstream in snapshot.workstreams()
        if chat in snapshot.text_file(state_file(workstream)).text
        and chat in stamp_of(snapshot, workstream).get("chats", "")
    ]


def choose_workstream(snapshot: Snapshot, asked: str | None = None) -> str:
    """The one asked for, else the chat's own, else the branch's, else the default."""
    context = snapshot.context
    if asked is not None:
        if not _is_valid_name(asked):
            raise UsageError("A workstream's name is letters, digits and - _ . /, as in fix/login.")
        return _existing(snapshot, asked) or _file_name(asked)
    if tied := workstreams_of_chat(snapshot):
        return tied[0]
    if context.workspace != context.root and context.checkout:
        own = context.branch or os.path.basename(context.checkout.top)
        return _existing(snapshot, own) or _file_name(own)
    return _existing(snapshot, context.branch) or DEFAULT_WORKSTREAM


def _is_valid_name(name: str) -> bool:
    starts_well = name[:1].isalnum() or name.startswith("_")
    return starts_well and ".." not in name and all(c.isalnum() or c in "_ ./+@#-" for c in name)


def _existing(snapshot: Snapshot, name: str) -> str:
    wanted = _file_name(name)
    return next((found for found in snapshot.workstreams() if _file_name(found) == wanted), "")


def _file_name(name: str) -> str:
    """A name that means one file on every system."""
    name = "".join(c if c.isalnum() or c in "._" else "-" for c in name.lower()).strip(".")
    if name.partition(".")[0].rstrip("0123456789") in ("con", "prn", "aux", "nul", "com", "lpt"):
        name = "_" + name
    return name if len(name) <= _LONGEST_NAME else f"{name[:40]}-{short_hash(name)}"
