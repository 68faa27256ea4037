"""Show or save where the work stands, and decide which task a save is about."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from hotstate.bundle.context import Context
from hotstate.bundle.snapshot import Snapshot
from hotstate.bundle.workstreams import (
    Stamp,
    chat_key,
    choose_workstream,
    home_workstream,
    parked_tasks,
    stamp_of,
    workstreams_of_chat,
)
from hotstate.commands.common.render import brief, with_notices
from hotstate.commands.common.result import Result
from hotstate.commands.common.transaction import save
from hotstate.commands.common.validation import checked_text, secret_field
from hotstate.errors import UserError
from hotstate.fs.files import UnreadableFile
from hotstate.json_types import JsonObject
from hotstate.layout import DEFAULT_WORKSTREAM, state_file
from hotstate.memory.draft import Draft
from hotstate.memory.state import TITLES, State, StateView, count_open, label, unboxed
from hotstate.memory.store import Store, matching, only_match
from hotstate.memory.tasks import park, record_save, take_up, untie_chat
from hotstate.search.same_task import is_same_task
from hotstate.text.words import text_key

_PARKED_LISTED = 20
NEW, SAME = "new", "same"


@dataclass(frozen=True)
class Request:
    objective: str | None = None
    work: str | None = None
    next: str | None = None
    todo: Sequence[str] = ()
    done: Sequence[str] = ()
    finish: bool = False
    check: bool = False
    task: str | None = None
    resume: str | None = None
    workstream: str | None = None
    allow_secret: bool = False

    @property
    def texts(self) -> dict[str, str]:
        """The sections that are given a new text."""
        given = {"objective": self.objective, "work": self.work, "next": self.next}
        return {field: text for field, text in given.items() if text is not None}

    @property
    def has_changes(self) -> bool:
        return any((self.texts, self.todo, self.done, self.finish, self.resume, self.task))


@dataclass(frozen=True)
class StateReport(Result):
    state: StateView
    saved_at: str | None
    was_saved: bool = False
    finished: bool = False
    is_check: bool = False
    task: str | None = None  # "new" or "same", if a save had to decide that
    parked: list[StateView] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)

    def succeeded(self) -> bool:
        return not (self.is_check and self.state.open)

    def to_json(self) -> JsonObject:
        data = self.state.to_json() | {"saved": self.saved_at, "task": self.task}
        if self.was_saved:
            data |= {"finished": self.finished, "notices": self.notices}
        else:
            data["parked"] = [state.to_json() for state in self.parked]
        if self.is_check:
            data["ok"] = self.succeeded()
        return data

    def describe(self) -> str:
        if self.finished:
            return with_notices(
                ["Finished. The task is in `log`, and out of the note."], self.notices
            )
        title = "Saved the state" if self.was_saved else "State"
        if self.state.workstream != DEFAULT_WORKSTREAM:
            title += f" of workstream {self.state.workstream}"
        lines = [title + ":"]
        lines += ["  " + line for line in self.state.lines() or ["No state is saved."]]
        if self.is_check:
            still_open = count_open(self.state.open)
            lines.append(f"Not done: {still_open} open." if still_open else "Nothing is open.")
        elif self.parked:
            lines.append("Parked tasks (take one up with `state --resume NAME`):")
            lines += [f"  {s.workstream}: {brief(s.subject)}" for s in self.parked[:_PARKED_LISTED]]
            if more := self.parked[_PARKED_LISTED:]:
                lines.append(f"  and {len(more):,} more (--json has all)")
        return with_notices(lines, self.notices)


def run(context: Context, request: Request) -> StateReport:
    store = Store(Snapshot(context))
    name = choose_workstream(store.snapshot, request.workstream)
    is_named = request.workstream is not None and not request.check
    needs_tie = is_named and context.chat and workstreams_of_chat(store.snapshot) != [name]
    if request.has_changes or needs_tie:
        report, saved = save(context, "state", lambda draft: apply(draft, request))
        return replace(report, notices=saved.notices)
    store.check_writable(state_file(name))
    state = store.state(name)
    if state.document.read_error:
        raise UnreadableFile(state_file(name), state.document.read_error)
    parked = [store.state(other).view() for other in parked_tasks(store.snapshot) if other != name]
    saved_at = stamp_of(store.snapshot, name).saved
    return StateReport(state.view(), saved_at, is_check=request.check, parked=parked)


def apply(draft: Draft, request: Request) -> StateReport:
    switch = state_to_change(draft, request)
    state = switch.state
    stamp, before, was_open = Stamp(state.document.lines), state.view(), state.is_open()
    _change_sections(draft, state, request)
    after = state.view()
    finished = request.finish and (state.is_open() or bool(after.done))
    if finished:
        state.clear()
        if after.open:
            draft.notices.append(f"Still open, and now only in the log: {'; '.join(after.open)}")
    if state.document.is_changed:
        what = "finished" if finished else "state"
        event = {"what": what, "state": after.to_json(), "was": before.to_json()}
        draft.record["events"].append(event)
        if not was_open:
            stamp.used_by = []  # they belong to the task that was here before
        elif not (request.resume or request.done):  # with those, it is surely the same task
            _warn_if_another_chats(draft, stamp)
        record_save(draft, stamp)
    if finished and stamp.parked:
        state.replace_lines([])
    else:
        _write_stamp(draft, state, stamp, tie=request.workstream is not None)
    return StateReport(
        state.view(),
        stamp.saved or None,
        was_saved=True,
        finished=finished,
        is_check=request.check,
        task=switch.task,
    )


def _change_sections(draft: Draft, state: State, request: Request) -> None:
    for section, text in request.texts.items():
        text = checked_text(draft, text, request.allow_secret, may_be_empty=True)
        old = [entry.masked(label(entry)) for entry in state.section(section)]
        # Replacing one line is what was asked for. More than that may go unnoticed.
        has_heading = any(entry.heading for entry in state.section(section))
        if old and (not text or has_heading or len(old) > 1 or "\n" in old[0]) and old != [text]:
            what = "Replaced" if text else "Cleared"
            draft.notices.append(f"{what} {TITLES[section]}, which was: {'; '.join(old)}")
        state.set(section, text, secret_field(text))
    for text in request.todo:
        text = checked_text(draft, text, request.allow_secret)
        state.add_todo(unboxed(text) or text, secret_field(text))
    for fragment in request.done:
        _tick(state, fragment)


def _tick(state: State, fragment: str) -> None:
    still_open = matching(state.todos(done=False), fragment)
    exact = [e for e in state.section("todo") if text_key(unboxed(e.text)) == text_key(fragment)]
    still_open = [entry for entry in still_open if entry in exact or not exact]
    if still_open:
        state.tick(only_match(still_open, fragment, label), fragment)
    elif not matching(state.todos(done=True), fragment):
        raise UserError(f"No open item matches {fragment!r}. See the items with `state`.")


def _warn_if_another_chats(draft: Draft, stamp: Stamp) -> None:
    if stamp.by and draft.context.chat and stamp.by != chat_key(draft.context.chat):
        draft.notices.append(
            f"This changed the state that another chat saved at {stamp.saved}; `log` still has "
            "it. If yours is another task, `undo` and save again with an objective of its own."
        )


def _write_stamp(draft: Draft, state: State, stamp: Stamp, tie: bool) -> None:
    chat = chat_key(draft.context.chat)
    if tie and chat and chat not in stamp.chats:
        untie_chat(draft, except_from=state.workstream)
        if not state.document.lines:
            state.clear()
        stamp.saved = stamp.saved or stamp_of(draft.snapshot, state.workstream).saved
        stamp.chats.append(chat)
    elif not state.document.is_changed:
        return
    state.write_stamp(stamp)


@dataclass(frozen=True)
class Switch:
    state: State  # the state to change
    task: str | None = None  # NEW or SAME, if that had to be decided


def state_to_change(draft: Draft, request: Request) -> Switch:
    state = draft.state(choose_workstream(draft.snapshot, request.workstream))
    if request.resume:
        return Switch(_resume(draft, state, request.resume))
    saved, objective = state.view(), (request.objective or "").strip()
    has_new_objective = objective and text_key(objective) != text_key(saved.objective)
    if not has_new_objective and request.task != NEW:
        return Switch(state)
    task = request.task or (SAME if _continues(draft, state, request) else NEW)
    if task == SAME:
        if not request.task and saved.objective:
            draft.notices.append(
                "Taken as the same task in new words, so its progress is kept. "
                "If it is another task: `undo`, then save again with `--task new`."
            )
        return Switch(state, SAME)
    if not request.task and (earlier := _parked_with(draft, objective)):
        return Switch(_resume(draft, state, earlier))
    place = _make_room(draft, state)
    if not request.task and saved.subject:
        draft.notices.append(
            "Taken as a new task, so it starts clean. "
            "If it is the same task: `undo`, then save again with `--task same`."
        )
    return Switch(place, NEW)


def _continues(draft: Draft, state: State, request: Request) -> bool:
    items = {text_key(unboxed(entry.text)) for entry in state.section("todo")}
    if any(matching(state.section("todo"), fragment) for fragment in request.done):
        return True
    if not state.is_open():
        return False
    saved, chat = state.view(), chat_key(draft.context.chat)
    stamp = Stamp(state.document.lines)
    if not saved.objective and not (chat and stamp.by and chat not in stamp.used_by):
        return True  # the chat's task gets its first objective
    if len(items & set(map(text_key, request.todo))) > max(1, len(items) // 2):
        return True
    return is_same_task(request.objective or "", saved)


def _parked_with(draft: Draft, objective: str) -> str:
    for name in parked_tasks(draft.snapshot):
        if text_key(draft.state(name).view().objective) == text_key(objective):
            return name
    return ""


def _resume(draft: Draft, state: State, name: str) -> State:
    known = parked_tasks(draft.snapshot)
    wanted = choose_workstream(draft.snapshot, name)
    if wanted not in known:
        listed = ", ".join(list(known)[:20]) or "none"
        raise UserError(f"No parked task is named {name[:60]!r}. The parked tasks are: {listed}.")
    place = _make_room(draft, state)
    take_up(draft, draft.state(wanted), place)
    draft.notices.append(f"Took up the parked task {wanted}, with its progress.")
    return place


def _make_room(draft: Draft, state: State) -> State:
    """An empty state for another task. What was there is parked, and a parked task stays so."""
    if Stamp(state.document.lines).parked:
        untie_chat(draft, except_from="")
        state = draft.state(home_workstream(draft.snapshot))
    if state.is_open():
        subject, name = state.view().subject, park(draft, state)
        draft.record["events"].append({"what": "parked", "id": name})
        draft.notices.append(
            f"Parked the earlier task ({brief(subject, 60)}). "
            f"Take it up with `state --resume {name}`."
        )
    elif state.todos(done=True):  # all of it was done, but nobody said --finish
        stamp = stamp_of(draft.snapshot, state.workstream)
        draft.record["events"].append({"what": "finished", "state": state.view().to_json()})
        state.clear()
        state.write_stamp(stamp)
    return state
