"""Claude Code sends another event for a failed call. Its transcript has the token counts."""

import os

from hotstate.clients.running_chat import RunningChat, number_at, records_from_end, transcript_tail
from hotstate.json_types import JsonObject

_RESERVED_TOKENS = 33_000  # it compacts this far below the window
_COUNTS = (
    "input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens",
)  # fmt: skip


class ClaudeChat(RunningChat):
    def tokens_in_use(self, payload: JsonObject) -> int:
        for record in records_from_end(transcript_tail(payload), b'"usage"'):
            tokens = sum(number_at(record, "message", "usage", count) for count in _COUNTS)
            if tokens and record.get("type") == "assistant":
                return tokens
        return 0

    def compaction_limit(self, payload: JsonObject) -> int:
        window = number_at(payload, "context_window", "context_window_size")
        configured = os.environ.get("CLAUDE_CODE_AUTO_COMPACT_WINDOW", "")
        if configured.isdecimal():
            window = min(window, int(configured))
        return window - _RESERVED_TOKENS


CHAT = ClaudeChat()
