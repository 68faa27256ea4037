"""A stand-in for the Responses API that records what it is sent and plays a script."""

import json

from hotstate.clients.headless import MockServer
from hotstate.json_types import JsonObject

SUMMARISE = "hotstate mock: summarise."
FULL_CONTEXT = 100_000


class MockModel(MockServer):
    """`script` holds the next replies, each an output item and the tokens to report for it."""

    def __init__(self) -> None:
        super().__init__()
        self.url = f"{self.origin}/v1"
        self.turns: list[JsonObject] = []
        self.compactions = 0
        self.script: list[tuple[JsonObject, int]] = []

    def reply_to(self, request: JsonObject) -> list[JsonObject]:
        item, tokens = says("Mock reply."), 10
        if SUMMARISE in json.dumps(request["input"][-1:]):
            self.compactions += 1
            item = says("Mock summary.")
        else:
            self.turns.append(request)
            if self.script:
                item, tokens = self.script.pop(0)
        serial = len(self.turns) + self.compactions
        identity = (
            {"id": f"msg_{serial}"} if item["type"] == "message" else {"call_id": f"call_{serial}"}
        )
        response = {"id": f"response_{serial}"}
        usage = {"input_tokens": tokens, "output_tokens": 0, "total_tokens": tokens}
        return [
            {"type": "response.created", "response": response},
            {"type": "response.output_item.done", "item": item | identity},
            {"type": "response.completed", "response": response | {"usage": usage}},
        ]

    def developer_messages(self) -> list[str]:
        """What hooks, and Codex itself, put before the model in the latest turn."""
        items = [item for item in self.turns[-1]["input"] if item.get("role") == "developer"]
        return [part.get("text", "") for item in items for part in item.get("content", ())]


def says(text: str) -> JsonObject:
    return {
        "type": "message",
        "role": "assistant",
        "content": [{"type": "output_text", "text": text}],
    }


def calls(name: str, **arguments: object) -> JsonObject:
    return {"type": "function_call", "name": name, "arguments": json.dumps(arguments)}
