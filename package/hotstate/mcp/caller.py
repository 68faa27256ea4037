"""Who made a tool call. It always comes from the client, and never from the model's arguments."""

import os
from dataclasses import dataclass
from urllib.parse import unquote, urlparse

from hotstate.clients.running_chat import value_at
from hotstate.json_types import JsonObject

# A server that declares this capability gets the chat's folder and sandbox with each call.
CODEX_SANDBOX = "codex/sandbox-state-meta"


@dataclass(frozen=True)
class Caller:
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
