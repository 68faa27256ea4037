"""The state's part of the note."""

import re
from bisect import bisect_right

from hotstate.bundle.tasks import Stamp, new_task_name
from hotstate.layout import BUNDLE, DEFAULT_WORKSTREAM, state_file
from hotstate.markdown.entry import Entry
from hotstate.memory.state import State, reason_to_withhold, unboxed, without_done_lines
from hotstate.memory.store import Store
from hotstate.memory.tasks import open_tasks
from hotstate.note.body import NOTE_BYTES
from hotstate.note.entry_text import quote, shared_length
from hotstate.text.secrets import mask
from hotstate.text.strings import clip, one_line, size

_DONE_BYTES = 160
_FIRST_CUT = 200  # one long item must not hide the next five
_SHORTEST = 40
_MOST_ENTRIES = 500
_OTHERS_NAMED = 3
# A pasted handoff has headings of its own. These words only decide what is cut first.
_OPEN = (
    r"\b(?:next|remain|to.?do|pending|open|left|unfinished|incomplete|not |block|in.progress|"
    r"resume|follow.?up|goal|objective)|次|残|未|今後|課題|進行中|目的"
)
_FINISHED = r"\b(?:done|complete|finish|accomplish|history|log\b|changes|resolved)|完了|済|履歴|✅"

Texts = dict[Entry, str]


def render_state(state: State, room: int) -> str:
    """If it must be cut, finished work goes first and open work last."""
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
    whole = {entry: size(text) for texts in fields.values() for entry, text in texts.items()}
    if sum(whole.values()) <= room and size(text := _lines(fields, whole)) <= room:
        done = _texts(state.todos(done=True)[::-1], boxes=False)
        line = f"Already done: {clip(_joined(done), _DONE_BYTES)}\n" if done else ""
        return text + line if size(text + line) <= room else text
    name = one_line(f"{BUNDLE}/{state_file(state.workstream)}", 110)
    boxes = f", with {count} open" if (count := state.open_count()) else ""
    pointer = f"(Cut. All of it{boxes}: {name})\n"
    claims = _claims(fields)

    def cut_to(budget: int) -> str:
        return _lines(fields, _limits(claims, budget)) + pointer

    # Titles and headings take a part of the room, so find the budget for the texts that fits.
    return cut_to(max(0, bisect_right(range(room), room, key=lambda n: size(cut_to(n))) - 1))


def _claims(fields: dict[str, Texts]) -> list[tuple[Entry, int]]:
    """Each entry and a size that it may grow to, in the order in which they get room."""
    objective, work, next_action, still_open, notes = fields.values()
    by_progress: dict[str, Texts] = {_OPEN: {}, "": {}, _FINISHED: {}}
    for entry, text in notes.items():
        by_progress[_progress_of(entry)][entry] = text
    starts = dict(
        item for texts in (objective, next_action, work) for item in list(texts.items())[:1]
    )
    claims = [(entry, min(size(text), _FIRST_CUT)) for entry, text in starts.items()]
    open_work = objective | next_action | still_open | by_progress[_OPEN]
    for texts in (open_work, work, by_progress[""], by_progress[_FINISHED]):
        for most in (_FIRST_CUT, NOTE_BYTES):
            claims += [(entry, min(size(text), most)) for entry, text in texts.items()]
    return claims


def _progress_of(entry: Entry) -> str:
    """The nearest heading that says anything about it."""
    for title in reversed(entry.context):
        for words in (_OPEN, _FINISHED):
            if re.search(words, title.lower()):
                return words
    return ""


def _limits(claims: list[tuple[Entry, int]], budget: int) -> dict[Entry, int]:
    limits: dict[Entry, int] = {}
    for entry, wanted in claims:
        budget += limits.get(entry, 0)
        if budget < min(wanted, _SHORTEST):
            break
        limits[entry] = min(wanted, budget)
        budget -= limits[entry]
    return limits


def _lines(fields: dict[str, Texts], limits: dict[Entry, int]) -> str:
    lines = ""
    for title, texts in fields.items():
        if kept := {e: clip(text, limits[e]) for e, text in texts.items() if e in limits}:
            lines += f"{title}: {_joined(kept)}\n"
    return lines


def _texts(entries: list[Entry], boxes: bool = True) -> Texts:
    texts = {}
    for entry in entries[:_MOST_ENTRIES]:
        text = entry.text if boxes else without_done_lines(unboxed(entry.text))
        text = quote(f"{entry.number} {text}".lstrip()[:NOTE_BYTES], "  ")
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
