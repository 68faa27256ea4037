"""What a tool hook can learn about the chat that is running, beyond what the event says."""

import json
import os
from collections.abc import Iterator
from functools import cache

from hotstate.client_table import Client
from hotstate.fs.files import UnreadableFile, open_safely
from hotstate.json_types import JsonObject

TRANSCRIPT_BYTES = 1 << 20  # a hook reads no more of one


class RunningChat:
    """The defaults. Each client's `running_chat.py` has a `CHAT` of this class or a subclass."""

    def translate_event(self, payload: JsonObject) -> JsonObject:
        """For a guest: the event as its host would have sent it."""
        return payload

    def translate_reply(self, reply: JsonObject) -> JsonObject:
        """For a guest: a reply that was written for its host, as the guest reads it."""
        return reply

    def last_compaction(self, payload: JsonObject) -> str:
        """Names the latest compaction, where no hook runs after one. "" if there is none."""
        return ""

    def last_rewind(self, payload: JsonObject) -> str:
        """Names the latest time that the user went back within one transcript, or is ""."""
        return ""

    def is_just_resumed(self, payload: JsonObject) -> bool:
        """Whether the session hook has run since that compaction."""
        return False

    def call_succeeded(self, payload: JsonObject) -> bool:
        """Asked only on PostToolUse. False if the call failed, and also if that is unknown."""
        return True

    def tokens_in_use(self, payload: JsonObject) -> int:
        return 0

    def compaction_limit(self, payload: JsonObject) -> int:
        return 0


def running_chat_of(client: Client | None) -> RunningChat:
    if client is None:  # the hook does not run from an installed copy
        return RunningChat()
    module = __import__(f"hotstate.clients.{client.name}.running_chat", fromlist=["CHAT"])
    chat: RunningChat = module.CHAT
    return chat


def read_transcript(payload: JsonObject, from_end: bool = True) -> bytes:
    """One end of the transcript that the event names. Empty if there is none."""
    return _read_part(str(payload.get("transcript_path") or ""), from_end)


@cache  # a hook's process answers one event
def _read_part(path: str, from_end: bool) -> bytes:
    try:
        with open(path, "rb", opener=open_safely) as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - TRANSCRIPT_BYTES) if from_end else 0)
            return file.read(TRANSCRIPT_BYTES)
    except (OSError, UnreadableFile, ValueError):
        return b""


def records_from_end(tail: bytes, marker: bytes) -> Iterator[JsonObject]:
    """The records that contain `marker`, last first."""
    end = len(tail)
    while (at := tail.rfind(marker, 0, end)) >= 0:
        end = tail.rfind(b"\n", 0, at) + 1
        line_end = tail.find(b"\n", at)
        try:
            record = json.loads(tail[end : line_end if line_end >= 0 else len(tail)])
        except ValueError:  # the first line is cut, and the last may still be being written
            continue
        if isinstance(record, dict):
            yield record
