"""Show or save where the work stands."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from hotstate.bundle.context import Context
from hotstate.bundle.layout import DEFAULT_WORKSTREAM, state_file
from hotstate.bundle.snapshot import Snapshot
from hotstate.bundle.workstreams import (
    TIME_FORMAT,
    choose_workstream,
    read_stamp,
    stamp_of,
    workstreams_of_chat,
)
from hotstate.commands.common.render import with_notices
from hotstate.commands.common.result import Result
from hotstate.commands.common.transaction import save
from hotstate.commands.common.validation import checked_text, secret_field
from hotstate.errors import UserError
from hotstate.fs.files import UnreadableFile
from hotstate.json_types import JsonObject
from hotstate.memory.draft import Draft
from hotstate.memory.state import State, StateView, label, unboxed
from hotstate.memory.store import Store, matching, only_match
from hotstate.text.strings import short_hash
from hotstate.text.words import text_key

_TIES_KEPT = 200


@dataclass(frozen=True)
class Request:
    objective: str | None = None
    work: str | None = None
    next: str | None = None
    todo: Sequence[str] = ()
    done: Sequence[str] = ()
    finish: bool = False
    check: bool = False
    workstream: str | None = None
    allow_secret: bool = False

    @property
    def texts(self) -> dict[str, str]:
        """The sections that are given a new text."""
        given = {"objective": self.objective, "work": self.work, "next": self.next}
        return {field: text for field, text in given.items() if text is not None}


@dataclass(frozen=True)
class StateReport(Result):
    state: StateView
    saved_at: str | None
    was_saved: bool = False
    finished: bool = False
    is_check: bool = False
    notices: list[str] = field(default_factory=list)

    def succeeded(self) -> bool:
        return not (self.is_check and self.state.open)

    def to_json(self) -> JsonObject:
        data = self.state.to_json() | {"saved": self.saved_at}
        if self.was_saved:
            data |= {"finished": self.finished, "notices": self.notices}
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
        lines = [
            title + ":",
            *("  " + line for line in self.state.lines() or ["No state is saved."]),
        ]
        if self.is_check:
            still_open = len(self.state.open)
            lines.append(f"Not done: {still_open} open." if still_open else "Nothing is open.")
        return with_notices(lines, self.notices)


def run(context: Context, request: Request) -> StateReport:
    store = Store(Snapshot(context))
    name = choose_workstream(store.snapshot, request.workstream)
    has_changes = request.texts or request.todo or request.done or request.finish
    is_named = request.workstream is not None and not request.check
    needs_tie = is_named and context.chat and workstreams_of_chat(store.snapshot) != [name]
    if has_changes or needs_tie:
        report, saved = save(context, "state", lambda draft: apply(draft, request))
        return replace(report, notices=saved.notices)
    store.check_writable(state_file(name))
    state = store.state(name)
    if state.document.read_error:
        raise UnreadableFile(state_file(name), state.document.read_error)
    return StateReport(
        state.view(), stamp_of(store.snapshot, name)["saved"], is_check=request.check
    )


def apply(draft: Draft, request: Request) -> StateReport:
    state = draft.state(choose_workstream(draft.snapshot, request.workstream))
    stamp = read_stamp(state.document.lines)
    before = state.view()
    for section, text in request.texts.items():
        text = checked_text(draft, text, request.allow_secret, may_be_empty=True)
        state.set(section, text, secret_field(text))
    for text in request.todo:
        text = checked_text(draft, text, request.allow_secret)
        state.add_todo(unboxed(text) or text, secret_field(text))
    for fragment in request.done:
        _tick(state, fragment)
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
        stamp = _new_stamp(draft, stamp, before)
    _stamp_and_tie(draft, state, stamp, tie=request.workstream is not None)
    return StateReport(state.view(), stamp.get("saved"), True, finished, request.check)


def _tick(state: State, fragment: str) -> None:
    still_open = matching(state.todos(done=False), fragment)
    exact = [e for e in state.section("todo") if text_key(unboxed(e.text)) == text_key(fragment)]
    still_open = [entry for entry in still_open if entry in exact or not exact]
    if still_open:
        state.tick(only_match(still_open, fragment, label), fragment)
    elif not matching(state.todos(done=True), fragment):
        raise UserError(f"No open item matches {fragment!r}. See the items with `state`.")


def _new_stamp(draft: Draft, old: dict[str, str], before: StateView) -> dict[str, str]:
    chat = short_hash(draft.context.chat) if draft.context.chat else ""
    had_work = before.objective or before.work or before.next or before.open
    if had_work and old.get("by") and chat and old["by"] != chat:
        draft.notices.append(
            f"This overwrote the state that another chat saved at {old['saved']}; `log` still has "
            "it. If that chat is still at work, keep yours apart with `state --workstream NAME`."
        )
    now = time.strftime(TIME_FORMAT)
    return {"saved": now, "branch": draft.context.branch, "by": chat, "chats": old.get("chats", "")}


def _stamp_and_tie(draft: Draft, state: State, stamp: dict[str, str], tie: bool) -> None:
    chat, tied = short_hash(draft.context.chat), workstreams_of_chat(draft.snapshot)
    if tie and draft.context.chat and tied != [state.workstream]:
        for other in (draft.state(name) for name in tied if name != state.workstream):
            theirs = stamp_of(draft.snapshot, other.workstream)
            other.write_stamp(theirs | {"chats": theirs["chats"].replace(chat, "").strip()})
        if not state.document.lines:
            state.clear()
        stamp = stamp if "saved" in stamp else stamp_of(draft.snapshot, state.workstream)
        chats = dict.fromkeys([*stamp.get("chats", "").split(), chat])
        stamp = stamp | {"chats": " ".join(list(chats)[-_TIES_KEPT:])}
    elif not state.document.is_changed:
        return
    state.write_stamp(stamp)
