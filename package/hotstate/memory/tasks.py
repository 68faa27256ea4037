"""Move tasks between state files, and keep each tied to its chats and branches."""

import time

from hotstate.bundle.workstreams import (
    TIME_FORMAT,
    Stamp,
    chat_key,
    name_for_parked,
    parked_tasks,
    stamp_of,
    workstreams_of_chat,
)
from hotstate.memory.draft import Draft
from hotstate.memory.state import State


def park(draft: Draft, state: State) -> str:
    """Move an unfinished task to a file of its own, and leave `state` empty. Returns its name."""
    snapshot, chat = draft.snapshot, chat_key(draft.context.chat)
    parked = draft.state(name_for_parked(snapshot, state.view().subject))
    stamp = stamp_of(snapshot, state.workstream)
    stays = Stamp([])
    if chat in stamp.chats:
        stamp.chats.remove(chat)
        stays.chats, stays.saved = [chat], stamp.saved
    stamp.parked = 1 + max((other.parked for other in parked_tasks(snapshot).values()), default=0)
    parked.replace_lines(state.document.lines)
    parked.write_stamp(stamp)
    state.clear()
    if stays.chats:
        state.write_stamp(stays)
    return parked.workstream


def take_up(draft: Draft, parked: State, state: State) -> None:
    """Move a parked task into `state`, which must hold no unfinished task."""
    stamp = stamp_of(draft.snapshot, parked.workstream)
    stamp.chats += Stamp(state.document.lines).chats
    stamp.parked = 0
    state.replace_lines(parked.document.lines)
    state.write_stamp(stamp)
    parked.replace_lines([])


def record_save(draft: Draft, stamp: Stamp) -> None:
    context = draft.context
    stamp.saved = time.strftime(TIME_FORMAT)
    stamp.branch, stamp.by = context.branch, chat_key(context.chat)
    stamp.add_user(stamp.by, stamp.branch)


def untie_chat(draft: Draft, except_from: str) -> None:
    """End this chat's tie to a workstream that it asked for by name."""
    for name in workstreams_of_chat(draft.snapshot):
        state = draft.state(name)
        if name != except_from and state.document.lines:
            stamp = stamp_of(draft.snapshot, name)
            stamp.chats.remove(chat_key(draft.context.chat))
            state.write_stamp(stamp)
