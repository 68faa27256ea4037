"""Run a client in a throwaway home, against a mock of its model's API."""

import json
import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer

from hotstate.errors import UserError
from hotstate.json_types import JsonObject

SUMMARY = "mock-summary"
ToolCall = tuple[str, JsonObject]
_TIMEOUT_SECONDS = 240
_KEPT_VARIABLES = ("PATH", "PATHEXT", "SYSTEMROOT", "WINDIR", "COMSPEC", "TZ")


class MockedClient(ThreadingTCPServer):  # an HTTPServer would ask DNS for its own name
    """A client's process, and the server that answers for its model."""

    daemon_threads = True

    def __init__(self, binary: str, cwd: str, home: str) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.origin = f"http://127.0.0.1:{self.server_address[1]}"
        self.binary, self.cwd, self.home = binary, cwd, home
        self.environment = _clean_environment(str(home))
        self.turns: list[JsonObject] = []  # the requests that offer tools
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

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
    server: MockedClient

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


def _clean_environment(home: str) -> dict[str, str]:
    """Nothing of the user's, so that no account or setting of theirs is used."""
    temporary = os.path.join(home, "tmp")  # Codex wants its settings outside of this
    os.makedirs(temporary, exist_ok=True)
    environment = {name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ}
    environment |= dict.fromkeys(("HOME", "USERPROFILE"), home)
    return environment | dict.fromkeys(("TMPDIR", "TEMP", "TMP"), temporary)


def run_client(command: list[str], cwd: str, environment: dict[str, str], stdin: str = "") -> None:
    data, seconds = stdin.encode(), _TIMEOUT_SECONDS
    result = subprocess.run(
        command, cwd=cwd, env=environment, input=data, capture_output=True, timeout=seconds
    )
    if result.returncode:
        output = (result.stdout + result.stderr).decode(errors="replace")
        raise UserError(f"it ended with: {output[-300:]}")


def words(value: object) -> str:
    """All the text inside a request."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return "\n".join(map(words, value))
    return value if isinstance(value, str) else ""


class HeadlessClient(MockedClient):
    """It is started once for each prompt."""

    asks_for_summary = "<summary> block"

    def __init__(self, binary: str, cwd: str, home: str) -> None:
        super().__init__(binary, cwd, home)
        self.calls: list[ToolCall] = []  # the tools that the model calls next
        self.sizes: list[int] = []  # the tokens that it reports next

    def stream(self, text: str, call: ToolCall | None, tokens: int) -> list[JsonObject]:
        """One reply, as the events of this client's API."""
        raise NotImplementedError

    def reply_to(self, request: JsonObject) -> list[JsonObject]:
        if not request.get("tools") or self.asks_for_summary in words(request["messages"][-2:]):
            return self.stream(f"<summary>{SUMMARY}</summary>", None, 1000)
        self.turns.append(request)
        call = self.calls.pop(0) if self.calls else None
        return self.stream("mock-reply", call, self.sizes.pop(0) if self.sizes else 1000)

    def run(self, *arguments: str, stdin: str = "") -> str:
        """Returns the text of the last request, or "" if there was none."""
        before = len(self.turns)
        run_client([self.binary, *arguments], self.cwd, self.environment, stdin)
        return words(self.turns[-1]) if len(self.turns) > before else ""


class ChatCompletionsClient(HeadlessClient):
    def stream(self, text: str, call: ToolCall | None, tokens: int) -> list[JsonObject]:
        delta: JsonObject = {"role": "assistant", "content": text}
        if call:
            function = {"name": call[0], "arguments": json.dumps(call[1])}
            tool = {"index": 0, "id": f"call_{os.urandom(4).hex()}", "type": "function"}
            delta = {"role": "assistant", "tool_calls": [tool | {"function": function}]}
        end = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if call else "stop"}
        usage = {"prompt_tokens": tokens, "completion_tokens": 1, "total_tokens": tokens + 1}
        return [{"choices": [{"index": 0, "delta": delta}]}, {"choices": [end], "usage": usage}]
