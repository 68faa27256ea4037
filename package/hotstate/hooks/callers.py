"""Tell the commands what their environment does not: which task a chat saw, and who is calling."""

import re

from hotstate.bundle.activity import CALLER, call_words, read_chat_record
from hotstate.bundle.tasks import NO_TASK, SHOWN_TASK, choose_workstream, shown_mark
from hotstate.hooks.chat_record import ChatRecord
from hotstate.hooks.event import Event
from hotstate.hooks.sent_note import first_note
from hotstate.layout import DEFAULT_WORKSTREAM
from hotstate.text.names import own_command

_SETTLED = "task_is_known"


def record_shown_task(event: Event) -> None:
    """The session hook writes nothing, so a later hook records what its note showed.

    A client may write the note to its transcript only after the first prompt. Until then, the task
    that a note would show now stands in.
    """
    context = event.context
    known = read_chat_record(context) if context.chat and not event.subagent else {_SETTLED: []}
    if _SETTLED in known:
        return
    name, note = choose_workstream(event.snapshot), first_note(event)
    if note:
        heading = re.search(r"(?m)^## State \((?:task (.*?), )?saved ", note)
        name = (heading[1] or DEFAULT_WORKSTREAM) if heading else NO_TASK
    with ChatRecord(context) as record:
        if note or SHOWN_TASK not in known:
            record.values[SHOWN_TASK] = shown_mark(event.snapshot, name)
        if note or event.name != "UserPromptSubmit":
            record.values[_SETTLED] = []


def record_caller(event: Event) -> None:
    """A subagent's shell may have its parent's chat id. Only the hooks are told who it is."""
    tool_input = event.payload.get("tool_input")
    line = str(tool_input.get("command")) if isinstance(tool_input, dict) else ""
    if not event.context.chat or not own_command(line):
        return
    has_rivals = any(name.startswith(CALLER) for name in read_chat_record(event.context))
    if event.subagent or has_rivals:
        with ChatRecord(event.context) as record:
            name = CALLER + "".join(event.subagent.split())
            record.values.pop(name, None)  # the latest call stands last
            if event.name == "PreToolUse":
                record.values[name] = call_words(line)
