"""What is added to the body at injection: all that depends on the moment."""

import time

from hotstate.bundle.layout import DEFAULT_WORKSTREAM
from hotstate.text.strings import one_line

TITLE = "# Project memory (hotstate)"
STATE_HEADING = "## State\n"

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
_NO_STATE_AFTER_COMPACTION = (
    "No state is saved. Carry on from the summary, and save the state if work is under way.\n"
)


class Frame:
    def __init__(
        self, source: str, as_of: float, command: str, index: str, state_label: str, notice: str
    ) -> None:
        # Seconds, because Claude Code drops a note that equals any earlier one in the chat.
        moment = time.strftime(", as of %Y-%m-%d %H:%M:%S", time.localtime(as_of)) if as_of else ""
        self._head = f"{TITLE}{moment}, replaces earlier copies\n{_AUTHORITY}{notice}"
        self._state = f"## State ({state_label})\n{_LEAD_INS.get(source, _EITHER)}"
        self._no_state = _NO_STATE_AFTER_COMPACTION if source == "compact" else ""
        self._find = f"Find: {command} search WORDS\n"
        self._save = (
            f"Save: {command} remember KIND TEXT\n"
            f'To save more, or on "update supplementary memory" (補助記憶に反映して): see {index}'
        )

    def around(self, body: str) -> str:
        before, found, after = ("\n" + body).partition("\n" + STATE_HEADING)
        body = f"{before}\n{self._state}{after}"[1:] if found else self._no_state + body
        has_more = "\nNot shown: " in "\n" + body
        return self._head + body + (self._find if has_more else "") + self._save

    def largest_overhead(self) -> str:
        return self._head + self._state + self._find + self._save


def label_state(workstream: str, stamp: dict[str, str], branch: str, today: str) -> str:
    label = "" if workstream == DEFAULT_WORKSTREAM else f"workstream {one_line(workstream, 60)}, "
    label += "saved " + age(stamp["saved"], today)
    if saved_on := stamp.get("branch"):
        label += f" on branch {one_line(saved_on, 40)}"
        if branch != saved_on:
            label += f"; you are on another branch, {one_line(branch, 40) or 'detached'}"
    return label


def age(saved: str, today: str) -> str:
    """In days, so that the text stays the same all day and a prompt cache survives."""
    try:
        days = round((_noon(today) - _noon(saved)) / 86400)
    except (ValueError, OverflowError):
        return "at an unknown time"
    if days <= 0:
        return f"today {one_line(saved[11:16], 5)}".rstrip()
    return "yesterday" if days == 1 else f"{days} days ago"


def _noon(date: str) -> float:
    return time.mktime((int(date[:4]), int(date[5:7]), int(date[8:10]), 12, 0, 0, 0, 0, -1))
