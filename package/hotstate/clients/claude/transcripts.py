"""Claude Code keeps each chat as a file of JSON lines."""

import os
import re
from collections.abc import Iterator

from hotstate.client_table import CLAUDE, EDIT, SHELL
from hotstate.clients.transcript import (
    AGENT,
    TOOL,
    USER,
    Origin,
    Speech,
    Step,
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
_OWN_TEXTS = (
    "<system-reminder", "<command-", "<local-command", "<task-notification", "<bash-stdout",
    "<bash-stderr", "[Request interrupted",
)  # fmt: skip


def find_transcripts() -> Iterator[Transcript]:
    for path in transcript_files(os.path.join(CLAUDE.home(), "projects")):
        yield ClaudeTranscript(CLAUDE.name, os.path.basename(path).partition(".jsonl")[0], path)


class ClaudeTranscript(Transcript):
    compaction_marker = b'"compact_boundary"'

    def origin_in(self, record: JsonObject) -> Origin:
        return Origin(str(record["cwd"]), self.chat, bool(record.get("isSidechain")))

    def may_have_request_or_edit(self, line: bytes) -> bool:
        start = line[:1500]  # a record's type and role come before its text
        if b'"tool_result"' in start:
            return b"<tool_use_error>" in start  # an edit may have failed
        if b'"tool_use"' in start:
            return b'"file_path"' in line or b'"notebook_path"' in line
        return b'"user"' in start or b'"queued_command"' in start

    def steps(self, record: JsonObject) -> list[Step]:
        if record.get("subtype") == "compact_boundary":
            return [Step(Step.COMPACTION)]
        if record.get("type") not in ("user", "assistant") or record.get("isSidechain"):
            return []
        steps = []
        for block in _blocks(record):
            if block["type"] == "tool_use":
                steps.append(_call(block))
            elif block["type"] == "tool_result":
                steps.append(_result(block, record.get("toolUseResult")))
        if record["message"].get("stop_reason") == "end_turn" and not _is_from_client(record):
            steps.append(Step(Step.TURN_END))
        return steps

    def speech(self, record: JsonObject) -> Speech | None:
        kind = str(record.get("type"))
        attached = record.get("attachment", {})
        if attached.get("type") == "queued_command" and attached.get("commandMode") == "prompt":
            return [(USER, text_in(attached["prompt"]))]  # typed in mid-turn: its only record
        if kind not in ("user", "assistant"):
            return [] if kind.startswith(_BOOKKEEPING) else None
        if record.get("isCompactSummary") or record.get("isMeta") or _is_from_client(record):
            return []
        # In a subagent's chat, the "user" is the agent that started it.
        speaker = USER if kind == "user" and not record.get("isSidechain") else AGENT
        speech = []
        for block in _blocks(record):
            if block["type"] == "text" and not block["text"].startswith(_OWN_TEXTS):
                speech.append((speaker, block["text"]))
            elif block["type"] == "text" and (command := _slash_command(block["text"])):
                speech.append((speaker, command))
            elif block["type"] in ("tool_use", "tool_result"):
                speech.append((TOOL, text_in(block.get("input") or block.get("content"))))
        return speech


def _blocks(record: JsonObject) -> list[JsonObject]:
    content = record["message"]["content"]
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _is_from_client(record: JsonObject) -> bool:
    """Claude Code writes an API error, such as a usage limit, as a reply of the agent."""
    return bool(record.get("isApiErrorMessage")) or record["message"].get("model") == "<synthetic>"


def _slash_command(text: str) -> str:
    """A command with arguments is a request. One without, such as /clear, says nothing."""
    pattern = r"(?s)<command-name>(.*?)</command-name>.*<command-args>(.+)</command-args>"
    match = re.search(pattern, text) if text.startswith("<command-") else None
    return f"{match[1]} {match[2]}" if match else ""


def _call(block: JsonObject) -> Step:
    name, arguments = block["name"], block["input"]
    if name in CLAUDE.tools[SHELL]:
        return Step(Step.COMMAND, arguments["command"], block["id"])
    if name in CLAUDE.tools[EDIT]:
        path = arguments.get("file_path") or arguments["notebook_path"]
        return Step(Step.FILE_CHANGE, path, block["id"])
    return Step(Step.OTHER_CALL, name)


def _result(block: JsonObject, details: object) -> Step:
    call = block["tool_use_id"]
    if block.get("is_error"):
        code = re.match(r"Exit code (\d+)", text_in(block.get("content")))
        return Step(Step.RESULT, call=call, status=int(code[1]) if code else None, failed=True)
    unknown = ("backgroundTaskId", "interrupted", "exitMeaning", "returnCodeInterpretation")
    is_unknown = isinstance(details, dict) and any(map(details.get, unknown))
    return Step(Step.RESULT, call=call, status=None if is_unknown else 0)
