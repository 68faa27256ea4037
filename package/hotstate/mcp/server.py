"""The entry point for MCP clients: JSON-RPC on stdio, one message per line."""

import json
import sys
from collections.abc import Iterator

from hotstate import __version__
from hotstate.bundle.context import Context
from hotstate.errors import UserError
from hotstate.fs.files import write_line
from hotstate.json_types import JsonObject
from hotstate.layout import MAX_MESSAGE_BYTES
from hotstate.mcp.tools import INSTRUCTIONS, offered
from hotstate.text.invisible import visible
from hotstate.text.secrets import mask

_VERSIONS = ("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05")
_VERSION_WITH_BATCHES, _FIRST_VERSION_WITHOUT_NULL_IDS = "2025-03-26", "2025-11-25"
PARSE_ERROR, INVALID_REQUEST, NO_SUCH_METHOD, INVALID_PARAMS, INTERNAL_ERROR = (
    -32700, -32600, -32601, -32602, -32603,
)  # fmt: skip


class Server:
    def __init__(self, context: Context, profile: str = "write", evidence: bool = False) -> None:
        self._context = context
        self._tools = offered(profile, evidence)
        self._may_read_chats, self._is_read_only = evidence, profile == "read"
        self._version = ""  # until the client has said which it speaks

    def answer(self, line: bytes | None) -> JsonObject | list[JsonObject] | None:
        """The reply to one line (None if it was over the limit); a notification gets none."""
        if line is None:
            return self._error(None, INVALID_REQUEST, f"Over {MAX_MESSAGE_BYTES >> 20} MB.")
        try:
            message = json.loads(line)
        except (ValueError, RecursionError):
            return self._error(None, PARSE_ERROR, "The message is not valid JSON.")
        if message and isinstance(message, list) and self._version == _VERSION_WITH_BATCHES:
            return [reply for reply in map(self._answer_one, message) if reply] or None
        return self._answer_one(message)

    def _answer_one(self, given: object) -> JsonObject | None:
        message = given if isinstance(given, dict) else {}
        identity = message.get("id") if type(message.get("id")) in (str, int) else None
        if "method" not in message and ("result" in message or "error" in message):
            return None
        is_request = message.get("jsonrpc") == "2.0" and isinstance(message.get("method"), str)
        if not is_request or (identity is None and "id" in message):
            return self._error(identity, INVALID_REQUEST, "Expected one JSON-RPC 2.0 request.")
        if identity is None:
            return None
        try:
            return self._dispatch(identity, message["method"], message.get("params") or {})
        except Exception as error:  # one bad call must not end the session
            return self._error(identity, INTERNAL_ERROR, f"hotstate failed: {type(error).__name__}")

    def _error(self, identity: object, code: int, message: str) -> JsonObject:
        reply = {"jsonrpc": "2.0", "id": identity, "error": {"code": code, "message": message}}
        if identity is None and self._version >= _FIRST_VERSION_WITHOUT_NULL_IDS:
            del reply["id"]
        return reply

    def _dispatch(self, identity: object, method: str, params: JsonObject) -> JsonObject:
        result: JsonObject = {}
        if not isinstance(params, dict):
            return self._error(identity, INVALID_PARAMS, "params must be an object.")
        if method == "initialize":
            asked = params.get("protocolVersion")
            self._version = str(asked) if asked in _VERSIONS else _VERSIONS[0]
            result = {
                "protocolVersion": self._version,
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "hotstate", "version": __version__},
                "instructions": INSTRUCTIONS,
            }
        elif method == "tools/list":
            result = {"tools": [tool.listing() for tool in self._tools.values()]}
        elif method == "tools/call":
            if str(params.get("name")) not in self._tools:
                return self._error(
                    identity, INVALID_PARAMS, f"The tools are: {', '.join(self._tools)}."
                )
            result = self._call(params)
        elif method != "ping":
            return self._error(identity, NO_SUCH_METHOD, "No such method.")
        return {"jsonrpc": "2.0", "id": identity, "result": result}

    def _call(self, params: JsonObject) -> JsonObject:
        start = self._context
        context = Context(start.root, start.cwd, start.program)  # the branch may have moved
        context.may_read_chats, context.is_read_only = self._may_read_chats, self._is_read_only
        meta = params.get("_meta")
        if isinstance(meta, dict) and isinstance(meta.get("sessionId"), str):
            context.chat = meta["sessionId"]
        try:
            text = self._tools[params["name"]].call(context, params.get("arguments") or {})
        except (UserError, OSError) as error:
            return {"content": [{"type": "text", "text": mask(str(error))}], "isError": True}
        return {"content": [{"type": "text", "text": visible(text)}]}


def serve(context: Context, profile: str = "write", evidence: bool = False) -> int:
    server = Server(context, profile, evidence)
    for line in _lines():
        if reply := server.answer(line):
            write_line(json.dumps(reply).encode(), sys.stdout.buffer)
    return 0


def _lines() -> Iterator[bytes | None]:
    while line := sys.stdin.buffer.readline(MAX_MESSAGE_BYTES + 1):
        if len(line) > MAX_MESSAGE_BYTES:
            while line and not line.endswith(b"\n"):
                line = sys.stdin.buffer.readline(1 << 20)
            yield None
        elif line.strip():
            yield line
