"""The state's part of the note."""

from itertools import groupby

from hotstate.bundle.workstreams import parked_tasks
from hotstate.layout import BUNDLE, state_file
from hotstate.markdown.entry import Entry
from hotstate.memory.state import State, reason_to_withhold, unboxed, without_done_lines
from hotstate.memory.store import Store
from hotstate.note.body import STATE_BYTES
from hotstate.note.entry_text import quote
from hotstate.text.secrets import mask
from hotstate.text.strings import clip, one_line, size

_DONE_BYTES = 160
_LEAST_NOTE_BYTES = 120
_SHORTEST_PART = 70
_SEPARATOR = " | "
_PARKED_NAMED = 3


def render_state(state: State) -> str:
    """Open work gets its room first, then other notes. Finished items are the first to be cut."""
    if not state.is_open():
        return ""
    still_open = [entry for entry in state.todos(done=False) if entry in state.section("todo")]
    fields = {
        "Objective": [_joined(state.section("objective"))],
        "Current work": [_joined(state.section("work"))],
        "Next": [_joined(state.section("next"))],
        "Open": _by_heading(still_open, boxes=False),
        "Notes": _by_heading(state.section("notes")),
        "Already done": [clip(_joined(state.todos(done=True)[::-1], boxes=False), _DONE_BYTES)],
    }
    fields = {title: parts for title, parts in fields.items() if any(parts)}
    lines = {title: f"{title}: {_SEPARATOR.join(parts)}\n" for title, parts in fields.items()}
    done = lines.pop("Already done", "")
    if size("".join(lines.values()) + done) <= STATE_BYTES:
        return "".join(lines.values()) + done
    name = one_line(f"{BUNDLE}/{state_file(state.workstream)}", 110)
    pointer = f"(Cut. All of it, with {len(state.todos(done=False))} open: {name})\n"
    notes_room = min(size(lines.get("Notes", "")), _LEAST_NOTE_BYTES)
    urgent = [title for title in lines if title != "Notes"]
    room = STATE_BYTES - size(pointer)
    shares = _shares([size(lines[title]) for title in urgent], room - notes_room)
    limits = dict(zip(urgent, shares, strict=True)) | {"Notes": room - sum(shares)}
    return "".join(_cut_line(title, fields[title], limits[title]) for title in lines) + pointer


def _cut_line(title: str, parts: list[str], limit: int) -> str:
    """Each part keeps its start, so that a long list does not hide the sections after it."""
    parts = parts[: max(1, limit // _SHORTEST_PART)]
    room = limit - size(f"{title}: \n") - size(_SEPARATOR) * (len(parts) - 1)
    limits = _shares(list(map(size, parts)), room)
    return f"{title}: {_SEPARATOR.join(map(clip, parts, limits))}\n"


def _shares(sizes: list[int], room: int) -> list[int]:
    """Equal shares of `room`. What a short text leaves goes to the longer ones."""
    shares = list(sizes)
    for served, at in enumerate(sorted(range(len(sizes)), key=sizes.__getitem__)):
        shares[at] = min(sizes[at], room // (len(sizes) - served))
        room -= shares[at]
    return shares


def _by_heading(entries: list[Entry], boxes: bool = True) -> list[str]:
    """One text for each run of entries under a heading."""
    runs = groupby(entries[:STATE_BYTES], key=lambda entry: entry.heading)
    return [_joined(list(run), boxes) for _, run in runs]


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
    """A heading stands once, before its run of entries."""
    texts = []
    heading = ""
    for entry in entries[:STATE_BYTES]:
        if reason := reason_to_withhold(entry):
            texts.append(f"[withheld: {reason}]")
            continue
        text = entry.text if boxes else without_done_lines(unboxed(entry.text))
        text = f"{entry.number} {text}".lstrip()
        if entry.heading not in ("", heading):
            text = f"{entry.heading}: {text}"
        heading = entry.heading
        texts.append(text[:STATE_BYTES])
    return quote("; ".join(texts), "  ")
