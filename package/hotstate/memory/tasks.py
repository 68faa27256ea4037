"""Start a task, and move the pointers of a chat and its place from one task to another."""

import time

from hotstate.bundle import tasks
from hotstate.bundle.tasks import Stamp, stamp_of
from hotstate.memory.draft import Draft
from hotstate.memory.state import State
from hotstate.memory.store import Store


def open_tasks(store: Store) -> dict[str, Stamp]:
    """The one that was saved last comes first."""
    names = (name for name in store.snapshot.workstreams() if store.state(name).is_open())
    stamps = [(name, stamp_of(store.snapshot, name)) for name in names]
    return dict(sorted(stamps, key=lambda pair: pair[1].saved, reverse=True))


def start_task(draft: Draft, subject: str, name: str = "") -> State:
    """An empty task, by default under the usual name or else one from its subject."""
    name = (
        name or tasks.free_name(draft.snapshot) or tasks.new_task_name(draft.task_names(), subject)
    )
    state = draft.state(name)
    state.clear()
    stamp = Stamp([])
    stamp.saved, stamp.id = tasks.time_of_save(time.time()), draft.new_id()
    state.write_stamp(stamp)
    return state


def give_up_name(draft: Draft, state: State) -> str:
    """Move a task to another file, because a new one gets its name. Returns its own new name."""
    moved = draft.state(tasks.new_task_name(draft.task_names(), state.view().subject))
    moved.document.replace_lines(state.document.lines)
    stamp = stamp_of(draft.snapshot, state.workstream)
    _leave(draft, stamp)
    moved.write_stamp(stamp)
    return moved.workstream


def take_over(draft: Draft, state: State, stamp: Stamp, with_place: bool) -> None:
    """Point this chat to the task. With `with_place`, new chats here get it too."""
    context = draft.context
    if context.caller and context.caller not in stamp.chats:
        stamp.chats.append(context.caller)
    if with_place and not context.subagent:
        stamp.places = list(dict.fromkeys([*stamp.places, *tasks.places_of(context)]))
        stamp.is_parked = False
    for name, other in tasks.tasks_with(draft.snapshot, context.caller).items():
        # Its task on another branch stays its own, for when it goes back there.
        is_elsewhere = other.branch != context.branch and other.has(tasks.branch_key(other.branch))
        stays = is_elsewhere and stamp.has(tasks.branch_key(context.branch))
        if name != state.workstream and not stays:
            leave(draft, name, with_place)


def leave(draft: Draft, name: str, with_place: bool = True) -> None:
    """The task stays as it is. If no other chat has it, it is now parked."""
    state = draft.state(name)
    if state.document.is_changed or state.document.read_error:
        return
    stamp = stamp_of(draft.snapshot, name)
    _leave(draft, stamp, with_place)
    state.write_stamp(stamp)


def _leave(draft: Draft, stamp: Stamp, with_place: bool = True) -> None:
    context = draft.context
    stamp.chats = [chat for chat in stamp.chats if chat != context.caller]
    gone = [context.caller]
    if with_place and not stamp.chats and not context.subagent:
        gone, stamp.is_parked = [*gone, *tasks.places_of(context)], True
    stamp.places = [key for key in stamp.places if key not in gone]
