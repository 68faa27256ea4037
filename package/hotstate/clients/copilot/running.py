"""Copilot as it runs. It has its own keys in events, and runs no hook after a compaction."""

import json
import os
import re

from hotstate.bundle.context import Context
from hotstate.client_table import COPILOT
from hotstate.clients.running import InstalledPlugin, Running, last_records, running
from hotstate.clients.values import marketplace_among, number_at, read_settings, table_at, value_at
from hotstate.fs.files import is_within
from hotstate.json_types import JsonObject
from hotstate.layout import SHOWN_FIRST

_ARGUMENTS = {"path": "file_path", "new_str": "new_string", "file_text": "content"}
_COMPACTED, _RESUMED = "session.compaction_complete", "session.resume"
_COMPACTS_AT_PERCENT = 80


class RunningCopilot(Running):
    client = COPILOT
    # It tells a plugin nothing of a "Yes" that holds for one session.
    trust_step = 'you start Copilot again and answer "Yes, and remember this folder"'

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

    def context_use(self, payload: JsonObject) -> tuple[int, int]:
        usage = value_at(_last(payload, "session.usage_record"), "data", "usage")
        limit = number_at(usage, "maxPromptTokens") * _COMPACTS_AT_PERCENT // 100
        return number_at(usage, "inputTokens"), limit

    def last_compaction(self, payload: JsonObject) -> str:
        return str(_last_loss(payload).get("id", ""))

    def last_rewind(self, payload: JsonObject) -> str:
        return str(_last_rewind(payload).get("id", ""))

    def is_just_resumed(self, payload: JsonObject) -> bool:
        """At the first prompt, the transcript has only the end of the earlier run."""
        ends = (_last(payload, kind) for kind in (_RESUMED, "session.shutdown"))
        compacted = str(_last_loss(payload).get("timestamp"))
        return any(str(end.get("timestamp", "")) > compacted for end in ends)

    def trusts(self, context: Context) -> bool:
        """A trusted folder covers all that is in it. A plugin's hooks run in any other too."""
        listed = read_settings(os.path.join(COPILOT.home(), "config.json")).get("trustedFolders")
        folders = map(str, listed if isinstance(listed, list) else [])
        return any(is_within(context.cwd, os.path.realpath(f)) for f in folders if os.path.isabs(f))

    def add_trust(self, home: str, folder: str) -> None:
        with open(os.path.join(home, "config.json"), "w", encoding="utf-8") as file:
            json.dump({"trustedFolders": [str(folder)]}, file)

    def events_of_project_hooks(self, context: Context) -> set[str]:
        if context.root != (context.checkout.top if context.checkout else context.cwd):
            return set()
        return running(COPILOT.host).events_of_project_hooks(context)

    def installed_plugin(self) -> InstalledPlugin | None:
        """It runs a local marketplace's plugin where it is, and copies any other."""
        settings = read_settings(os.path.join(COPILOT.home(), "settings.json"))
        if not (marketplace := marketplace_among(table_at(settings, "enabledPlugins"))):
            return None
        local = value_at(settings, "extraKnownMarketplaces", marketplace, "source", "path")
        copy = os.path.join(COPILOT.home(), "installed-plugins", marketplace, "hotstate")
        is_local = local and not os.path.isdir(copy)
        return InstalledPlugin(os.path.join(str(local), "package") if is_local else copy)


def _last_loss(payload: JsonObject) -> JsonObject:
    """The latest compaction or rewind. Each takes the note away, and runs no hook."""
    compaction = _last(payload, _COMPACTED)
    losses = [compaction if value_at(compaction, "data", "success") else {}, _last_rewind(payload)]
    return max(losses, key=lambda record: str(record.get("timestamp", "")))


def _last_rewind(payload: JsonObject) -> JsonObject:
    records = last_records(payload, '"rewind"')
    return next((r for r in records if value_at(r, "data", "infoType") == "rewind"), {})


def _last(payload: JsonObject, kind: str) -> JsonObject:
    """Of this agent: the records of subagents are in the same file."""
    records = last_records(payload, f'"{kind}"')
    own = (record for record in records if record.get("agentId") == payload.get("agent_id"))
    return next((record for record in own if record.get("type") == kind), {})


RUNNING = RunningCopilot()
