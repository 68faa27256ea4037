"""A stand-in for a model's API, on loopback. Only `doctor --live` and the tests start one."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from hotstate.json_types import JsonObject


class MockServer(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.origin = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def server_bind(self) -> None:
        self.socket.bind(self.server_address)  # the inherited one would also ask DNS for a name
        self.server_port = self.socket.getsockname()[1]

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def answer(self, path: str, request: JsonObject) -> tuple[int, str, str]:
        """The HTTP status, the content type and the body."""
        if "count_tokens" in path:
            return 200, "application/json", '{"input_tokens": 10}'
        events = self.reply_to(request)
        lines = (f"event: {e.get('type', 'message')}\ndata: {json.dumps(e)}\n\n" for e in events)
        return 200, "text/event-stream", "".join(lines)

    def reply_to(self, request: JsonObject) -> list[JsonObject]:
        """The events to stream."""
        raise NotImplementedError


class _Handler(BaseHTTPRequestHandler):
    server: MockServer

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status, content_type, text = self.server.answer(self.path, request)
        body = text.encode()
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass
