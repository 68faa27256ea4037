"""The entry point for MCP clients: JSON-RPC on stdio, one message per line."""

import json
import os
import sys
from dataclasses import dataclass
from urllib.parse import unquote, urlparse

from hotstate import __version__
from hotstate.bundle.context import Context
from hotstate.clients.values import value_at
from hotstate.errors import UserError
from hotstate.fs.files import write_line
from hotstate.json_types import JsonObject
from hotstate.layout import MAX_MESSAGE_BYTES, UNASKED_TOOLS
from hotstate.mcp.tools import INSTRUCTIONS, Tool, offered
from hotstate.text.invisible import visible
from hotstate.text.secrets import mask

# A server that declares this capability gets the chat's folder and sandbox with each call.
CODEX_SANDBOX = "codex/sandbox-state-meta"
_STATELESS = "2026-07-28"  # it has no `initialize`: each request names its version
_META = "io.modelcontextprotocol/"
_UNSUPPORTED_VERSION = -32022
_CAPABILITIES: JsonObject = {"tools": {}, "experimental": {CODEX_SANDBOX: {}}}
_SERVER_INFO = {"name": "hotstate", "version": __version__}
_VERSIONS = ("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05")
_VERSION_WITH_BATCHES, _FIRST_VERSION_WITHOUT_NULL_IDS = "2025-03-26", "2025-11-25"
PARSE_ERROR, INVALID_REQUEST, NO_SUCH_METHOD, INVALID_PARAMS, INTERNAL_ERROR = (
    -32700, -32600, -32601, -32602, -32603,
)  # fmt: skip


@dataclass(frozen=True)
class Caller:
    """Who made a tool call. It always comes from the client, never from the model's arguments."""

    folder: str = ""
    chat: str = ""
    subagent: str = ""
    is_read_only: bool = False


def codex_caller(meta: JsonObject) -> Caller:
    """Other clients send none of these keys."""
    chat, thread = (str(meta.get(key) or "") for key in ("sessionId", "threadId"))
    subagent = thread if chat and thread != chat else ""
    address = value_at(meta, CODEX_SANDBOX, "sandboxCwd")
    if not isinstance(address, str):
        return Caller("", chat, subagent)
    host, path = urlparse(address)[1:3]
    folder = unquote(f"//{host}{path}" if host else path[1:] if os.name == "nt" else path)
    files = value_at(meta, CODEX_SANDBOX, "permissionProfile", "file_system")
    entries = value_at(files, "entries")
    may_write = isinstance(entries, list) and any(value_at(e, "access") == "write" for e in entries)
    return Caller(folder, chat, subagent, value_at(files, "type") == "restricted" and not may_write)


class Server:
    instructions = INSTRUCTIONS

    def __init__(self, context: Context, profile: str = "write", evidence: bool = False) -> None:
        self.start, self.tools = context, offered(profile, evidence)
        self._may_read_chats, self._is_read_only = evidence, profile == "read"
        self._version = ""  # until the client has said which it speaks

    def serve(self) -> int:
        while line := sys.stdin.buffer.readline(MAX_MESSAGE_BYTES + 1):
            is_too_long = len(line) > MAX_MESSAGE_BYTES
            while is_too_long and line and not line.endswith(b"\n"):
                line = sys.stdin.buffer.readline(1 << 20)
            if (is_too_long or line.strip()) and (
                reply := self.answer(None if is_too_long else line)
            ):
                write_line(json.dumps(reply).encode(), sys.stdout.buffer)
        return 0

    def listing(self) -> list[JsonObject]:
        return [tool.listing() for tool in self.tools.values()]

    def caller_of(self, meta: JsonObject, arguments: JsonObject) -> Caller:
        return codex_caller(meta)

    def context_for(self, caller: Caller) -> Context:
        """A new one for each call, as the branch may have moved."""
        context = Context(self.start.root, caller.folder or self.start.cwd, self.start.program)
        context.is_read_only = self._is_read_only
        return context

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
        meta = params["_meta"] if isinstance(params.get("_meta"), dict) else {}
        version = meta.get(_META + "protocolVersion")
        if version not in (None, _STATELESS, *_VERSIONS):
            reply = self._error(identity, _UNSUPPORTED_VERSION, "Unsupported protocol version")
            reply["error"]["data"] = {"supported": [_STATELESS, *_VERSIONS], "requested": version}
            return reply
        described: JsonObject = {"capabilities": _CAPABILITIES}
        described |= {"instructions": self.instructions} if self.instructions else {}
        if method == "initialize":
            asked = params.get("protocolVersion")
            self._version = str(asked) if asked in _VERSIONS else _VERSIONS[0]
            result = {"protocolVersion": self._version, "serverInfo": _SERVER_INFO, **described}
        elif method == "server/discover":
            result = {"supportedVersions": [_STATELESS, *_VERSIONS], **described}
        elif method == "tools/list":
            result = {"tools": self.listing()}
        elif method == "tools/call":
            if str(params.get("name")) not in self.tools:
                message = f"The tools are: {', '.join(self.tools)}."
                return self._error(identity, INVALID_PARAMS, message)
            result = self._call(self.tools[params["name"]], meta, params.get("arguments") or {})
        elif method != "ping":
            return self._error(identity, NO_SUCH_METHOD, "No such method.")
        if version == _STATELESS or method == "server/discover":
            result |= {"resultType": "complete", "_meta": {_META + "serverInfo": _SERVER_INFO}}
            if method in ("server/discover", "tools/list"):
                result |= {"ttlMs": 0, "cacheScope": "private"}
        return {"jsonrpc": "2.0", "id": identity, "result": result}

    def _call(self, tool: Tool, meta: JsonObject, arguments: object) -> JsonObject:
        try:
            caller = self.caller_of(meta, arguments if isinstance(arguments, dict) else {})
            context = self.context_for(caller)
            if caller.chat:
                context.chat, context.subagent = caller.chat, caller.subagent
            context.may_read_chats = self._may_read_chats
            context.may_change_team = tool.name not in UNASKED_TOOLS
            context.is_read_only |= caller.is_read_only
            text = tool.call(context, arguments)
        except (UserError, OSError) as error:
            return {"content": [{"type": "text", "text": mask(str(error))}], "isError": True}
        return {"content": [{"type": "text", "text": visible(text)}]}
