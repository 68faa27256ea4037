"""Show or save where the work stands."""

import time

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
from hotstate.commands.common.transaction import save
from hotstate.commands.common.validation import checked_text, secret_field
from hotstate.errors import UserError
from hotstate.fs.files import UnreadableFile
from hotstate.json_types import JsonObject
from hotstate.memory.draft import Draft
from hotstate.memory.state import State, label, unboxed
from hotstate.memory.store import Store, matching, only_match
from hotstate.text.strings import short_hash
from hotstate.text.words import text_key

_TIES_KEPT = 200
_LABELS = {"objective": "Objective", "work": "Current work", "next": "Next action"}


def run(
    context: Context, check: bool = False, workstream: str | None = None, **changes: object
) -> JsonObject:
    """The changes are the options of `apply`."""
    changes = {key: value for key, value in changes.items() if value not in (None, False)}
    store = Store(Snapshot(context))
    name = choose_workstream(store.snapshot, workstream)
    needs_tie = (
        workstream is not None and context.chat and workstreams_of_chat(store.snapshot) != [name]
    )
    if changes or (needs_tie and not check):
        data = save(
            context, "state", lambda draft: apply(draft, workstream, **JsonObject(changes))
        ).data
    else:
        store.check_writable(state_file(name))
        if read_error := store.state(name).document.read_error:
            raise UnreadableFile(state_file(name), read_error)
        data = store.state(name).view() | {"saved": stamp_of(store.snapshot, name)["saved"]}
    return data | ({"ok": not data["open"]} if check else {})


def apply(
    draft: Draft,
    workstream: str | None = None,
    objective: str | None = None,
    work: str | None = None,
    next: str | None = None,
    todo: list[str] | None = None,
    done: list[str] | None = None,
    finish: bool = False,
    allow_secret: bool = False,
) -> JsonObject:
    state = draft.state(choose_workstream(draft.snapshot, workstream))
    stamp = read_stamp(state.document.lines)
    before = state.view()
    for field, text in {"objective": objective, "work": work, "next": next}.items():
        if text is not None:
            text = checked_text(draft, text, allow_secret, may_be_empty=True)
            state.set(field, text, secret_field(text))
    for text in todo or ():
        text = checked_text(draft, text, allow_secret)
        state.add_todo(unboxed(text) or text, secret_field(text))
    for fragment in done or ():
        _tick(state, fragment)
    result = state.view()
    finished = finish and (state.is_open() or bool(result["done"]))
    if finished:
        state.clear()
        if result["open"]:
            draft.notices.append(
                f"Still open, and now only in the log: {'; '.join(result['open'])}"
            )
    if state.document.is_changed:
        what = "finished" if finished else "state"
        draft.record["events"].append({"what": what, "state": result, "was": before})
        stamp = _new_stamp(draft, state, stamp, before)
    _stamp_and_tie(draft, state, stamp, tie=workstream is not None)
    return state.view() | {"saved": stamp.get("saved"), "finished": finished}


def _tick(state: State, fragment: str) -> None:
    still_open = matching(state.todos(done=False), fragment)
    exact = [e for e in state.section("todo") if text_key(unboxed(e.text)) == text_key(fragment)]
    still_open = [entry for entry in still_open if entry in exact or not exact]
    if still_open:
        state.tick(only_match(still_open, fragment, label), fragment)
    elif not matching(state.todos(done=True), fragment):
        raise UserError(f"No open item fits {fragment!r}. See the items with `state`.")


def _new_stamp(
    draft: Draft, state: State, old: dict[str, str], before: JsonObject
) -> dict[str, str]:
    chat = short_hash(draft.context.chat) if draft.context.chat else ""
    had_work = any(before[key] for key in (*_LABELS, "open"))
    if had_work and old.get("by") and chat and old["by"] != chat:
        draft.notices.append(
            f"This saved over the state that another chat saved at {old['saved']}; `log` still has "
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


def describe(data: JsonObject) -> str:
    if data.get("finished"):
        return with_notices(["Finished. The task is in `log`, and out of the note."], data)
    lines = state_lines(data) or ["No state is saved."]
    verb = "Saved the state" if "finished" in data else "State"
    of = "" if data["workstream"] == DEFAULT_WORKSTREAM else f" of workstream {data['workstream']}"
    verdict = {
        True: ["Nothing is open."],
        False: [f"Not done: {len(data['open'])} open."],
        None: [],
    }
    title = f"{verb}{of}:"
    return with_notices([title, *("  " + line for line in lines), *verdict[data.get("ok")]], data)


def state_lines(state: JsonObject) -> list[str]:
    lines = [f"{title}: {state[field]}" for field, title in _LABELS.items() if state.get(field)]
    for key, mark in (("open", "[ ] "), ("done", "[x] "), ("notes", "Note: ")):
        lines += [f"{mark}{text}" for text in state.get(key, ())]
    return [line.replace("\n", "\n    ") for line in lines]
