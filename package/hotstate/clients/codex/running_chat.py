"""Codex's tool events have no exit status and no token counts, but its transcript has them."""

import os
import re

from hotstate.bundle.checkout import ancestors
from hotstate.client_table import CODEX
from hotstate.clients.running_chat import RunningChat, read_transcript, records_from_end
from hotstate.clients.values import number_at, value_at
from hotstate.fs.files import read_text
from hotstate.json_types import JsonObject

_LIMIT_SETTING = r"(?m)^\s*model_auto_compact_token_limit\s*=\s*(\d[\d_]*)"


class CodexChat(RunningChat):
    def call_succeeded(self, payload: JsonObject) -> bool:
        call = str(payload.get("tool_use_id"))
        for record in records_from_end(read_transcript(payload), b'"item_completed"'):
            if value_at(record, "payload", "item", "id") == call:
                return value_at(record, "payload", "item", "status") == "completed"
        return False  # a command that the sandbox may have refused gets no record

    def last_compaction(self, payload: JsonObject) -> str:
        """The session hook runs after the main chat's, but not after a subagent's."""
        tail = read_transcript(payload) if payload.get("agent_id") else b""
        found = (r for r in records_from_end(tail, b'"compacted"') if r.get("type") == "compacted")
        return str(next(found, {}).get("timestamp", ""))

    def tokens_in_use(self, payload: JsonObject) -> int:
        """Two kinds of record have it, and either may be a request behind. The last is right."""
        for record in records_from_end(read_transcript(payload), b'"total_tokens"'):
            older = number_at(record, "payload", "info", "last_token_usage", "total_tokens")
            if tokens := number_at(record, "payload", "usage", "total_tokens") or older:
                return tokens
        return 0

    def compaction_limit(self, payload: JsonObject) -> int:
        key = "model_context_window"
        for record in records_from_end(read_transcript(payload), f'"{key}"'.encode()):
            window = number_at(record, "payload", "info", key) or number_at(record, "payload", key)
            if window:
                default = window * 90 // 95  # the window that Codex reports is 95% of the model's
                return min(default, _configured_limit() or default)
        return 0


def _configured_limit() -> int:
    """The nearest config wins. Importing `tomllib` would take a third of the hook's time."""
    folders = [os.path.join(folder, CODEX.folder) for folder in ancestors(os.getcwd())]
    for folder in filter(os.path.isdir, (*folders, CODEX.home())):
        top_level = read_text(os.path.join(folder, "config.toml")).partition("\n[")[0]
        if found := re.search(_LIMIT_SETTING, top_level):
            return int(found[1].replace("_", ""))
    return 0


CHAT = CodexChat()
