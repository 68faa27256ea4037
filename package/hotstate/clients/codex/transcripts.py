"""Codex keeps each chat as a "rollout" file of JSON lines."""

import json
import os
import re
from collections.abc import Iterator

from hotstate.client_table import CODEX
from hotstate.clients.transcript import (
    AGENT,
    TOOL,
    USER,
    Origin,
    Speech,
    Step,
    Transcript,
    exit_status,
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


_SHELL_TOOLS = ("exec_command", "shell", "shell_command")
_COMMAND_IN_SCRIPT = r'\bcmd"?\s*:\s*("(?:\\.|[^"\\])*")'


def find_transcripts() -> Iterator[Transcript]:
    for folder in ("sessions", "archived_sessions"):
        for path in transcript_files(os.path.join(CODEX.home(), folder)):
            name = os.path.basename(path).partition(".jsonl")[0]
            yield Rollout(CODEX.name, name[-36:] if name.startswith("rollout-") else name, path)


class Rollout(Transcript):
    compaction_marker = b'"compacted"'

    def origin_in(self, record: JsonObject) -> Origin:
        meta = record["payload"]
        # A source that is an object names a subagent or one of Codex's own background jobs.
        is_background = isinstance(meta.get("source"), dict)
        is_background |= meta.get("thread_source") not in (None, "user")
        # After a revert, the file's name ends in another id than the thread's.
        return Origin(str(meta["cwd"]), str(meta.get("id") or self.chat), is_background)

    def may_have_request_or_edit(self, line: bytes) -> bool:
        start = line[:500]  # a record's type and role come before its text
        return b'"user"' in start or b'"FileChange"' in start

    def steps(self, record: JsonObject) -> list[Step]:
        payload = record.get("payload") or {}
        kind = payload.get("type")
        if record.get("type") == "compacted":
            return [Step(Step.COMPACTION)]
        if kind == "task_complete":  # it is also written after an error, and after a compaction
            is_answered = payload.get("last_agent_message") and not payload.get("error")
            return [Step(Step.TURN_END)] if is_answered else []
        if kind == "item_completed":
            return _completed(payload["item"])
        if kind in ("function_call", "custom_tool_call"):
            return _started(payload)
        if kind == "function_call_output":
            header = text_in(payload.get("output"))[:300].partition("\nOutput:")[0]
            if code := re.search(r"(?m)^(?:Process exited with code|Exit code:) (-?\d+)$", header):
                return [Step(Step.RESULT, call=payload["call_id"], status=int(code[1]))]
        return []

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
        if not _was_typed(payload, text):
            return []
        # In a subagent's chat, the "user" is the agent that started it.
        return [(AGENT if self.origin.is_background else USER, text)]


def _was_typed(message: JsonObject, text: str) -> bool:
    if message.get("role") != "user":
        return False
    details = message.get("internal_chat_message_metadata_passthrough", {})
    origins = details.get("content_item_kinds")
    return "user.text" in origins if origins else not text.startswith(_OWN_TEXTS)


def _started(call: JsonObject) -> list[Step]:
    """A command that is refused, or still runs, has no other record than this."""
    if call["name"] in _SHELL_TOOLS:
        arguments = json.loads(call["arguments"])
        command = _command_line(arguments.get("cmd") or arguments["command"])
        return [Step(Step.COMMAND, command, call["call_id"])]
    if call["name"] == "exec" and (quoted := re.findall(_COMMAND_IN_SCRIPT, call["input"])):
        return [Step(Step.COMMAND, json.loads(command)) for command in quoted]
    return [Step(Step.OTHER_CALL, f"{call.get('namespace', '')} {call['name']}")]


def _completed(item: JsonObject) -> list[Step]:
    if item["type"] == "CommandExecution":
        status = exit_status(item.get("exit_code"))
        return [Step(Step.RESULT, _command_line(item["command"]), item["id"], status)]
    if item["type"] == "FileChange" and item.get("status") == "completed":
        moved_to = [change.get("move_path") for change in item["changes"].values()]
        return [Step(Step.FILE_CHANGE, path) for path in (*item["changes"], *moved_to) if path]
    return []


def _command_line(command: str | list[str]) -> str:
    if isinstance(command, str):
        return command
    is_for_shell = len(command) > 2 and command[-2].lower() in ("-c", "-lc", "-command", "/c")
    return command[-1] if is_for_shell else " ".join(command)
