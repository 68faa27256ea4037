"""Claude Code keeps each chat as a file of JSON lines."""

import os
from collections.abc import Iterator

from hotstate.client_table import CLAUDE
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

_BOOKKEEPING = (
    "attachment", "system", "summary", "queue-operation", "last-prompt", "api-request", "progress",
    "prompt_snapshot", "file-history", "tools-used", "atis-latch", "custom-title", "ai-title",
)  # fmt: skip
# Claude Code sends some text of its own in the user's role.
_OWN_TEXTS = ("<system-reminder", "<command-", "<local-command", "<task-notification")


def find_transcripts() -> Iterator[Transcript]:
    home = os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")
    for path in transcript_files(os.path.join(home, "projects")):
        yield ClaudeTranscript(CLAUDE.name, os.path.basename(path).partition(".jsonl")[0], path)


class ClaudeTranscript(Transcript):
    def speech(self, record: JsonObject) -> Speech | None:
        kind = str(record.get("type"))
        attached = record.get("attachment", {})
        if attached.get("type") == "queued_command" and attached.get("commandMode") == "prompt":
            return [
                (USER, text_in(attached["prompt"]))
            ]  # typed in mid-turn: it has no other record
        if kind not in ("user", "assistant"):
            return [] if kind.startswith(_BOOKKEEPING) else None
        if record.get("isCompactSummary") or record.get("isMeta"):
            return []
        # In a subagent's chat, the "user" is the agent that started it.
        speaker = USER if kind == "user" and not record.get("isSidechain") else AGENT
        speech = []
        for block in _blocks(record):
            if block["type"] == "text" and not block["text"].startswith(_OWN_TEXTS):
                speech.append((speaker, block["text"]))
            elif block["type"] in ("tool_use", "tool_result"):
                speech.append((TOOL, text_in(block.get("input") or block.get("content"))))
        return speech


def _blocks(record: JsonObject) -> list[JsonObject]:
    content = record["message"]["content"]
    return [{"type": "text", "text": content}] if isinstance(content, str) else content
