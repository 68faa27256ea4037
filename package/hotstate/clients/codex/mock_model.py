"""A stand-in for the Responses API that records what it is sent and plays a script."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from hotstate.json_types import JsonObject

SUMMARISE = "hotstate mock: summarise."
FULL_CONTEXT = 100_000


class MockModel(ThreadingHTTPServer):
    """`script` holds the next replies, each an output item and the tokens to report for it."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.turns: list[JsonObject] = []
        self.compactions = 0
        self.script: list[tuple[JsonObject, int]] = []
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def server_bind(self) -> None:
        self.socket.bind(self.server_address)  # the inherited one would also ask DNS for a name
        self.server_port = self.socket.getsockname()[1]

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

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


class _Handler(BaseHTTPRequestHandler):
    server: MockModel

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        events = (
            f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in self.server.reply_to(request)
        )
        body = "".join(events).encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass
