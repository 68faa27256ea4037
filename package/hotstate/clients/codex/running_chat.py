"""Codex's tool events have no exit status, but its transcript has it by the time the hook runs."""

from hotstate.clients.running_chat import RunningChat, records_from_end, transcript_tail, value_at
from hotstate.json_types import JsonObject


class CodexChat(RunningChat):
    def call_succeeded(self, payload: JsonObject) -> bool:
        call = str(payload.get("tool_use_id"))
        for record in records_from_end(transcript_tail(payload), b'"item_completed"'):
            if value_at(record, "payload", "item", "id") == call:
                return value_at(record, "payload", "item", "status") == "completed"
        return False  # a command that the sandbox may have refused gets no record


CHAT = CodexChat()
