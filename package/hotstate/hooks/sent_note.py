"""The note that a chat really got. The memory may have changed before its first prompt."""

import json
import os
import re

from hotstate.fs.files import Folder, UnreadableFile
from hotstate.hooks.chat_record import ChatRecord
from hotstate.hooks.event import Event
from hotstate.json_types import TYPE_CHECKING
from hotstate.note.frame import TITLE

if TYPE_CHECKING:
    from hotstate.hooks.index_cache import Deliverable

_SEARCHED_BYTES = 1 << 20


def first_note(event: Event) -> str:
    """From the start of the chat's transcript. "" if the client has not written it there."""
    return "".join(_notes_in(_read_transcript(event, from_end=False))[:1])


def keys_in_sent_note(event: Event, record: ChatRecord, memory: "Deliverable") -> list[str]:
    """The session hook can't record what it sent, so the first hook that can tell does."""
    client = event.context.client
    if client and client.refreshes_note:
        keys = list(memory.in_note)
    elif "note" in record.values:
        return record.values["note"]
    else:
        transcript = _read_transcript(event, from_end=True)
        is_prompt = event.name == "UserPromptSubmit"  # the note may not be in the transcript yet
        if notes := _notes_in(transcript):
            note = " ".join(notes[-1].split())
            keys = [key for key, words in memory.in_note.items() if words in note]
        elif 0 < len(transcript) < _SEARCHED_BYTES and not is_prompt and not event.subagent:
            keys = []  # the chat began while the hooks were off
        else:
            keys = [key for key in memory.in_note if key not in memory.saved_today]
        if notes or not (is_prompt and event.field("transcript_path")):
            record.values["note"] = keys
    record.add_reached(keys)
    return keys


def _read_transcript(event: Event, from_end: bool) -> bytes:
    path, name = os.path.split(event.field("transcript_path"))
    try:
        folder = Folder(os.path.realpath(path))
        start = max(0, folder.size(name) - _SEARCHED_BYTES) if from_end and name else 0
        return folder.read_part(name, start, _SEARCHED_BYTES)
    except (OSError, UnreadableFile, ValueError):
        return b""


def _notes_in(transcript: bytes) -> list[str]:
    """A note is a JSON string of its own there."""
    if TITLE.encode() not in transcript:
        return []
    found = re.findall(rb'(?<!\\)"%s(?:[^"\\]|\\.)*"' % re.escape(TITLE.encode()), transcript)
    try:
        return [str(json.loads(text)) for text in found]
    except ValueError:
        return []
