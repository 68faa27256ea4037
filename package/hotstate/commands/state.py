"""Show or save where the work stands."""

import time
from typing import Any

from hotstate.bundle import tasks
from hotstate.bundle.context import Context
from hotstate.bundle.snapshot import Snapshot
from hotstate.bundle.tasks import NO_TASK, Stamp, choose_workstream, stamp_of
from hotstate.commands.common.result import Result, brief
from hotstate.commands.common.task_choice import NEW, choose_task
from hotstate.commands.common.task_choice import Request as Request
from hotstate.commands.common.transaction import save
from hotstate.commands.common.validation import checked_text, secret_field
from hotstate.errors import UserError
from hotstate.fs.files import UnreadableFile
from hotstate.hooks.chat_record import ChatRecord
from hotstate.json_types import JsonObject
from hotstate.layout import DEFAULT_WORKSTREAM, state_file
from hotstate.memory.draft import Draft
from hotstate.memory.state import TITLES, State, StateView, count_open, label, unboxed
from hotstate.memory.store import Store, matching, only_match
from hotstate.memory.tasks import open_tasks, take_over
from hotstate.text.words import text_key

_OTHERS_LISTED = 20


def run(context: Context, **options: Any) -> Result:
    store, request = Store(Snapshot(context)), Request(**options)
    name = choose_workstream(store.snapshot, request.workstream)
    stamp, is_named = stamp_of(store.snapshot, name), request.workstream is not None
    needs_tie = is_named and not request.check and context.chat and not stamp.has(context.caller)
    if request.has_changes or needs_tie:
        result, saved = save(context, "state", lambda draft: apply(draft, request))
        return Result([result.text], result.data, saved.notices, result.ok)
    store.check_writable(state_file(name))
    state = store.state(name)
    if state.document.read_error:
        raise UnreadableFile(state_file(name), state.document.read_error)
    parked = [store.state(other).view() for other in open_tasks(store) if other != name]
    data = {"saved": stamp.saved, "task": None, "parked": [task.to_json() for task in parked]}
    result = _describe("State", state.view(), data, request.check)
    if parked and not request.check:
        lines = [result.text, "Other tasks (take one up with `state --resume NAME`):"]
        lines += [f"  {task.workstream}: {brief(task.subject)}" for task in parked[:_OTHERS_LISTED]]
        if more := parked[_OTHERS_LISTED:]:
            lines.append(f"  and {len(more):,} more (--json has all)")
        result.text = "\n".join(lines)
    return result


def _describe(title: str, state: StateView, data: JsonObject, is_check: bool) -> Result:
    if state.workstream not in (DEFAULT_WORKSTREAM, NO_TASK):
        title += f" of the task {state.workstream}"
    lines = [title + ":", *("  " + line for line in state.lines() or ["No state is saved."])]
    if is_check:
        still_open, data["ok"] = count_open(state.open), not state.open
        lines.append(f"Not done: {still_open} open." if still_open else "Nothing is open.")
    if data.get("finished"):
        lines = ["Finished. The task is in `log`, and out of the note."]
    return Result(lines, state.to_json() | data, ok=data.get("ok", True))


def apply(draft: Draft, request: Request) -> Result:
    state, task = choose_task(draft, request)
    before, lines, is_started = state.view(), state.document.lines, state.document.is_changed
    stamp = Stamp(lines) if is_started else stamp_of(draft.snapshot, state.workstream)
    _change_sections(draft, state, request, is_new_task=task == NEW)
    after = state.view()
    fails_check = request.check and after.open
    finished = request.finish and not fails_check and (state.is_open() or bool(after.done))
    if state.document.is_changed or finished or request.resume:
        what = "finished" if finished else "state"
        draft.add_event(what, state=after.to_json(), was=before.to_json())
        if not (request.resume or request.done or request.task):  # with those, it is meant
            _warn_if_another_chats(draft, stamp)
        stamp.saved = tasks.time_of_save(time.time())
        stamp.branch, stamp.by = draft.context.branch, draft.context.caller
    if finished:
        _finish(draft, state)
    elif state.workstream != NO_TASK and (state.document.lines or request.workstream):
        # New chats get a task that was given a name only on the branch of that name.
        is_named = request.workstream is not None or not (
            is_started or request.resume or stamp.places or stamp.is_parked
        )
        if request.workstream is not None:
            _mention_switch(draft, state)
        take_over(draft, state, stamp, not is_named or state.workstream == DEFAULT_WORKSTREAM)
        if not state.document.lines:
            state.clear()
        state.write_stamp(stamp)
    elif state.workstream == NO_TASK:
        state.document.replace_lines([])
    data = {"saved": stamp.saved or None, "task": task, "finished": finished}
    return _describe("Saved the state", state.view(), data, request.check)


def _finish(draft: Draft, state: State) -> None:
    if still_open := state.view().open:
        draft.notices.append(f"Still open, and now only in the log: {'; '.join(still_open)}")
    state.document.replace_lines([])
    if state.workstream == DEFAULT_WORKSTREAM:
        state.clear()
    context = draft.context
    if context.chat and not context.subagent:  # it must not fall back on another chat's task
        with ChatRecord(context) as record:
            record.values[tasks.SHOWN_TASK] = tasks.shown_mark(draft.snapshot, NO_TASK)


def _mention_switch(draft: Draft, state: State) -> None:
    own = choose_workstream(draft.snapshot)
    is_own = stamp_of(draft.snapshot, own).has(draft.context.caller)
    if is_own and own != state.workstream and draft.state(own).is_open():
        draft.notices.append(
            f"This chat now has the task {state.workstream}. To go back: `state --resume {own}`."
        )


def _change_sections(draft: Draft, state: State, request: Request, is_new_task: bool) -> None:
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
        _tick(state, fragment, is_new_task)
    if request.done and request.next is None:
        state.document.remove(state.done_next_action())


def _tick(state: State, fragment: str, is_new_task: bool) -> None:
    still_open = matching(state.todos(done=False), fragment)
    exact = [e for e in state.section("todo") if text_key(unboxed(e.text)) == text_key(fragment)]
    still_open = [entry for entry in still_open if entry in exact or not exact]
    if still_open:
        state.tick(only_match(still_open, fragment, label), fragment)
    elif not matching(state.todos(done=True), fragment):
        advice = "See the items with `state`."
        if is_new_task:
            advice = "A new objective starts a new task. For the earlier one, add `--task same`."
        raise UserError(f"No open item matches {fragment!r}. {advice}")


def _warn_if_another_chats(draft: Draft, stamp: Stamp) -> None:
    caller = draft.context.caller
    if caller and stamp.by not in ("", caller):
        draft.notices.append(
            f"This carries on the task that another chat saved at {stamp.saved[:16]}. If yours is "
            "another task, `undo` and save again with an objective of its own."
        )
