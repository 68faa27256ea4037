"""The entries that are most relevant to the saved task."""

from hotstate.markdown.entry import Entry
from hotstate.memory.state import State, reason_to_withhold
from hotstate.search.related import Related

TASK_PLACES = 8  # newer decisions that come along take further places


class TaskPick:
    """`newer` is a later decision that may have reversed `entry`."""

    def __init__(self, entry: Entry, newer: Entry | None) -> None:
        self.entry, self.newer = entry, newer


def picks_for_task(state: State, entries: list[Entry]) -> list[TaskPick]:
    """Best first. Policies and pins need no such place."""
    parts = [*state.section("objective"), *state.section("next"), *state.todos(done=False)]
    parts = parts or state.section("work") or state.section("notes")
    query = " ".join(part.text for part in parts if not reason_to_withhold(part))
    if not query:
        return []
    candidates = [e for e in entries if e.kind != "policy" and not e.pinned]
    decisions = Related([entry for entry in entries if entry.kind == "decision"])
    closest = Related(candidates).closest(query, TASK_PLACES)
    return [TaskPick(entry, decisions.newer_than(entry)) for entry in closest]
