"""Copilot CLI keeps each chat, with those of its subagents, as a file of JSON lines."""

import glob
import os
import re
from collections.abc import Iterator

from hotstate.client_table import COPILOT
from hotstate.clients.transcript import AGENT, TOOL, USER, Origin, Step, Transcript
from hotstate.clients.values import exit_status, is_refusal, text_in
from hotstate.fs.files import is_link
from hotstate.json_types import JsonObject
from hotstate.text.client_text import typed_part

_SAID = r"(?s)(?:User (?:responded|selected)|(?:The user rejected|Plan not).{0,40}feedback):\s*(.+)"
_ADDED_BY_HOOKS = r'(?s)\n\nTool "[^"]+" \w+\. Additional guidance from .*'
_SQL_TEXT = r"'((?:[^']|'')*)'"
_INSERTED_TODOS = r"(?is)INSERT[\w ]+todos ?\(id, ?title.*?VALUES(.*?\))\s*(?:;|$)"


def find_transcripts() -> Iterator[Transcript]:
    pattern = os.path.join(glob.escape(COPILOT.home()), "session-state", "*", "events.jsonl")
    for path in glob.glob(pattern):
        if os.path.isfile(path) and not is_link(path):
            yield Events(COPILOT.name, os.path.basename(os.path.dirname(path)), path)


class Events(Transcript):
    compaction_marker = "session.compaction_complete"

    def origin_in(self, record: JsonObject) -> Origin:
        return Origin(str(record["data"]["context"]["cwd"]), self.chat)

    def may_have_request_or_edit(self, line: bytes) -> bool:
        wanted = rb'"user\.message"|"fileEdits"|[Uu]ser (?:re|sel|feed)|todo|ask_user|exit_plan'
        return bool(re.search(wanted, line[: self.head_bytes]))

    def steps(self, record: JsonObject) -> Iterator[Step]:
        """Other types repeat these, or hold the system prompt and the replies of hooks."""
        kind, data = record["type"], record["data"]
        is_main = "agentId" not in record
        if kind == "user.message" and is_main and data.get("source") in (None, "user"):
            yield Step(USER, typed_part(data["content"]))
        elif kind == "assistant.message":
            yield Step(AGENT if is_main else TOOL, data["content"])
            if is_main:
                calls = [step for call in data.get("toolRequests") or () for step in _call(call)]
                yield from calls or [Step(Step.TURN_END)]
        elif kind == "tool.execution_start" and data["toolName"] == "ask_user":
            # The other arguments are a schema for the answer.
            yield Step(AGENT, text_in(data["arguments"].get("message") or data["arguments"]))
        elif kind == "tool.execution_start":
            yield Step(TOOL, text_in(data["arguments"]))
        elif kind == "tool.execution_complete":
            yield from _completed(data, is_main)
        elif kind == "session.compaction_complete" and is_main and data.get("success"):
            yield Step(Step.COMPACTION)


def _completed(data: JsonObject, is_main: bool) -> Iterator[Step]:
    text = data.get("result", {}).get("content") or data.get("error", {}).get("message", "")
    text = re.sub(_ADDED_BY_HOOKS, "", text)
    said = None if "shellExecution" in data else re.fullmatch(_SAID, text)
    yield Step(USER, said[1]) if said else Step(TOOL, text)
    yield from (Step(Step.FILE_CHANGE, edit["path"]) for edit in data.get("fileEdits", ()))
    if is_main:
        status = exit_status(data.get("shellExecution", {}).get("exitCode"))
        failed, refused = not data.get("success"), is_refusal(text_in(data.get("error")))
        yield Step(Step.RESULT, "", data["toolCallId"], status, failed, refused)


def _call(request: JsonObject) -> list[Step]:
    name, arguments, call = request["name"], request.get("arguments"), request["toolCallId"]
    if name in ("bash", "powershell"):
        return [Step(Step.COMMAND, request["arguments"]["command"], call)]
    steps = [Step(Step.OTHER_CALL, name)]
    if name in ("update_todo", "exit_plan_mode"):
        steps.append(Step(Step.PLAN, text_in(arguments), call))
    return steps + (_todos(request["arguments"]["query"]) if name == "sql" else [])


def _todos(query: str) -> list[Step]:
    """Its to-do list is a table. This reads the statements that add rows and set a status."""
    steps = []
    for values in re.findall(_INSERTED_TODOS, query):
        rows = re.findall(rf"\(\s*{_SQL_TEXT}\s*,\s*{_SQL_TEXT}", values)
        steps += [Step(Step.PLAN_ITEM, title.replace("''", "'"), key) for key, title in rows]
    for status, rest in re.findall(r"(?i)UPDATE todos SET status ?= ?'(\w+)'([^;]*)", query):
        progress = {"done": "completed", "blocked": "pending"}.get(status, status)
        keys = re.findall(_SQL_TEXT, rest)
        steps += [Step(Step.PLAN_ITEM, call=key, progress=progress) for key in keys]
    return steps
