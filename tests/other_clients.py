"""Claude Code and OpenCode, each in a throwaway home, against a mock of its model's API."""

import json
import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SUMMARY = "mock-summary"
USAGE_LIMIT = "usage limit"  # in `calls`: from here on, the API refuses every request


def words(value):
    """All the text inside a request."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return "\n".join(map(words, value))
    return value if isinstance(value, str) else ""


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status = 200
        if "count_tokens" in self.path:
            kind, body = "application/json", '{"input_tokens": 10}'
        elif request.get("tools") and self.server.client.calls[:1] == [USAGE_LIMIT]:
            status, kind = 400, "application/json"
            body = '{"type": "error", "error": {"type": "billing_error", "message": "No credit."}}'
        else:
            events = self.server.client.reply_to(request)
            kind = "text/event-stream"
            body = "".join(
                f"event: {e.get('type', 'message')}\ndata: {json.dumps(e)}\n\n" for e in events
            )
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


class Client:
    """`calls` are the tools that the model calls next; `turns`, the requests that offer tools."""

    def __init__(self, binary, cwd, home):
        self.binary, self.cwd, self.home = binary, cwd, home
        self.turns, self.calls, self.tokens = [], [], 1000
        self.sizes = []  # the tokens to report for the next requests
        self.asked = threading.Event()
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.client = self
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        (home / "tmp").mkdir(parents=True)
        self.environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(home),
            "TMPDIR": str(home / "tmp"),
        }

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.server.shutdown()
        self.server.server_close()

    def reply_to(self, request):
        last = words(request["messages"][-2:])
        if not request.get("tools") or "<summary> block" in last:
            return self.stream(f"<summary>{SUMMARY}</summary>", None, 1000)
        self.turns.append(request)
        self.asked.set()
        tokens, self.tokens = self.sizes.pop(0) if self.sizes else self.tokens, 1000
        return self.stream("mock-reply", self.calls.pop(0) if self.calls else None, tokens)

    def run(self, *arguments, stdin, mid_turn=""):
        """Returns the text of the last request."""
        before = len(self.turns)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        process = subprocess.Popen(
            [self.binary, *arguments], cwd=self.cwd, env=self.environment, **pipes
        )
        try:
            process.stdin.write(stdin.encode())
            process.stdin.flush()
            if mid_turn:
                assert self.asked.wait(120)
            output = process.communicate(mid_turn.encode(), timeout=240)[0]
        finally:
            process.kill()
        assert process.returncode == 0 or USAGE_LIMIT in self.calls, output
        return words(self.turns[-1]) if len(self.turns) > before else ""


def typed(prompts):
    messages = ({"type": "user", "message": {"role": "user", "content": text}} for text in prompts)
    return "".join(json.dumps(message) + "\n" for message in messages)


class Claude(Client):
    def say(self, *prompts, resume=False, mid_turn=()):
        self.environment |= {
            "ANTHROPIC_BASE_URL": self.url,
            "ANTHROPIC_API_KEY": "mock",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_TMPDIR": self.environment["TMPDIR"],
        }
        options = [
            "-p",
            "--verbose",
            "--input-format",
            "stream-json",
            "--output-format",
            "stream-json",
        ]
        options += ["--permission-mode", "default", "--allowedTools", "Bash,Agent,mcp__hotstate"]
        return self.run(
            *options, *["--continue"] * resume, stdin=typed(prompts), mid_turn=typed(mid_turn)
        )

    def stream(self, text, call, tokens):
        serial = os.urandom(4).hex()
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": text}
        if call:
            block = {"type": "tool_use", "id": f"toolu_{serial}", "name": call[0], "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
        usage = {"input_tokens": tokens, "output_tokens": 1}
        message = {"id": f"msg_{serial}", "type": "message", "role": "assistant", "content": []}
        stop = {"stop_reason": "tool_use" if call else "end_turn"}
        return [
            {"type": "message_start", "message": message | {"model": "mock", "usage": usage}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": stop, "usage": usage},
            {"type": "message_stop"},
        ]


class OpenCode(Client):
    FULL_CONTEXT = 99_000

    def say(self, prompt, resume=False):
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{self.url}/v1", "apiKey": "mock"},
            "models": {"model": {"limit": {"context": 100_000, "output": 4000}}},
        }
        config = self.home / ".config/opencode/opencode.json"
        config.parent.mkdir(parents=True, exist_ok=True)
        models = {"model": "mock/model", "small_model": "mock/model"}
        config.write_text(json.dumps(models | {"provider": {"mock": provider}}))
        self.environment |= dict.fromkeys(
            ("OPENCODE_DISABLE_MODELS_FETCH", "OPENCODE_DISABLE_AUTOUPDATE", "npm_config_offline"),
            "true",
        )
        return self.run("run", *["--continue"] * resume, stdin=prompt)

    def stream(self, text, call, tokens):
        delta = {"role": "assistant", "content": text}
        if call:
            function = {"name": call[0], "arguments": json.dumps(call[1])}
            tool = {
                "index": 0,
                "id": f"call_{os.urandom(4).hex()}",
                "type": "function",
                "function": function,
            }
            delta = {"role": "assistant", "tool_calls": [tool]}
        end = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if call else "stop"}
        usage = {"prompt_tokens": tokens, "completion_tokens": 1, "total_tokens": tokens + 1}
        return [{"choices": [{"index": 0, "delta": delta}]}, {"choices": [end], "usage": usage}]
