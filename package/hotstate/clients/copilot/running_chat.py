"""Copilot has its own keys in events and replies, and runs no hook after a compaction."""

import os
import re

from hotstate.client_table import COPILOT
from hotstate.clients.running_chat import RunningChat, read_transcript, records_from_end
from hotstate.clients.values import number_at, value_at
from hotstate.json_types import JsonObject
from hotstate.layout import SHOWN_FIRST

_ARGUMENTS = {"path": "file_path", "new_str": "new_string", "file_text": "content"}
_COMPACTED, _RESUMED = "session.compaction_complete", "session.resume"
_COMPACTS_AT_PERCENT = 80


class CopilotChat(RunningChat):
    def translate_event(self, payload: JsonObject) -> JsonObject:
        keys = ("parent_agent_id", "session_id", "sessionId")  # a subagent has a session of its own
        chat = str(next(filter(None, map(payload.get, keys)), ""))
        event = payload | {
            "session_id": chat,
            "transcript_path": os.path.join(COPILOT.home(), "session-state", chat, "events.jsonl"),
            "tool_response": value_at(payload, "tool_result", "text_result_for_llm"),
        }
        if payload.get("source") == "new":
            event["source"] = "startup"
        tool, given = str(payload.get("tool_name")), payload.get("tool_input")
        if isinstance(given, str):
            event |= {"tool_name": "apply_patch", "tool_input": {"command": given}}
        elif "-" in tool:
            event["tool_name"] = f"mcp__{tool.replace('-', '__', 1)}"
        elif isinstance(given, dict):
            event["tool_input"] = {_ARGUMENTS.get(key, key): value for key, value in given.items()}
        return event

    def translate_reply(self, reply: JsonObject) -> JsonObject:
        text = value_at(reply, "hookSpecificOutput", "additionalContext")
        if warning := reply.get("systemMessage"):  # which Copilot does not display
            reply = reply | {SHOWN_FIRST: {"type": "progress", "message": warning}}
        return reply | {"additionalContext": text} if text else reply

    def call_succeeded(self, payload: JsonObject) -> bool:
        return not re.search(r"exit code -?[1-9]\d*>\s*$", str(payload.get("tool_response"))[-99:])

    def tokens_in_use(self, payload: JsonObject) -> int:
        return number_at(_last(payload, "session.usage_record"), "data", "usage", "inputTokens")

    def compaction_limit(self, payload: JsonObject) -> int:
        usage = value_at(_last(payload, "session.usage_record"), "data", "usage")
        return number_at(usage, "maxPromptTokens") * _COMPACTS_AT_PERCENT // 100

    def last_compaction(self, payload: JsonObject) -> str:
        return str(_last_loss(payload).get("id", ""))

    def last_rewind(self, payload: JsonObject) -> str:
        return str(_last_rewind(payload).get("id", ""))

    def is_just_resumed(self, payload: JsonObject) -> bool:
        """At the first prompt, the transcript has only the end of the earlier run."""
        ends = (_last(payload, kind) for kind in (_RESUMED, "session.shutdown"))
        compacted = str(_last_loss(payload).get("timestamp"))
        return any(str(end.get("timestamp", "")) > compacted for end in ends)


def _last_loss(payload: JsonObject) -> JsonObject:
    """The latest compaction or rewind. Each takes the note away, and runs no hook."""
    compaction = _last(payload, _COMPACTED)
    losses = [compaction if value_at(compaction, "data", "success") else {}, _last_rewind(payload)]
    return max(losses, key=lambda record: str(record.get("timestamp", "")))


def _last_rewind(payload: JsonObject) -> JsonObject:
    records = records_from_end(read_transcript(payload), b'"rewind"')
    return next((r for r in records if value_at(r, "data", "infoType") == "rewind"), {})


def _last(payload: JsonObject, kind: str) -> JsonObject:
    """Of this agent: the records of subagents are in the same file."""
    records = records_from_end(read_transcript(payload), f'"{kind}"'.encode())
    own = (record for record in records if record.get("agentId") == payload.get("agent_id"))
    return next((record for record in own if record.get("type") == kind), {})


CHAT = CopilotChat()
