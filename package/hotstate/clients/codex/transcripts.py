"""Codex keeps each chat as a "rollout" file of JSON lines."""

import contextlib
import json
import os
import re
from collections.abc import Iterator

from hotstate.client_table import CODEX
from hotstate.clients.transcript import AGENT, TOOL, USER, Origin, Step, Transcript, plan_of
from hotstate.clients.values import (
    MALFORMED,
    answer_to,
    exit_status,
    is_refusal,
    number_at,
    text_in,
)
from hotstate.json_types import JsonObject
from hotstate.layout import MAX_MESSAGE_BYTES
from hotstate.text.client_text import typed_part

_BOOKKEEPING = {
    "session_meta", "event_msg", "turn_context", "world_state", "compacted", "token_usage_record",
    "reasoning", "compaction", "web_search_call", "ghost_snapshot",
}  # fmt: skip
_SHELL_TOOLS = ("exec_command", "shell", "shell_command")
_QUOTED = r'"?\s*:\s*("(?:\\.|[^"\\])*")'  # what follows a key in a script
_PATCHED_FILE = r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$"
_OUTPUTS = ("function_call_output", "custom_tool_call_output")
# The first value of "type", "role" or "name" (all end in e) that says what a record is.
# The last line has the most common records, so that the search stops early in those.
_KIND = re.compile(
    rb'e": ?"(?:(?P<wanted>user"|FileChange"|apply_patch"|update_plan|request_user_input)'
    rb'|(?P<output>function_call_output"|custom_tool_call_output")'
    rb'|CommandExecution"|exec_command"|reasoning"|token_count"|token_usage_record")'
)
_PICKED_ANSWERS = r"(?s)\s*<(send_user_message_question_reply)>(.*)</\1>\s*"
_ROLLBACK = b'"thread_rolled_back"'


def find_transcripts() -> Iterator[Transcript]:
    for folder in ("sessions", "archived_sessions"):
        for path in Transcript.files_in(os.path.join(CODEX.home(), folder)):
            name = os.path.basename(path).partition(".jsonl")[0]
            yield Rollout(CODEX.name, name[-36:] if name.startswith("rollout-") else name, path)


class Rollout(Transcript):
    compaction_marker = "compacted"
    head_bytes = 500
    _base: tuple[object, int] = None, 0  # the thread that it goes on from, and at which byte

    def origin_in(self, record: JsonObject) -> Origin:
        meta = record["payload"]
        # A source that is an object names a subagent or one of Codex's own background jobs.
        is_background = isinstance(meta.get("source"), dict)
        is_background |= meta.get("thread_source") not in (None, "user")
        if isinstance(base := meta.get("history_base"), dict):
            self._base = base.get("thread_id"), number_at(base, "end_byte_offset")
        # After a revert, the file's name ends in another id than the thread's.
        return Origin(str(meta["cwd"]), str(meta.get("id") or self.chat), is_background)

    def may_have_request_or_edit(self, line: bytes) -> bool:
        kind = _KIND.search(line, 0, self.head_bytes)
        if kind and kind["output"]:  # an answer, or the failure of a patch, says so at once
            start = line[: self.head_bytes]
            return b"answers" in start or b"patch" in start or b"blocked" in start
        return bool(kind and kind["wanted"])

    def base(self) -> tuple[Transcript, int] | None:
        """A revert or a fork starts a new file, which points into the old one."""
        if not self.origin.folder or not (name := self._base[0]):
            return None
        earlier = (t for t in find_transcripts() if t.chat == name and not t.is_compressed)
        found = next((transcript for transcript in earlier if transcript.path != self.path), None)
        return (found, self._base[1]) if found else None

    def withdrawn(self) -> list[range]:
        """Older versions stayed in the same file, and recorded how many turns they dropped."""
        with open(self.path, "rb") as file:  # most have none, and this is the quickest way to tell
            chunks = iter(lambda: file.read(1 << 18) + file.readline(MAX_MESSAGE_BYTES), b"")
            if not any(_ROLLBACK in chunk for chunk in chunks):
                return []
        prompts: list[int] = []
        ranges = []
        for position, line in self.records():
            is_rollback = _ROLLBACK in line[: self.head_bytes]
            count = re.search(rb'"num_turns": ?([1-9]\d*)', line) if is_rollback else None
            if count and (dropped := prompts[-int(count[1]) :]):
                ranges.append(range(dropped[0], position))
                del prompts[-len(dropped) :]
            elif b'"user"' in line[: self.head_bytes] and self.read(line).words_of(USER):
                prompts.append(position)
        return ranges

    def steps(self, record: JsonObject) -> Iterator[Step]:
        payload = record.get("payload") or {}
        kind = payload.get("type") if record.get("type") == "response_item" else record.get("type")
        if kind == "message":
            yield from self._message(record, payload)
        elif kind in ("function_call", "custom_tool_call"):
            yield from _started(payload)
        elif kind in _OUTPUTS:
            output = text_in(payload.get("output"))
            yield Step(USER, answers) if (answers := _answers_in(output)) else Step(TOOL, output)
            yield _result(payload, output)
        elif kind == "compacted":
            yield Step(Step.COMPACTION)
        elif payload.get("type") == "item_completed":
            yield from _completed(payload["item"])
        elif payload.get("type") == "task_complete":  # also after an error, and after a compaction
            if payload.get("last_agent_message") and not payload.get("error"):
                yield Step(Step.TURN_END)
        elif kind not in _BOOKKEEPING:
            raise LookupError(kind)

    def _message(self, record: JsonObject, payload: JsonObject) -> list[Step]:
        text = text_in(payload.get("content"))
        if payload.get("role") == "assistant":
            is_summary = record.get("metadata", {}).get("compaction_output")
            return [] if is_summary else [Step(AGENT, text)]
        details = payload.get("internal_chat_message_metadata_passthrough", {})
        origins = details.get("content_item_kinds") or ["user.text"]
        if payload.get("role") != "user" or "user.text" not in origins:
            return []
        if picked := re.fullmatch(_PICKED_ANSWERS, text):
            lines = (answer_to(a["question"], a["answer"]) for a in json.loads(picked[2]))
            return [Step(USER, "\n".join(lines))]
        # In a subagent's chat, the "user" is the agent that started it.
        return [Step(AGENT if self.origin.is_background else USER, typed_part(text))]


def _question_in(question: JsonObject) -> str:
    if "title" not in question:
        return str(question["question"])
    return f"{question['title']} ({' / '.join(map(text_in, question.get('options') or ()))})"


def _answers_in(output: str) -> str:
    """The user's answers, if this is the result of a question."""
    if re.match(r'{\s*"answers"', output):
        with contextlib.suppress(*MALFORMED):
            answers = json.loads(output)["answers"].items()
            return "\n".join(answer_to(topic, given["answers"]) for topic, given in answers)
    return ""


def _result(payload: JsonObject, output: str) -> Step:
    call, header = payload["call_id"], output[:300].partition("\nOutput:")[0]
    code = re.search(r"(?m)^(?:Process exited with code|Exit code:) (-?\d+)$", header)
    code = code or re.search(r'"metadata": ?{"exit_code": ?(-?\d+)', output[-200:])
    if code:
        return Step(Step.RESULT, call=call, status=int(code[1]), failed=code[1] != "0")
    if "blocked by PreToolUse" in output[:2000] and payload["type"] == _OUTPUTS[1]:
        call = "" if "Command blocked" in output[:2000] and "Begin Patch" not in output else call
        return Step(Step.RESULT, call=call, failed=True, refused=True)  # a script's has no id
    return Step(Step.RESULT, call=call, failed="Success" not in output, refused=is_refusal(header))


def _started(call: JsonObject) -> Iterator[Step]:
    """A command that is refused, or still runs, has no other record than this."""
    try:
        name, given = call["name"], json.loads(call["arguments"])
    except (KeyError, ValueError):
        name, given = call["name"], call.get("input") or call.get("arguments")
    if name in ("request_user_input", "request_user_input_async"):
        yield Step(AGENT, "\n".join(map(_question_in, given["questions"])))
    else:
        yield Step(TOOL, text_in(given))
    if name in _SHELL_TOOLS:
        command = _command_line(given.get("cmd") or given["command"])
        yield Step(Step.COMMAND, command, call["call_id"])
    elif name == "exec" and (commands := _values_of("cmd", given)):
        yield from (Step(Step.COMMAND, command) for command in commands)
    else:
        yield Step(Step.OTHER_CALL, f"{call.get('namespace', '')} {name}")
    if name == "request_user_input_async":
        yield from (Step(Step.QUESTION, _question_in(question)) for question in given["questions"])
    elif name == "update_plan":
        yield from plan_of(given["plan"], "step")
    elif name == "apply_patch":  # up to version 0.140, its only record
        for path in re.findall(_PATCHED_FILE, text_in(given)):
            yield Step(Step.FILE_CHANGE, path.strip(), call["call_id"])
    elif name == "exec" and (plan := "".join(given.rsplit("tools.update_plan(", 1)[1:])):
        items = zip(_values_of("step", plan), _values_of("status", plan), strict=False)
        yield from plan_of([{"step": text, "status": status} for text, status in items], "step")


def _values_of(key: str, script: str) -> list[str]:
    return [json.loads(quoted) for quoted in re.findall(rf"\b{key}{_QUOTED}", script)]


def _completed(item: JsonObject) -> list[Step]:
    if item["type"] == "CommandExecution":
        status = exit_status(item.get("exit_code"))
        command, refused = _command_line(item["command"]), item.get("status") == "declined"
        return [Step(Step.RESULT, command, item["id"], status, refused=refused)]
    if item["type"] == "FileChange" and item.get("status") == "completed":
        moved_to = [change.get("move_path") for change in item["changes"].values()]
        return [Step(Step.FILE_CHANGE, path) for path in (*item["changes"], *moved_to) if path]
    return []


def _command_line(command: str | list[str]) -> str:
    if isinstance(command, str):
        return command
    is_for_shell = len(command) > 2 and command[-2].lower() in ("-c", "-lc", "-command", "/c")
    return command[-1] if is_for_shell else " ".join(command)
