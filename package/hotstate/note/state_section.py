"""The state's part of the note."""

from itertools import groupby

from hotstate.bundle.tasks import Stamp, new_task_name
from hotstate.entry import Entry
from hotstate.layout import BUNDLE, DEFAULT_WORKSTREAM, state_file
from hotstate.memory.state import State, count_open, reason_to_withhold, unboxed, without_done_lines
from hotstate.memory.store import Store
from hotstate.memory.tasks import open_tasks
from hotstate.note.entry_text import quote
from hotstate.text.secrets import mask
from hotstate.text.strings import one_line, shared_length, size

_DONE_BYTES = 160
_SHORT_OBJECTIVE = 300  # a longer one gets room only after the open items
_MOST_MISSES = 8
_MOST_ENTRIES = 500
_OTHERS_NAMED = 3

Texts = dict[Entry, str]


def render_state(state: State, room: int) -> str:
    """Each item is whole or left out. Open work gets the room first."""
    if not state.is_open():
        return ""
    still_open = set(state.todos(done=False))
    done_by_hand = state.done_next_action() if Stamp(state.document.lines).is_by_hand else []
    fields = {
        "Objective": _texts(state.section("objective")),
        "Current work": _texts(state.section("work")),
        "Next": _texts([e for e in state.section("next") if e not in done_by_hand]),
        "Open": _texts([e for e in state.section("todo") if e in still_open], boxes=False),
        "Notes": _texts(state.section("notes")),
    }
    everything = {entry for texts in fields.values() for entry in texts}
    if size(text := _lines(fields, everything)) <= room:
        done = {"Already done": _texts(state.todos(done=True)[::-1], boxes=False)}
        room = min(_DONE_BYTES, room - size(text))
        return text + _lines(done, _that_fit(done, [_one_by_one(done["Already done"])], room))
    name = one_line(f"{BUNDLE}/{state_file(state.workstream)}", 110)
    count = count_open([entry.text for entry in still_open])
    boxes = f", with {count} open" if count else ""
    pointer = f"(Not all of it fits. Before you go on, read all of it{boxes}: {name})\n"
    objective, work, next_action, open_items, notes = fields.values()
    short = {entry: text for entry, text in objective.items() if size(text) <= _SHORT_OBJECTIVE}
    first = dict(list(short.items())[:1] + list(next_action.items())[:1])
    in_turn = [_one_by_one(first), _one_by_one(open_items)]
    in_turn += map(_by_section, (next_action, objective, work, notes))
    return _lines(fields, _that_fit(fields, in_turn, room - size(pointer))) + pointer


def _one_by_one(texts: Texts) -> list[set[Entry]]:
    return [{entry} for entry in texts]


def _by_section(texts: Texts) -> list[set[Entry]]:
    """What stands under one heading, or in one numbered list, stays together."""
    return [set(run) for _, run in groupby(texts, lambda e: e.context or bool(e.number) or e)]


def _that_fit(fields: dict[str, Texts], in_turn: list[list[set[Entry]]], room: int) -> set[Entry]:
    kept: set[Entry] = set()
    for parts in in_turn:
        misses = 0
        for part in parts:
            if size(_lines(fields, kept | part)) <= room:
                kept |= part
            elif (misses := misses + 1) == _MOST_MISSES:
                break
    return kept


def _lines(fields: dict[str, Texts], kept: set[Entry]) -> str:
    lines = ""
    for title, texts in fields.items():
        if shown := {entry: text for entry, text in texts.items() if entry in kept}:
            lines += f"{title}: {_joined(shown)}\n"
    return lines


def _texts(entries: list[Entry], boxes: bool = True) -> Texts:
    texts = {}
    for entry in entries[:_MOST_ENTRIES]:
        text = entry.text if boxes else without_done_lines(unboxed(entry.text))
        text = quote(f"{entry.number} {text}".lstrip(), "  ")
        texts[entry] = f"[withheld: {why}]" if (why := reason_to_withhold(entry)) else text
    return texts


def _joined(texts: Texts) -> str:
    """A heading stands once, before its run of entries. "…" stands for those above it."""
    joined = ""
    above: tuple[str, ...] = ()
    for entry, text in texts.items():
        if entry.context == above or reason_to_withhold(entry):
            joined += f"; {text}" if joined else text
            continue
        shared = min(shared_length(entry.context, above), len(entry.context) - 1)
        titles = ("…", *entry.context[shared:]) if shared > 0 else entry.context
        heading = f"{quote(' > '.join(titles), '  ')}: " if titles else ""
        joined += f"{' | ' if joined else ''}{heading}{text}"
        above = entry.context
    return joined


def render_other_workstreams(store: Store, workstream: str) -> str:
    names = [name for name in open_tasks(store) if name != workstream]
    if not names:
        return ""
    labels = [_label_of(store.state(name)) for name in names[:_OTHERS_NAMED]]
    listed = one_line(mask(", ".join(labels)), 140)
    return f"Other tasks ({len(names)}), for `state --resume NAME` if asked: {listed}\n"


def _label_of(state: State) -> str:
    """The default name says nothing, and `--resume` also takes the first words of an objective."""
    is_default = state.workstream == DEFAULT_WORKSTREAM
    return new_task_name([], state.view().subject) if is_default else state.workstream
