"""Claude Code keeps each chat as a file of JSON lines."""

import json
import os
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from hotstate.client_table import CLAUDE, EDIT, SHELL
from hotstate.clients.transcript import AGENT, TOOL, USER, Origin, Step, Transcript, plan_of
from hotstate.clients.values import MALFORMED, answer_to, is_refusal, text_in, value_at
from hotstate.json_types import JsonObject
from hotstate.text.client_text import typed_part

_BOOKKEEPING = (
    "attachment", "system", "summary", "queue-operation", "last-prompt", "api-request", "progress",
    "prompt_snapshot", "file-history", "tools-used", "atis-latch", "custom-title", "ai-title",
)  # fmt: skip
# They set up the client, and ask nothing of the agent.
_OWN_COMMANDS = """add-dir agents autocompact clear config context cost doctor effort exit export
    fast help hooks ide login logout mcp memory model permissions plugin rename resume rewind
    status statusline tasks terminal-setup theme usage vim""".split()
_FEEDBACK = (
    r"(?s)(?:The user doesn't want to|Permission for this tool use was denied).{0,400}?"
    r"(?:the user said|reason for the rejection):\s*(.+?)(?:\n\nNote: The user's next .*)?"
)
_ANSWERED = r"(?s)(?:User has answered your questions|Your questions have been answered): (.*\")"


def find_transcripts() -> Iterator[Transcript]:
    for path in Transcript.files_in(os.path.join(CLAUDE.home(), "projects")):
        yield ClaudeTranscript(CLAUDE.name, os.path.basename(path).partition(".jsonl")[0], path)


class ClaudeTranscript(Transcript):
    compaction_marker = "compact_boundary"

    def origin_in(self, record: JsonObject) -> Origin:
        return Origin(str(record["cwd"]), self.chat, bool(record.get("isSidechain")))

    def may_have_request_or_edit(self, line: bytes) -> bool:
        start = line[: self.head_bytes]
        if b'"tool_result"' in start:  # an edit may have failed, or the user may have answered
            return bool(re.search(rb'_error>|_error": ?true|answered|said:|"type": ?"text"', start))
        if b'"tool_use"' in start:
            is_plan = re.search(rb'"(?:TodoWrite|Task[CU]|ExitPlanMode)', start)
            return bool(is_plan) or b'"file_path"' in line or b'"notebook_path"' in line
        return b'"user"' in start or b'"queued_command"' in start

    def withdrawn(self) -> list[range]:
        """The records are a tree. After a rewind, the next prompt names an earlier parent.

        Parallel calls make side branches too, but those neither hold nor precede a prompt.
        """
        nodes: dict[bytes, tuple[int, bytes | None]] = {}  # the position, and the parent's id
        prompts: list[int] = []
        summaries = set()  # "Summarize from here" skips messages as a rewind does, but keeps them
        last: bytes | None = None
        for position, line in self.records():
            start = line[: self.head_bytes]
            if re.search(rb'"isSidechain": ?true', start) or not (own := _id_in(line, "uuid")):
                continue
            is_first = re.search(rb'"parentUuid": ?null', line) and not _is_compaction(line)
            parent = _id_in(line, "parentUuid") or _id_in(line, "logicalParentUuid")
            nodes.setdefault(own, (position, None if is_first else parent))
            if _is_compaction(line) and b'"messagesSummarized"' in line:
                summaries.add(position)
            if role := re.search(rb'"role": ?"(user|assistant)"', start):
                last = own
                if role[1] == b"user" and b'"tool_result"' not in start:
                    prompts.append(position)
        ranges = []
        while last in nodes:
            position, last = nodes.pop(last)
            if last is None or last in nodes:  # before a parent that is unknown, all stands
                gap = range(nodes[last][0] + 1 if last else 0, position)
                has_prompt = bisect_left(prompts, gap.start) < bisect_right(prompts, position)
                if has_prompt and position not in summaries:
                    ranges.append(gap)
        return ranges

    def steps(self, record: JsonObject) -> Iterator[Step]:
        kind, attached = str(record.get("type")), record.get("attachment", {})
        if attached.get("type") == "queued_command" and attached.get("commandMode") == "prompt":
            yield Step(USER, _typed(text_in(attached["prompt"])))  # in mid-turn: its only record
        elif record.get("subtype") == "compact_boundary":
            yield Step(Step.COMPACTION)
        elif kind in ("user", "assistant"):
            yield from _message(record)
        elif not kind.startswith(_BOOKKEEPING):
            raise LookupError(kind)


def _message(record: JsonObject) -> Iterator[Step]:
    # Claude Code writes an API error, such as a usage limit, as a reply of the agent.
    is_error = record.get("isApiErrorMessage") or record["message"].get("model") == "<synthetic>"
    if is_error or record.get("isCompactSummary") or record.get("isMeta"):
        return
    is_user, is_main = record["type"] == "user", not record.get("isSidechain")
    # In a subagent's chat, the "user" is the agent that started it.
    speaker = USER if is_user and is_main else AGENT
    content = record["message"]["content"]
    for block in [{"type": "text", "text": content}] if isinstance(content, str) else content:
        if block["type"] == "text":
            yield Step(speaker, _typed(block["text"]) if is_user else block["text"])
        elif block["type"] == "tool_use":
            yield Step(TOOL, text_in(block.get("input")))
            if is_main:
                yield from _call(block)
        elif block["type"] == "tool_result":
            words = _said_in(block, record)
            yield Step(speaker, words) if words else Step(TOOL, text_in(block.get("content")))
            if is_main:
                yield _result(block, record.get("toolUseResult"))
    if is_main and record["message"].get("stop_reason") == "end_turn":
        yield Step(Step.TURN_END)


def _id_in(line: bytes, key: str) -> bytes:
    """Without parsing the record, unless a tool's data has such a key too."""
    found = re.findall(rb'"%s": ?"([^"]*)"' % key.encode(), line)
    if len(found) < 2:
        return b"".join(found)
    try:
        return str(json.loads(line)[key]).encode()
    except MALFORMED:
        return b""


def _is_compaction(line: bytes) -> bool:
    return b'"compact_boundary"' in line or b'"isCompactSummary"' in line


def _typed(text: str) -> str:
    name = re.search(r"<command-name>/?(.*?)</command-name>", text)
    if not name or not text.startswith("<command-"):
        return typed_part(text)
    arguments = "".join(re.findall(r"(?s)<command-args>(.*)</command-args>", text))
    is_own = name[1] in _OWN_COMMANDS or (name[1] == "compact" and not arguments)
    return "" if is_own else f"/{name[1]} {arguments}".strip()


def _said_in(result: JsonObject, record: JsonObject) -> str:
    """What the user answered to a question, or typed while refusing a call."""
    text, details = text_in(result.get("content")), record.get("toolUseResult")
    if result.get("is_error"):
        feedback = re.fullmatch(_FEEDBACK, text)
        return feedback[1] if feedback else ""
    if isinstance(details, dict) and {"questions", "answers"} <= details.keys():
        notes = details.get("annotations") or {}
        return "\n".join(
            answer_to(question, [answer, value_at(notes, question, "notes")])
            for question, answer in details["answers"].items()
        )
    answered = None if isinstance(details, dict) else re.match(_ANSWERED, text)
    return answered[1] if answered else ""


def _call(block: JsonObject) -> list[Step]:
    name, arguments = block["name"], block["input"]
    if name in CLAUDE.tools[SHELL]:
        return [Step(Step.COMMAND, arguments["command"], block["id"])]
    if name in CLAUDE.tools[EDIT]:
        path = arguments.get("file_path") or arguments["notebook_path"]
        return [Step(Step.FILE_CHANGE, path, block["id"])]
    steps = [Step(Step.OTHER_CALL, name)]
    if name == "TodoWrite":
        steps += plan_of(arguments["todos"], "content")
    elif name == "ExitPlanMode" and "plan" in arguments:
        steps.append(Step(Step.PLAN, arguments["plan"], block["id"]))
    elif name in ("TaskCreate", "TaskUpdate"):
        text, item = arguments.get("subject", ""), str(arguments.get("taskId", ""))
        steps.append(Step(Step.PLAN_ITEM, text, item, progress=text_in(arguments.get("status"))))
    return steps


def _result(block: JsonObject, details: object) -> Step:
    call = block["tool_use_id"]
    if block.get("is_error"):
        text = text_in(block.get("content"))
        if code := re.match(r"Exit code (\d+)", text):
            return Step(Step.RESULT, call=call, status=int(code[1]), failed=True)
        return Step(Step.RESULT, call=call, failed=True, refused=is_refusal(text))
    unknown = ("backgroundTaskId", "interrupted", "exitMeaning", "returnCodeInterpretation")
    is_unknown = isinstance(details, dict) and any(map(details.get, unknown))
    return Step(Step.RESULT, call=call, status=None if is_unknown else 0)
