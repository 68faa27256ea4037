"""Our plugin sends another event for a failed call, and puts the token counts in each event."""

from hotstate.clients.running_chat import RunningChat
from hotstate.clients.values import number_at
from hotstate.json_types import JsonObject


class OpenCodeChat(RunningChat):
    def last_rewind(self, payload: JsonObject) -> str:
        return str(payload.get("rewind") or "")

    def tokens_in_use(self, payload: JsonObject) -> int:
        return number_at(payload, "context_use", "tokens")

    def compaction_limit(self, payload: JsonObject) -> int:
        return number_at(payload, "context_use", "limit")


CHAT = OpenCodeChat()
