"""Which state file belongs to a chat.

A workstream is the name of a state file. A parked task is a workstream that hotstate made by
itself, when a new task took the place of an unfinished one.
"""

import os
import time
import unicodedata

from hotstate.bundle.checkout import Checkout
from hotstate.bundle.snapshot import Snapshot
from hotstate.errors import UsageError
from hotstate.layout import DEFAULT_WORKSTREAM, state_file
from hotstate.markdown.fields import parse_fields
from hotstate.text.strings import clip, short_hash

_LONGEST_NAME = 60
_LONGEST_PARKED_NAME = 32
STAMP = "<!-- saved="
TIME_FORMAT = "%Y-%m-%dT%H:%M"
_TIES_KEPT = 200
_MOST_LINES = 100  # an editor may have wrapped it


class Stamp:
    """Chats and branches are named by `chat_key` and `branch_key`."""

    def __init__(self, lines: list[str]) -> None:
        text = " ".join(lines[at] for at in stamp_lines(lines))
        fields = parse_fields(text[4:].rpartition("-->")[0])
        self.saved = fields.get("saved", "")
        self.branch, self.by = fields.get("branch", ""), fields.get("by", "")
        self.chats = fields.get("chats", "").split()  # those that asked for it by name
        self.used_by = fields.get("used", "").split()  # the chats and branches that saved this task
        self.add_user(self.by, self.branch)
        order = fields.get("parked", "")
        self.parked = int(order) if order.isdecimal() and len(order) < 9 else 0  # higher is later
        if fields.get("sum") != content_hash(lines):  # it was edited by hand since
            self.saved = self.branch = self.by = ""

    def add_user(self, chat: str, branch: str) -> None:
        keys = [key for key in (chat, branch_key(branch)) if key]
        self.used_by = [key for key in self.used_by if key not in keys] + keys

    def fields(self) -> dict[str, str]:
        return {
            "saved": self.saved,
            "branch": self.branch,
            "by": self.by,
            "chats": " ".join(self.chats[-_TIES_KEPT:]),
            "used": " ".join(self.used_by[-_TIES_KEPT:]),
            "parked": str(self.parked or ""),
        }


def chat_key(chat: str) -> str:
    return short_hash(chat) if chat else ""


def branch_key(branch: str) -> str:
    return short_hash(f"branch {branch}") if branch else ""


def stamp_lines(lines: list[str]) -> range:
    for start, line in enumerate(lines):
        if line.startswith(STAMP):
            ends = (at for at, rest in enumerate(lines[start:][:_MOST_LINES]) if "-->" in rest)
            return range(start, start + next(ends, 0) + 1)
    return range(0)


def content_hash(lines: list[str]) -> str:
    own = stamp_lines(lines)
    return short_hash("\n".join(lines[: own.start] + lines[own.stop :]).strip())


def stamp_of(snapshot: Snapshot, workstream: str) -> Stamp:
    """After a hand edit, the file's time stands in for the time of the save."""
    name = state_file(workstream)
    stamp = Stamp(snapshot.text_file(name).text.split("\n"))
    if not stamp.saved:
        modified = snapshot.context.bundle.modified(name)
        stamp.saved = time.strftime(TIME_FORMAT, time.localtime(modified))
    return stamp


def workstreams_of_chat(snapshot: Snapshot) -> list[str]:
    """The workstreams that this chat asked for by name: one, or none."""
    chat = chat_key(snapshot.context.chat)
    if not chat:
        return []
    return [name for name in _containing(snapshot, chat) if chat in stamp_of(snapshot, name).chats]


def parked_tasks(snapshot: Snapshot) -> dict[str, Stamp]:
    """The one that was parked last comes first."""
    stamps = [(name, stamp_of(snapshot, name)) for name in _containing(snapshot, "parked=")]
    stamps.sort(key=lambda pair: pair[1].parked, reverse=True)
    return {name: stamp for name, stamp in stamps if stamp.parked and name != DEFAULT_WORKSTREAM}


def choose_workstream(snapshot: Snapshot, asked: str | None = None) -> str:
    """The one asked for now or earlier in this chat, else this chat's task, else this branch's."""
    if asked is not None:
        if not _is_valid_name(asked):
            raise UsageError("A workstream's name is letters, digits and - _ . /, as in fix/login.")
        return _existing(snapshot, asked) or _file_name(asked)
    if tied := workstreams_of_chat(snapshot):
        return tied[0]
    home, parked = home_workstream(snapshot), parked_tasks(snapshot)
    if not parked:
        return home
    stamps = {home: stamp_of(snapshot, home), **parked}
    chat, branch = chat_key(snapshot.context.chat), branch_key(snapshot.context.branch)
    of_chat = [name for name, stamp in stamps.items() if chat in stamp.used_by]
    of_branch = [name for name, stamp in stamps.items() if branch in stamp.used_by]
    if of_both := [name for name in of_chat if name in of_branch]:
        return of_both[0]
    if home != DEFAULT_WORKSTREAM:  # it is this branch's or this worktree's own
        return home
    return next(iter(of_chat + of_branch), home)


def home_workstream(snapshot: Snapshot) -> str:
    """Where a new task goes: the worktree's or the branch's own workstream, else the default."""
    context = snapshot.context
    if context.workspace != context.root and context.checkout:
        return own_workstream(snapshot)
    found = _existing(snapshot, context.branch)
    return found if found and not stamp_of(snapshot, found).parked else DEFAULT_WORKSTREAM


def own_workstream(snapshot: Snapshot) -> str:
    """Of a linked worktree."""
    context = snapshot.context
    assert context.checkout
    own = context.branch or _name_of_detached(snapshot, context.checkout)
    return _existing(snapshot, own) or _file_name(own)


def _name_of_detached(snapshot: Snapshot, worktree: Checkout) -> str:
    """Codex gives all its worktrees one folder name, and git reuses the name of a removed one."""
    folder = os.path.basename(worktree.top)
    if folder == worktree.worktree and _existing(snapshot, folder):  # as release 1.0 named it
        return folder
    return f"{folder[:40]}-{short_hash(worktree.top)[:4]}"


def name_for_parked(snapshot: Snapshot, objective: str) -> str:
    """A name that no workstream has, from the first words of the objective."""
    words = "".join(c if _is_letter(c) else " " for c in objective[:1000]).split()
    start = clip(" ".join(words), _LONGEST_PARKED_NAME, "") or "task"
    taken = {DEFAULT_WORKSTREAM, *map(_file_name, snapshot.workstreams())}
    name, number = _file_name(start), 1
    while name in taken:
        number += 1
        name = _file_name(f"{start} {number}")
    return name


def _containing(snapshot: Snapshot, text: str) -> list[str]:
    """A quick filter, so that few stamps are parsed."""
    names = snapshot.workstreams()
    return [name for name in names if text in snapshot.text_file(state_file(name)).text]


def _is_valid_name(name: str) -> bool:
    starts_well = name[:1].isalnum() or name.startswith("_")
    return starts_well and ".." not in name and all(_is_letter(c) or c in "_ ./+@#-" for c in name)


def _existing(snapshot: Snapshot, name: str) -> str:
    by_file_name = {_file_name(found): found for found in reversed(snapshot.workstreams())}
    # Release 1.0 wrote a dash for each of + # @ and each combining mark.
    old_name = "".join(c if c.isalnum() or c in "._" else "-" for c in name)
    return by_file_name.get(_file_name(name)) or by_file_name.get(_file_name(old_name), "")


def _is_letter(character: str) -> bool:
    if character.isascii() or character.isalnum():
        return character.isalnum()
    return unicodedata.category(character).startswith("M")  # as the vowel signs of Hindi


def _file_name(name: str) -> str:
    """A name that means one file on every system."""
    name = unicodedata.normalize("NFC", name)
    name = "".join(c if _is_letter(c) or c in "._+#@" else "-" for c in name.lower()).strip(".")
    if name.partition(".")[0].rstrip("0123456789") in ("con", "prn", "aux", "nul", "com", "lpt"):
        name = "_" + name
    return name if len(name) <= _LONGEST_NAME else f"{name[:40]}-{short_hash(name)}"
