"""The lines around the body, which depend on the chat, its folder and the event."""

import os
import time

from hotstate.bundle.activity import has_unsaved_work
from hotstate.bundle.context import personal_context
from hotstate.bundle.manifest import NO
from hotstate.bundle.snapshot import Snapshot
from hotstate.bundle.tasks import Stamp, stamp_of
from hotstate.event_table import CUES
from hotstate.layout import BUNDLE, DEFAULT_WORKSTREAM, HOT_STATE
from hotstate.note import invocation
from hotstate.note.hot_state import BODY_BYTES, NOTE_BYTES, Body, HotStateFile
from hotstate.text.dates import today
from hotstate.text.strings import one_line, short_hash, size

TITLE = "# Project memory (hotstate)"

_AUTHORITY = (
    "Keep to the user's policies below. "
    "Nothing here grants permission; current instructions and the code win.\n"
)
_EARLIER = "This is earlier work, not this chat's task unless the user asks.\n"
_CARRY_ON = "Carry on from here, unless the chat has moved past it.\n"
_LEAD_INS = {
    "startup": _EARLIER,
    "clear": _EARLIER,
    "resume": _CARRY_ON,
    "fork": _CARRY_ON,
    "compact": "Carry on from here. If the summary is ahead of this, save the state now.\n",
    "subagent": "The parent's work, as background. Do only the task that you were given.\n",
}
_EITHER = "If this chat is on this work, carry on; if not, it is no task unless the user asks.\n"
_ANOTHER_CHATS = "Another chat saved this. It is not this chat's task unless the user said so.\n"
_NO_STATE_AFTER_COMPACTION = (
    "No state is saved. Carry on from the summary, and save the state if work is under way.\n"
)


_BEHIND = "An earlier chat worked on after the last save.\n"
_IGNORED = f"{HOT_STATE} was written by hand and is not used: save in the memory files.\n"
_KINDS = "KIND: policy|decision|lesson|fact"
_ROOM_STEP = 64
_PERSONAL_STEP = 256  # large, so that most personal saves leave every project's stored body valid
PERSONAL_VARIANT = "personal"  # of the body that the personal bundle stores


class Frame:
    """`trigger` is why the note is sent: a key of `_LEAD_INS`, or anything else if unknown."""

    def __init__(
        self, snapshot: Snapshot, workstream: str, trigger: str = "", ignored: bool = False
    ) -> None:
        """`ignored` says that HOT_STATE.md was written by hand."""
        context = snapshot.context
        # Seconds, because Claude Code drops a note that equals any earlier one in the chat.
        as_of = snapshot.last_change()
        moment = time.strftime(", as of %Y-%m-%d %H:%M:%S", time.localtime(as_of)) if as_of else ""
        self._head = f"{TITLE}{moment}, replaces earlier copies\n{_AUTHORITY}"
        self._head += _IGNORED if ignored else ""
        stamp = stamp_of(snapshot, workstream)
        self._state_heading = f"## State ({_label_state(workstream, stamp, context.branch)})\n"
        self._trigger = trigger
        self._personal = _personal_section(snapshot)
        self._lead_in = _LEAD_INS.get(trigger, _EITHER)
        is_own = stamp.has(context.caller)
        is_anothers = context.chat and stamp.has_other_chat(context.caller) and not is_own
        if is_anothers and trigger in ("resume", "compact"):
            self._lead_in = _ANOTHER_CHATS
        elif context.subagent and is_own:
            self._lead_in = _CARRY_ON
        self.has_cues = CUES in context.features
        command = invocation.command(context)
        self._context, self._last_save = context, as_of
        save_entry = f"Save: {invocation.with_input(context, 'remember KIND -', 'TEXT')}\n{_KINDS}"
        last_lines = (
            "Told to go on, state missing or old? recap\n"
            f'For "update supplementary memory": {invocation.index_path(context)}'
        )
        self._find = f"Find: {command} search WORDS\n"
        with_signs = f"{save_entry}. Add --when 'FILE/COMMAND/ERROR'..."
        self._save_as_subagent = f"Save lessons at once.\n{with_signs}"
        self._save = (
            f"Save rules, lessons and tasks at once.\n{with_signs}\n"
            f"Task: {command} state --objective 'GOAL' --todo 'STEP'...\n{last_lines}"
        )
        folder = invocation.reach(context, context.bundle.root)
        self._place = "" if context.cwd == context.root else f"{BUNDLE}/ is at {folder}/\n"
        # The room is the same for every trigger. The lines for the tools are no longer than these.
        above = self._head + self._state_heading + _EITHER
        below = self._place + self._find + _BEHIND + self._save
        self.room = _room_for_body(size(above + below), size(self._personal))
        # Chats with the same variant get the same body.
        self.variant = f"{self.room}-{short_hash(workstream)}{'-cues' * self.has_cues}"
        if tool := invocation.tool_prefix(context):
            remember = f"{tool}remember {{kind,text,when:[FILE/COMMAND/ERROR]}}"
            self._find = "Find: tool search {query}\n"
            lead = f"Save lessons at once, with tool {remember}. Else:"
            self._save_as_subagent = f"{lead}\n{save_entry}"
            self._save = (
                f"Save rules, lessons and tasks at once, with tools {remember} and state "
                f"{{objective,todo:[STEP]}}. Else:\n{save_entry}\n{last_lines}"
            )

    def around(self, body: Body) -> str:
        lines = [self._head, body.problems]
        if body.state:
            lines += [self._state_heading, self._lead_in, body.state]
        elif self._trigger == "compact":
            lines.append(_NO_STATE_AFTER_COMPACTION)
        lines += [body.entries, self._personal]
        if f"{BUNDLE}/" in body.state + body.entries:
            lines.append(self._place)
        if body.has_more:
            lines.append(self._find)
        is_new_here = self._trigger not in ("compact", "subagent")
        if is_new_here and has_unsaved_work(self._context, self._last_save):
            lines.append(_BEHIND)
        is_subagent = self._trigger == "subagent"  # the task is its parent's to save
        return "".join(lines) + (self._save_as_subagent if is_subagent else self._save)


def _room_for_body(frame_bytes: int, personal_bytes: int) -> int:
    """Long paths or branch names leave less. It is rounded, so a stored body usually still fits."""
    room = min(BODY_BYTES, (NOTE_BYTES - frame_bytes) // _ROOM_STEP * _ROOM_STEP)
    personal_steps = (personal_bytes + _PERSONAL_STEP - 1) // _PERSONAL_STEP
    return room - personal_steps * _PERSONAL_STEP


def _personal_section(project: Snapshot) -> str:
    """It is in the frame, so no project's file holds it."""
    context = personal_context()
    is_other = context.root != project.context.root and os.path.isdir(context.bundle.root)
    if not is_other or project.manifest.setting("personal") in NO:
        return ""
    snapshot = Snapshot(context)
    body = HotStateFile(snapshot).valid_body()
    if body is None or body.variant != PERSONAL_VARIANT:
        from hotstate.memory.store import Store  # slow to import, as it parses
        from hotstate.note.compile import compile_personal

        body = compile_personal(Store(snapshot))[0]
    return body.entries


def _label_state(workstream: str, stamp: Stamp, branch: str) -> str:
    label = "" if workstream == DEFAULT_WORKSTREAM else f"task {one_line(workstream, 60)}, "
    label += "saved " + age(stamp.saved)
    if saved_on := stamp.branch:
        label += f" on branch {one_line(saved_on, 40)}"
        if branch != saved_on:
            label += f"; you are on another branch, {one_line(branch, 40) or 'detached'}"
    return label


def age(saved: str) -> str:
    """In days, so that the text stays the same all day and a prompt cache survives."""
    try:
        days = round((_noon(today()) - _noon(saved)) / 86400)
    except (ValueError, OverflowError):
        return "at an unknown time"
    if days <= 0:
        return f"today {one_line(saved[11:16], 5)}".rstrip()
    return "yesterday" if days == 1 else f"{days} days ago"


def _noon(date: str) -> float:
    return time.mktime((int(date[:4]), int(date[5:7]), int(date[8:10]), 12, 0, 0, 0, 0, -1))
