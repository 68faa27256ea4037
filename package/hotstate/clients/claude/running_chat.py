"""Claude Code sends another event for a failed call. Its transcript has the token counts."""

import os

from hotstate.client_table import CLAUDE
from hotstate.clients.running_chat import RunningChat, read_transcript, records_from_end
from hotstate.clients.values import number_at, read_settings, value_at
from hotstate.fs.files import read_text
from hotstate.json_types import JsonObject

_RESERVED_TOKENS = 33_000  # it compacts this far below the window
_OUTPUT_TOKENS = 20_000  # a percentage is taken of the window without these
_COUNTS = (
    "input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens",
)  # fmt: skip


class ClaudeChat(RunningChat):
    def tokens_in_use(self, payload: JsonObject) -> int:
        for record in records_from_end(read_transcript(payload), b'"usage"'):
            tokens = sum(number_at(record, "message", "usage", count) for count in _COUNTS)
            if tokens and record.get("type") == "assistant":
                return tokens
        return 0

    def last_rewind(self, payload: JsonObject) -> str:
        """The records are a tree. After a rewind, a prompt does not descend from the one before."""
        tail = read_transcript(payload)
        prompts = (r for r in records_from_end(tail, b'"type":"user"') if _is_prompt(r))
        latest, previous = next(prompts, {}), next(prompts, {})
        record = latest
        while previous and record.get("uuid") != previous.get("uuid"):
            parent = record.get("parentUuid") or record.get("logicalParentUuid")
            end = tail.find(f'"uuid":"{record.get("uuid")}"'.encode())
            earlier = records_from_end(tail[: max(0, end)], f'"uuid":"{parent}"'.encode())
            record = next(earlier, {})
            if not record:
                return str(latest.get("uuid"))
        return ""

    def compaction_limit(self, payload: JsonObject) -> int:
        window = number_at(payload, "context_window", "context_window_size")
        window = min(window, _configured_window(str(payload.get("model"))) or window)
        limit = window - _RESERVED_TOKENS
        percent = os.environ.get("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE", "").partition(".")[0]
        if percent.isdecimal() and int(percent):
            return min(limit, (window - _OUTPUT_TOKENS) * int(percent) // 100)
        return limit


def _is_prompt(record: JsonObject) -> bool:
    is_typed = not any(map(record.get, ("isMeta", "isSidechain", "isCompactSummary")))
    is_result = "toolUseResult" in record or "sourceToolAssistantUUID" in record
    return record.get("type") == "user" and is_typed and not is_result


def _configured_window(model: str) -> int:
    """The variable wins, then the nearest settings file. 0 if nothing is set."""
    configured = os.environ.get("CLAUDE_CODE_AUTO_COMPACT_WINDOW", "")
    if configured.isdecimal():
        return int(configured)
    project = os.path.join(os.environ.get(CLAUDE.start_folder_variable, ""), CLAUDE.folder)
    files = [os.path.join(project, name) for name in ("settings.local.json", "settings.json")]
    for path in (*files, os.path.join(CLAUDE.home(), "settings.json")):
        if "autoCompactWindow" in read_text(path):
            settings = read_settings(path)
            own = value_at(settings, "modelSettings", model.partition("[")[0])
            window = number_at(own, "autoCompactWindow") or number_at(settings, "autoCompactWindow")
            if window:
                return window
    return 0


CHAT = ClaudeChat()
