"""Where Codex and Claude Code keep their chats, and who says what in a record."""

import json
import os
from collections.abc import Callable, Iterator

from hotstate.fs.files import Folder
from hotstate.json_types import JsonObject

Speech = list[tuple[str, str]]  # speaker and text


class Client:
    def __init__(
        self,
        variable: str,
        home: str,
        folders: tuple[str, ...],
        read: Callable[[JsonObject], Speech | None],
    ) -> None:
        self._variable, self._home, self._folders = variable, home, folders
        self.read = read  # gives None for a record of an unknown type

    def files(self) -> Iterator[str]:
        home = os.environ.get(self._variable) or os.path.expanduser(f"~/{self._home}")
        for folder in self._folders:
            root = Folder(os.path.realpath(os.path.join(home, folder)))
            for name in root.walk():
                path = os.path.join(root.root, name)
                if (
                    name.endswith((".jsonl", ".jsonl.zst"))
                    and os.path.isfile(path)
                    and not os.path.islink(path)
                ):
                    yield path


def chat_of(path: str) -> str:
    """The chat's id, which ends the file's name."""
    name = os.path.basename(path).partition(".jsonl")[0]
    return name[-36:] if name.startswith("rollout-") else name


def start_folder(path: str) -> str:
    """The folder that a chat started in; "" if its first records don't say."""
    with open(path, "rb") as file:
        for _ in range(200):
            line = file.readline(1 << 22)
            try:
                record = json.loads(line) if b'"cwd"' in line else {}
                folder = record.get("cwd") or record["payload"]["cwd"]
            except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
                continue
            return str(folder).replace("\0", "")
    return ""


def _text(value: object) -> str:
    """The words in a string, a list of content blocks, or a tool's arguments."""
    if isinstance(value, dict):
        if "image" in str(value.get("type")):
            return ""
        value = [value["text"]] if "text" in value else list(value.values())
    if isinstance(value, list):
        return "\n".join(filter(None, map(_text, value)))
    return value if isinstance(value, str) else ""


_CODEX_BOOKKEEPING = {
    "session_meta", "event_msg", "turn_context", "world_state", "compacted", "token_usage_record",
    "reasoning", "compaction", "web_search_call", "ghost_snapshot",
}  # fmt: skip
_CODEX_WRAPPERS = ("<environment_context", "<user_instructions", "# AGENTS.md", "<skill", "<hook_")


def _read_codex(record: JsonObject) -> Speech | None:
    payload = record.get("payload") or {}
    kind = payload.get("type") if record.get("type") == "response_item" else record.get("type")
    if kind in ("function_call", "custom_tool_call"):
        try:
            return [("tool", _text(json.loads(payload["arguments"])))]
        except (KeyError, ValueError):
            return [("tool", _text(payload.get("input") or payload.get("arguments")))]
    if kind in ("function_call_output", "custom_tool_call_output"):
        return [("tool", _text(payload.get("output")))]
    if kind != "message":
        return [] if kind in _CODEX_BOOKKEEPING else None
    text = _text(payload.get("content"))
    if payload.get("role") == "assistant":
        return [] if record.get("metadata", {}).get("compaction_output") else [("agent", text)]
    origins = payload.get("internal_chat_message_metadata_passthrough", {}).get(
        "content_item_kinds"
    )
    typed = "user.text" in origins if origins else not text.startswith(_CODEX_WRAPPERS)
    return [("user", text)] if payload.get("role") == "user" and typed else []


_CLAUDE_BOOKKEEPING = (
    "attachment", "system", "summary", "queue-operation", "last-prompt", "api-request", "progress",
    "prompt_snapshot", "file-history", "tools-used", "atis-latch", "custom-title", "ai-title",
)  # fmt: skip
_CLAUDE_WRAPPERS = ("<system-reminder", "<command-", "<local-command", "<task-notification")


def _read_claude(record: JsonObject) -> Speech | None:
    kind = str(record.get("type"))
    attached = record.get("attachment", {})
    if attached.get("type") == "queued_command" and attached.get("commandMode") == "prompt":
        return [("user", _text(attached["prompt"]))]  # typed in mid-turn: it gets no `user` record
    if kind not in ("user", "assistant"):
        return [] if kind.startswith(_CLAUDE_BOOKKEEPING) else None
    if record.get("isCompactSummary") or record.get("isMeta"):
        return []
    # In a subagent's chat, the "user" is the agent that started it.
    speaker = "user" if kind == "user" and not record.get("isSidechain") else "agent"
    content = record["message"]["content"]
    speech = []
    for block in [{"type": "text", "text": content}] if isinstance(content, str) else content:
        if block["type"] == "text" and not block["text"].startswith(_CLAUDE_WRAPPERS):
            speech.append((speaker, block["text"]))
        elif block["type"] in ("tool_use", "tool_result"):
            speech.append(("tool", _text(block.get("input") or block.get("content"))))
    return speech


CLIENTS = {
    "codex": Client("CODEX_HOME", ".codex", ("sessions", "archived_sessions"), _read_codex),
    "claude": Client("CLAUDE_CONFIG_DIR", ".claude", ("projects",), _read_claude),
}
