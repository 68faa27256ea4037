"""The note that a chat really has: its entries and its task, and its return after a compaction."""

import json
import re

from hotstate.bundle.activity import read_chat_record
from hotstate.bundle.tasks import NO_TASK, SHOWN_TASK, choose_workstream, shown_mark
from hotstate.clients.running import TRANSCRIPT_BYTES, read_transcript, running
from hotstate.hooks.chat_record import ChatRecord
from hotstate.hooks.event import Event, Reply
from hotstate.layout import DEFAULT_WORKSTREAM
from hotstate.note.frame import TITLE

_SETTLED = "task_is_known"


def keys_in_sent_note(event: Event, record: ChatRecord) -> list[str]:
    """The session hook can't record what it sent, so the first hook that can tell does."""
    client, memory = event.context.client, event.deliverable
    if client and client.refreshes_note:
        keys = list(memory.in_note)
    elif "note" in record.values:
        return record.values["note"]
    else:
        transcript = read_transcript(event.payload)
        is_prompt = event.name == "UserPromptSubmit"  # the note may not be in the transcript yet
        if notes := _notes_in(transcript):
            note = " ".join(notes[-1].split())
            keys = [key for key, words in memory.in_note.items() if words in note]
        elif 0 < len(transcript) < TRANSCRIPT_BYTES and not is_prompt and not event.subagent:
            keys = []  # the chat began while the hooks were off
        else:
            keys = [key for key in memory.in_note if key not in memory.saved_today]
        if notes or not (is_prompt and event.field("transcript_path")):
            record.values["note"] = keys
    record.add_reached(keys)
    return keys


def _notes_in(transcript: bytes) -> list[str]:
    """A note is a JSON string of its own there."""
    if TITLE.encode() not in transcript:
        return []
    found = re.findall(rb'(?<!\\)"%s(?:[^"\\]|\\.)*"' % re.escape(TITLE.encode()), transcript)
    try:
        return [str(json.loads(text)) for text in found]
    except ValueError:
        return []


def record_shown_task(event: Event) -> None:
    """The session hook writes nothing, so a later hook records what its note showed.

    A client may write the note to its transcript only after the first prompt. Until then, the task
    that a note would show now stands in.
    """
    context = event.context
    known = read_chat_record(context) if context.chat and not event.subagent else {_SETTLED: []}
    if _SETTLED in known:
        return
    name = choose_workstream(event.snapshot)
    note = "".join(_notes_in(read_transcript(event.payload, from_end=False))[:1])
    if note:
        heading = re.search(r"(?m)^## State \((?:task (.*?), )?saved ", note)
        name = (heading[1] or DEFAULT_WORKSTREAM) if heading else NO_TASK
    with ChatRecord(context) as record:
        if note or SHOWN_TASK not in known:
            record.values[SHOWN_TASK] = shown_mark(event.snapshot, name)
        if note or event.name != "UserPromptSubmit":
            record.values[_SETTLED] = []


def resend_note(event: Event) -> Reply | None:
    """Where no hook runs after a compaction, the next prompt or tool result brings it back."""
    chat = running(event.context.client)
    compaction = event.context.chat and chat.last_compaction(event.payload)
    if not compaction:
        return None
    with event.chat_record() as record:
        if not record.is_new("compaction", compaction):
            return None
        record.forget_deliveries()
    if chat.is_just_resumed(event.payload):
        return None
    from hotstate.hooks.session import note_for  # seldom needed

    return Reply(note_for(event.snapshot, "subagent" if event.subagent else "compact")[0])
