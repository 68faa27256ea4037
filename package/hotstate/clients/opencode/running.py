"""Our plugin sends another event for a failed call, and puts the token counts in each event."""

from hotstate.clients.running import Running
from hotstate.clients.values import number_at
from hotstate.json_types import JsonObject


class RunningOpenCode(Running):
    def last_rewind(self, payload: JsonObject) -> str:
        return str(payload.get("rewind") or "")

    def context_use(self, payload: JsonObject) -> tuple[int, int]:
        use = payload.get("context_use")
        return number_at(use, "tokens"), number_at(use, "limit")


RUNNING = RunningOpenCode()
