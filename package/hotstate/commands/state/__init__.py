"""Show or save where the work stands. `switch.py` decides which task a save is about."""

from dataclasses import replace

from hotstate.bundle.context import Context
from hotstate.bundle.snapshot import Snapshot
from hotstate.bundle.stamp import Stamp, chat_key
from hotstate.bundle.workstreams import (
    choose_workstream,
    parked_tasks,
    stamp_of,
    workstreams_of_chat,
)
from hotstate.commands.common.transaction import save
from hotstate.commands.common.validation import checked_text, secret_field
from hotstate.commands.state.report import StateReport
from hotstate.commands.state.request import Request
from hotstate.commands.state.switch import state_to_change
from hotstate.errors import UserError
from hotstate.fs.files import UnreadableFile
from hotstate.layout import state_file
from hotstate.memory.draft import Draft
from hotstate.memory.state import TITLES, State, label, unboxed
from hotstate.memory.store import Store, matching, only_match
from hotstate.memory.tasks import record_save, untie_chat
from hotstate.text.words import text_key

__all__ = ["Request", "StateReport", "apply", "run"]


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
