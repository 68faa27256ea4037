"""The state's part of the note."""

from hotstate.bundle.layout import state_file
from hotstate.bundle.workstreams import parked_tasks
from hotstate.markdown.entry import Entry
from hotstate.memory.state import State, label, reason_to_withhold
from hotstate.memory.store import Store
from hotstate.note.budget import STATE_BYTES
from hotstate.note.quote import quote
from hotstate.text.secrets import mask
from hotstate.text.strings import clip, one_line, size

_DONE_BYTES = 160
_PARKED_NAMED = 3


def render_state(state: State) -> str:
    """Each field gets an equal share; what a short one leaves goes to the longer ones."""
    if not state.is_open():
        return ""
    fields = {
        "Objective": _joined(state.section("objective")),
        "Current work": _joined(state.section("work")),
        "Next": _joined(state.section("next")),
        "Open": _joined(state.todos(done=False), boxes=False),
        "Already done": clip(_joined(state.todos(done=True)[::-1], boxes=False), _DONE_BYTES),
        "Notes": _joined(state.section("notes")),
    }
    lines = {title: f"{title}: {text}" for title, text in fields.items() if text}
    room = STATE_BYTES - len(lines)
    pointer = ""
    if sum(map(size, lines.values())) > room:
        name = one_line(state_file(state.workstream), 90)
        pointer = f"(Cut. All of it, with {len(state.todos(done=False))} open: {name})\n"
        room -= size(pointer)
    for done, title in enumerate(sorted(lines, key=lambda title: size(lines[title]))):
        lines[title] = clip(lines[title], room // (len(lines) - done))
        room -= size(lines[title])
    return "".join(line + "\n" for line in lines.values()) + pointer


def render_other_workstreams(store: Store, workstream: str) -> str:
    parked = parked_tasks(store.snapshot)
    others = [name for name in store.snapshot.workstreams() if name != workstream]
    names = [name for name in others if name not in parked and store.state(name).is_open()]
    lines = ""
    if names:
        listed = one_line(mask(", ".join(names)), 120)
        lines += f"Other open workstreams ({len(names)}), not this chat's: {listed}\n"
    if names := [name for name in parked if name != workstream]:
        listed = one_line(mask(", ".join(names[:_PARKED_NAMED])), 120)
        lines += f"Parked tasks ({len(names)}), for `state --resume NAME` if asked: {listed}\n"
    return lines


def _joined(entries: list[Entry], boxes: bool = True) -> str:
    texts = [
        f"[withheld: {withheld_reason}]"
        if (withheld_reason := reason_to_withhold(entry))
        else label(entry, boxes)[:STATE_BYTES]
        for entry in entries[:STATE_BYTES]
    ]
    return quote("; ".join(texts), "  ")
