"""Codex keeps each chat as a "rollout" file of JSON lines."""

import json
import os
from collections.abc import Iterator

from hotstate.client_table import CODEX
from hotstate.clients.transcript import (
    AGENT,
    TOOL,
    USER,
    Speech,
    Transcript,
    text_in,
    transcript_files,
)
from hotstate.json_types import JsonObject

_BOOKKEEPING = {
    "session_meta", "event_msg", "turn_context", "world_state", "compacted", "token_usage_record",
    "reasoning", "compaction", "web_search_call", "ghost_snapshot",
}  # fmt: skip
# Codex sends some text of its own in the user's role.
_OWN_TEXTS = ("<environment_context", "<user_instructions", "# AGENTS.md", "<skill", "<hook_")


def codex_home() -> str:
    return os.environ.get("CODEX_HOME") or os.path.expanduser("~/.codex")


def find_transcripts() -> Iterator[Transcript]:
    for folder in ("sessions", "archived_sessions"):
        for path in transcript_files(os.path.join(codex_home(), folder)):
            name = os.path.basename(path).partition(".jsonl")[0]
            yield Rollout(CODEX.name, name[-36:] if name.startswith("rollout-") else name, path)


class Rollout(Transcript):
    def speech(self, record: JsonObject) -> Speech | None:
        payload = record.get("payload") or {}
        kind = payload.get("type") if record.get("type") == "response_item" else record.get("type")
        if kind in ("function_call", "custom_tool_call"):
            try:
                return [(TOOL, text_in(json.loads(payload["arguments"])))]
            except (KeyError, ValueError):
                return [(TOOL, text_in(payload.get("input") or payload.get("arguments")))]
        if kind in ("function_call_output", "custom_tool_call_output"):
            return [(TOOL, text_in(payload.get("output")))]
        if kind != "message":
            return [] if kind in _BOOKKEEPING else None
        text = text_in(payload.get("content"))
        if payload.get("role") == "assistant":
            return [] if record.get("metadata", {}).get("compaction_output") else [(AGENT, text)]
        return [(USER, text)] if _was_typed(payload, text) else []


def _was_typed(message: JsonObject, text: str) -> bool:
    if message.get("role") != "user":
        return False
    details = message.get("internal_chat_message_metadata_passthrough", {})
    origins = details.get("content_item_kinds")
    return "user.text" in origins if origins else not text.startswith(_OWN_TEXTS)
