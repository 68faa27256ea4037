"""Compile the note. Everything that shows the note or reports on it uses `compile_note`."""

import hashlib
import json
import os
from collections.abc import Collection

from hotstate.bundle.context import PERSONAL_KINDS
from hotstate.bundle.snapshot import Snapshot
from hotstate.bundle.tasks import choose_workstream
from hotstate.entry import Entry
from hotstate.fs.atomic import Replacement, replace_files, write_copy
from hotstate.json_types import JsonObject
from hotstate.layout import HOT_STATE, KIND_FILES, NOTE_CHECKS
from hotstate.memory.state import State
from hotstate.memory.store import Store
from hotstate.note import hot_state
from hotstate.note.entry_text import CHECK_ADVICE, flags_of, quote, with_marks
from hotstate.note.frame import PERSONAL_VARIANT, Frame
from hotstate.note.hot_state import NOTE_BYTES, STATE_BYTES, Body, HotStateFile
from hotstate.note.not_shown import NotShown
from hotstate.note.page import Page
from hotstate.note.problems import LOST, Problem, find_problems, render_old_branch, render_problems
from hotstate.note.records import records_by_member, records_in
from hotstate.note.select import Packer, arrives_by_sign, by_rank, overflow_line, picks_for_task
from hotstate.note.state_section import render_other_workstreams, render_state
from hotstate.text.dates import today
from hotstate.text.strings import size

_WORKSTREAMS_CHECKED = 5  # those with the longest states, which leave the least room
_OTHERS_CHECKED = 40  # for being outdated, besides the entries that are shown
_FLAGGED_BYTES = 130  # for the line that counts outdated entries
EMPTY = "Nothing is saved yet.\n"
SHOWN, NAMED, WITHHELD, LEFT_OUT = "shown", "named", "withheld", "left out"
WAITING = "waiting"  # for the agent to read or edit a matching file
PERSONAL_BYTES = 768
_PERSONAL_HEADING = "## Personal (the user's, for every project; this project's own rules win)\n"
_MORE_PERSONAL = "And {:,} more, withheld or without room: `list --personal`.\n"


class Placement:
    """Where an entry landed (one of the constants above), and why."""

    def __init__(self, outcome: str, reason: str) -> None:
        self.outcome, self.reason, self.in_note = outcome, reason, outcome == SHOWN

    def __str__(self) -> str:
        return f"{self.outcome}: {self.reason}"

    def to_json(self) -> JsonObject:
        return {"in_note": self.in_note, "fate": str(self)}


class Note:
    problems: list[Problem]  # of the whole memory, other chats' states included

    def __init__(
        self, text: str, body: Body, page: Page, records: list[Entry], waiting: Collection[Entry]
    ) -> None:
        self.text, self.body, self.page = text, body, page
        self.overflow = page.overflow
        self.records = records  # all that may be shown, with pasted sections joined
        self._record_of = records_by_member(records)
        self.waiting = _members_of(waiting)
        self.shown = _members_of([entry for entry in page.lines if page.has_whole(entry)])

    def placement(self, entry: Entry) -> Placement:
        record = self._record_of.get(entry, entry)
        if record in self.page.lines and not entry.withheld_reason:
            outcome = NAMED if record in self.page.named else SHOWN
            return Placement(outcome, self.page.reasons[record])
        if entry in self.waiting:
            return Placement(WAITING, f"arrives with {', '.join(entry.paths)}")
        if entry.withheld_reason:
            return Placement(WITHHELD, entry.withheld_reason)
        if entry.expired(today()):
            return Placement(LEFT_OUT, f"expired on {entry.expires}")
        return Placement(LEFT_OUT, "a candidate" if entry.kind == "candidate" else "no room")


def _members_of(records: Collection[Entry]) -> Collection[Entry]:
    members = (member for record in records for member in record.members or [record])
    return dict.fromkeys(member for member in members if not member.withheld_reason)


def compile_note(store: Store, workstream: str | None = None, trigger: str = "startup") -> Note:
    """The note of a workstream, by default this chat's. `trigger` changes only the frame."""
    snapshot, on = store.snapshot, today()
    workstream = choose_workstream(snapshot) if workstream is None else workstream
    frame = Frame(snapshot, workstream, trigger, HotStateFile(snapshot).hand_written)
    showable = records = records_in(store.entries, on)
    waiting: dict[Entry, None] = {}  # a set that keeps its order
    if frame.has_cues:
        waiting = dict.fromkeys(e for e in showable if (e.scope or "path" in e.meta) and e.paths)
        showable = [entry for entry in showable if entry not in waiting]
    problems = find_problems(store)
    problem_lines = render_problems(problems, workstream)
    task = store.state(workstream)
    state = render_state(task, STATE_BYTES)
    state_needs = size(render_state(task, NOTE_BYTES)) - size(state)
    others = render_other_workstreams(store, workstream)
    others += render_old_branch(store)
    not_shown = NotShown(store, on, showable, waiting)
    by_sign = list(filter(arrives_by_sign, showable)) if frame.has_cues else []

    room = frame.room - size(problem_lines + state + others)
    packer = Packer(showable, picks_for_task(task, showable), state_needs, frame.has_cues)
    store.anchors.checked.clear()
    page = packer.pack_all(room - not_shown.least_bytes() - _FLAGGED_BYTES)
    if page is None:
        room -= not_shown.reserved_bytes(by_sign)
        page = packer.pack(room)
    if page.overflow and any(store.anchors.checked.values()):
        plain = packer.pack(room, with_outdated=False)  # flags alone must not push a policy out
        page = page if plain.overflow else plain
    if page.left_to_state:
        state = render_state(task, size(state) + page.left_to_state)
    entries = others + page.render() + overflow_line(page.overflow)
    entries += _flagged_line([*page.lines, *[*waiting, *showable][:_OTHERS_CHECKED]], page)
    room = frame.room - size(problem_lines + state + entries)
    last_line = not_shown.render(page.lines.keys(), by_sign, room)
    entries += last_line
    if not (problem_lines or state or entries):
        entries = EMPTY

    parts = _parts_that_fit(problem_lines, state, entries, frame.room)
    body = Body(*parts, frame.variant, frame.room)
    body.has_more, body.next_expiry = bool(last_line or page.named), store.next_expiry()
    if page.overflow or problem_lines:
        body.status = hot_state.OVERFLOW if page.overflow else hot_state.PROBLEMS
    body.checks = json.dumps(store.anchors.checked)
    note = Note(frame.around(body), body, page, records, waiting)
    note.problems = problems
    return note


def _flagged_line(entries: list[Entry], page: Page) -> str:
    """It is short enough for the room that `NotShown` reserves for topics."""
    flagged = [entry for entry in dict.fromkeys(entries) if entry.outdated or entry.changed]
    if (count := len(flagged)) > 1:
        return f"At least {count} entries may be outdated. `review` lists them for a check.\n"
    if flagged and flagged[0].outdated and flagged[0] in page.lines:
        return f"One entry may be outdated. {CHECK_ADVICE.replace('ID', 'WORDS')}\n"
    return ""


def overflowing_workstreams(store: Store) -> list[str]:
    """The workstreams whose note can't hold all policies and pins, as each has another state."""
    own = choose_workstream(store.snapshot)
    tasks = sorted(filter(State.is_open, store.tasks()), key=lambda t: -len(t.document.text))
    names = dict.fromkeys([own, *(task.workstream for task in tasks[:_WORKSTREAMS_CHECKED])])
    return [name for name in names if compile_note(store, name).overflow]


def _parts_that_fit(problems: str, state: str, entries: str, room: int) -> tuple[str, str, str]:
    """A part is dropped only if very long paths leave too little room for it."""
    mark = "(No room for more: run `list` and `state`.)\n"
    if size(problems + state + entries) <= room:
        return problems, state, entries
    return problems, state if size(problems + state + mark) <= room else "", mark


def write_hot_state(snapshot: Snapshot, body: Body) -> list[str]:
    """Returns what the user should be told."""
    bundle, stored = snapshot.context.bundle, HotStateFile(snapshot)
    data = hot_state.compose(snapshot, body)
    replacements = [Replacement(bundle.path(HOT_STATE), stored.data, data)]
    notices = []
    if stored.data and stored.hand_written:
        name = f"archive/HOT_STATE-{hashlib.sha256(stored.data).hexdigest()[:12]}.md"
        if not os.path.exists(bundle.path(name)):
            replacements.insert(0, Replacement(bundle.path(name), None, stored.data))
        notices.append(f"{HOT_STATE} had been written by hand. That text is now in {name}.")
    if data != stored.data:
        replace_files(replacements, durable=bool(notices))  # a compiled note can be made again
    if (checks := body.checks.encode()) != bundle.read_if_possible(NOTE_CHECKS):
        write_copy(bundle, NOTE_CHECKS, checks)
    return notices


def compile_personal(store: Store) -> tuple[Body, Collection[Entry]]:
    """The personal bundle's section, and its entries: pins, then policies, then the newest."""
    entries = [e for e in store.live() if e.kind in PERSONAL_KINDS and not e.expired(today())]
    ranked = [e for kind in PERSONAL_KINDS for e in by_rank([e for e in entries if e.kind == kind])]
    lines: dict[Entry, str] = {}
    room = PERSONAL_BYTES - size(_PERSONAL_HEADING + _MORE_PERSONAL.format(len(entries)))
    for entry in sorted(ranked, key=lambda entry: not entry.pinned):
        line = f"- {with_marks(quote(entry.full_text, '  '), flags_of(entry), '  ')}\n"
        if not entry.withheld_reason and size(line) <= room:
            lines[entry] = line
            room -= size(line)
    text = "".join(lines[entry] for entry in entries if entry in lines)
    if any(KIND_FILES[kind] in store.read_errors() for kind in PERSONAL_KINDS):
        text += "A file can't be read: see `list --personal`.\n"
    elif any(problem.kind == LOST for problem in find_problems(store)):
        text += "Some were lost: see `restore --personal`.\n"
    elif len(lines) < len(entries):
        text += _MORE_PERSONAL.format(len(entries) - len(lines))
    body = Body("", "", text and _PERSONAL_HEADING + text, PERSONAL_VARIANT, PERSONAL_BYTES)
    body.next_expiry = store.next_expiry()
    return body, lines.keys()


def personal_place(store: Store, entry: Entry) -> Placement:
    if entry in compile_personal(store)[1]:
        return Placement(SHOWN, "personal")
    return Placement(LEFT_OUT, f"personal entries get {PERSONAL_BYTES} bytes of it")
