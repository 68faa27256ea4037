"""Which task a chat has.

A task is one file in `state/`, and its name is the file's. Its stamp lists the chats and the places
(branches and checkouts) that point to it.
"""

import time
import unicodedata
from collections.abc import Iterable

from hotstate.bundle.activity import read_chat_record
from hotstate.bundle.context import Context
from hotstate.bundle.snapshot import Snapshot
from hotstate.errors import UsageError
from hotstate.fields import parse_fields
from hotstate.layout import DEFAULT_WORKSTREAM, state_file
from hotstate.text.strings import clip, short_hash

NO_TASK = ""  # no file has this name
SHOWN_TASK = "task"  # in a chat's record: the task that its first note showed
STAMP = "<!-- saved="
_LONGEST_NAME = 60
_LONGEST_OWN_NAME = 32
_POINTERS_KEPT = 200
BLANK_TASK = [
    "# Current state",
    *("", "## Objective", "", "## Current work", "", "## Next action", "", "## Unresolved"),
]
_MOST_LINES = 100  # an editor may have wrapped it


class Stamp:
    """Chats and places are named by hashes."""

    def __init__(self, lines: list[str]) -> None:
        text = " ".join(lines[at] for at in stamp_lines(lines))
        fields = parse_fields(text[4:].rpartition("-->")[0])
        self.saved, self.id = fields.get("saved", ""), fields.get("task", "")
        self.branch, self.by = fields.get("branch", ""), fields.get("by", "")
        self.chats = fields.get("chats", "").split()
        self.places = fields.get("used", "").split()
        self.is_parked = "parked" in fields  # it was set aside for another task
        self.is_by_hand = fields.get("sum") != content_hash(lines)  # written so, or edited since
        if self.is_by_hand:
            self.saved, self.branch, self.by, self.is_parked = "", "", "", False

    def has(self, key: str) -> bool:
        return key in self.chats or key in self.places

    def has_other_chat(self, caller: str) -> bool:
        return any(chat != caller for chat in (*self.chats, self.by) if chat)

    def fields(self) -> dict[str, str]:
        return {
            "saved": self.saved,
            "task": self.id,
            "branch": self.branch,
            "by": self.by,
            "chats": " ".join(self.chats[-_POINTERS_KEPT:]),
            "used": " ".join(self.places[-_POINTERS_KEPT:]),
            "parked": "1" if self.is_parked else "",
        }


def branch_key(branch: str) -> str:
    return short_hash(f"branch {branch}") if branch else ""


def worktree_key(context: Context) -> str:
    """It outlasts a rename of the branch. Its path is used, because git reuses names."""
    return short_hash(f"worktree {context.workspace}") if context.is_in_worktree else "main"


def places_of(context: Context) -> list[str]:
    return [key for key in (branch_key(context.branch), worktree_key(context)) if key]


def time_of_save(seconds: float) -> str:
    """Precise enough to tell which of two tasks was saved last."""
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.localtime(seconds)) + f"{seconds % 1:.9f}"[1:8]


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
    stamp.saved = stamp.saved or time_of_save(snapshot.context.bundle.modified(name))
    return stamp


def tasks_with(snapshot: Snapshot, key: str) -> dict[str, Stamp]:
    """The tasks that this chat or place points to."""
    needle, files = key.encode(), snapshot.files
    names = (name for name in snapshot.workstreams() if key and needle in files[state_file(name)])
    stamps = ((name, stamp_of(snapshot, name)) for name in names)
    return {name: stamp for name, stamp in stamps if stamp.has(key)}


def choose_workstream(snapshot: Snapshot, asked: str | None = None) -> str:
    """The task that is asked for, else the chat's own, else the one that its note showed."""
    if asked is not None:
        if not _is_valid_name(asked):
            raise UsageError("A task's name is letters, digits and - _ . /, as in fix/login.")
        return _existing(snapshot, asked) or file_name(asked)
    context = snapshot.context
    for chat in dict.fromkeys((context.caller, context.chat_key)):  # a subagent, then its parent
        if own := tasks_with(snapshot, chat):
            on_branch = {n: s for n, s in own.items() if s.has(branch_key(context.branch))}
            return _latest(on_branch or own)
    shown = read_chat_record(context).get(SHOWN_TASK, [])
    if shown[:1] != shown_mark(snapshot, NO_TASK)[:1]:  # nothing is known, or not for this branch
        return _task_of_place(snapshot) or free_name(snapshot)
    names = (name for name in snapshot.workstreams() if shown[1:2] == [short_hash(name)])
    return next((n for n in names if shown == shown_mark(snapshot, n)), free_name(snapshot))


def shown_mark(snapshot: Snapshot, name: str) -> list[str]:
    """The branch and the task. A later task may get the same name, but not the same id."""
    mark = [short_hash(snapshot.context.branch)]
    if _is_blank(snapshot, name):
        return mark
    return [*mark, short_hash(name), short_hash(stamp_of(snapshot, name).id)]


def free_name(snapshot: Snapshot) -> str:
    """The usual name for a new task here, or NO_TASK if another task has it."""
    context = snapshot.context
    name = file_name(context.branch) if context.is_in_worktree else DEFAULT_WORKSTREAM
    name = _existing(snapshot, name) or name
    return name if _is_blank(snapshot, name) and not context.subagent else NO_TASK


def _task_of_place(snapshot: Snapshot) -> str:
    """The latest task of this branch, else of this checkout."""
    context = snapshot.context
    of_branch = tasks_with(snapshot, branch_key(context.branch))
    if named := _existing(snapshot, context.branch):
        stamp = stamp_of(snapshot, named)
        of_branch |= {} if stamp.is_parked else {named: stamp}
    of_checkout = tasks_with(snapshot, worktree_key(context))
    default = stamp_of(snapshot, DEFAULT_WORKSTREAM)
    if not context.is_in_worktree and not default.is_parked:
        is_for_any_branch = default.is_by_hand and not default.places and context.branch
        (of_branch if is_for_any_branch else of_checkout)[DEFAULT_WORKSTREAM] = default
    for found in (of_branch, of_checkout):
        if filled := {n: stamp for n, stamp in found.items() if not _is_blank(snapshot, n)}:
            return _latest(filled)
    return NO_TASK


def _latest(stamps: dict[str, Stamp]) -> str:
    return max(stamps, key=lambda name: (not stamps[name].is_parked, stamps[name].saved))


def _is_blank(snapshot: Snapshot, name: str) -> bool:
    """Whether it has nothing but the template's headings and a stamp."""
    lines = snapshot.text_file(state_file(name)).text.split("\n")
    stamp = stamp_lines(lines)
    return all(line.strip() in BLANK_TASK for at, line in enumerate(lines) if at not in stamp)


def new_task_name(taken: Iterable[str], objective: str) -> str:
    """A name that no task has, from the first words of the objective."""
    words = "".join(c if _is_letter(c) else " " for c in objective[:1000]).split()
    start = clip(" ".join(words), _LONGEST_OWN_NAME, "") or "task"
    names = {DEFAULT_WORKSTREAM, *map(file_name, taken)}
    name, number = file_name(start), 1
    while name in names:
        number += 1
        name = file_name(f"{start} {number}")
    return name


def _is_valid_name(name: str) -> bool:
    starts_well = name[:1].isalnum() or name.startswith("_")
    return starts_well and ".." not in name and all(_is_letter(c) or c in "_ ./+@#-" for c in name)


def _existing(snapshot: Snapshot, name: str) -> str:
    wanted = file_name(name)
    return next((found for found in snapshot.workstreams() if file_name(found) == wanted), "")


def _is_letter(character: str) -> bool:
    """A combining mark counts too, as the vowel signs of Hindi do."""
    return character.isalnum() or unicodedata.category(character).startswith("M")


def file_name(name: str) -> str:
    """A name that means one file on every system."""
    name = unicodedata.normalize("NFC", name)
    name = "".join(c if _is_letter(c) or c in "._+#@" else "-" for c in name.lower()).strip(".")
    if name.partition(".")[0].rstrip("0123456789") in ("con", "prn", "aux", "nul", "com", "lpt"):
        name = "_" + name
    return name if len(name) <= _LONGEST_NAME else f"{name[:40]}-{short_hash(name)}"
