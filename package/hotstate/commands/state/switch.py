"""Which task a save is about: the chat's own, a new one, or a parked one."""

from dataclasses import dataclass

from hotstate.bundle.stamp import Stamp, chat_key
from hotstate.bundle.workstreams import choose_workstream, home_workstream, parked_tasks, stamp_of
from hotstate.commands.common.render import brief
from hotstate.commands.state.request import Request
from hotstate.errors import UserError
from hotstate.memory.draft import Draft
from hotstate.memory.state import State, unboxed
from hotstate.memory.store import matching
from hotstate.memory.tasks import park, take_up, untie_chat
from hotstate.search.same_task import is_same_task
from hotstate.text.words import text_key

NEW, SAME = "new", "same"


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
