"""OpenCode keeps all chats in one SQLite file. Each part of a message is presented as a record."""

import contextlib
import glob
import json
import os
import pathlib
import sys
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from hotstate.client_table import EDIT, OPENCODE, SHELL
from hotstate.clients.transcript import AGENT, TOOL, USER, Origin, Step, Transcript, plan_of
from hotstate.clients.values import MALFORMED, answer_to, exit_status, is_refusal, text_in
from hotstate.json_types import JsonObject

_PARTS = """
    SELECT part.rowid, part.time_created, message.data, part.data
    FROM part JOIN message ON message.id = part.message_id WHERE part.session_id = ?
"""
_FIRST_UNDONE = """
    SELECT min(part.rowid) FROM part JOIN session ON session.id = part.session_id
    WHERE session.id = ? AND part.message_id = json_extract(session.revert, '$.messageID')
"""
_CAN_UNDO = "SELECT 1 FROM pragma_table_info('session') WHERE name = 'revert'"
_FEEDBACK = "this specific tool call with the following feedback: "


def find_transcripts() -> Iterator[Transcript]:
    data = OPENCODE.home()
    for path in sorted(glob.glob(os.path.join(glob.escape(data), "opencode", "opencode*.db"))):
        sessions = _query(path, "SELECT id, directory, parent_id FROM session")
        for chat, folder, parent in list(sessions):
            session = Session(OPENCODE.name, str(chat), path)
            session.origin = Origin(str(folder), str(chat), is_background=bool(parent))
            yield session


class Session(Transcript):
    """A record's position is the row id of its part."""

    compaction_marker = "compaction"

    def steps(self, record: JsonObject) -> Iterator[Step]:
        part = record["part"]
        if part["type"] == "text" and not (part.get("synthetic") or record["is_summary"]):
            is_typed = record["role"] == "user" and not self.origin.is_background
            yield Step(USER if is_typed else AGENT, part["text"])
        elif part["type"] == "tool":
            yield from _call(part["tool"], part["state"])
        elif part["type"] == "compaction":
            yield Step(Step.COMPACTION)
        elif part["type"] == "step-finish":
            if part["reason"] == "stop" and not record["is_summary"]:
                yield Step(Step.TURN_END)
        elif part["type"] == "patch":  # what a step changed, by any tool
            yield from (Step(Step.FILE_CHANGE, path) for path in part["files"])

    def may_have_request_or_edit(self, line: bytes) -> bool:
        start = line[:300]
        words = (b'"user"', b'"patch"', b'edit"', b'write"', b'"question"')
        return any(word in start for word in words) or _FEEDBACK.encode() in line

    def withdrawn(self) -> list[range]:
        """After an undo, the parts stay until the next prompt."""
        if not list(_query(self.path, _CAN_UNDO)):
            return []
        ((first,),) = _query(self.path, _FIRST_UNDONE, self.chat)
        return [range(first, sys.maxsize)] if first else []

    def modified(self) -> float:
        return self._total("max(time_updated)") / 1000

    def size(self) -> int:
        return self._total("sum(length(data))")

    def count_last_records(self, size: int) -> int:
        return 0

    def records(self) -> Iterator[tuple[int, bytes]]:
        for row in _query(self.path, _PARTS + "ORDER BY part.rowid", self.chat):
            yield row[0], _as_record(*row[1:])

    def record_at(self, position: int, length: int) -> bytes:
        rows = list(_query(self.path, _PARTS + "AND part.rowid = ?", self.chat, position))
        return _as_record(*rows[0][1:]) if rows else b""

    def _total(self, expression: str) -> int:
        query = f"SELECT {expression} FROM part WHERE session_id = ?"
        ((total,),) = _query(self.path, query, self.chat)
        return int(total or 0)


def _call(tool: str, state: JsonObject) -> Iterator[Step]:
    if words := _said_in(tool, state):
        yield Step(USER, words)
    else:
        yield from (Step(TOOL, text_in(state.get(key))) for key in ("input", "output", "error"))
    if tool in OPENCODE.tools[SHELL]:
        status = exit_status(state.get("metadata", {}).get("exit"))
        refused = is_refusal(state.get("error", ""))
        yield Step(Step.COMMAND, state["input"]["command"], status=status, refused=refused)
    elif tool == "todowrite":
        yield from plan_of(state["input"]["todos"], "content")
    elif tool in OPENCODE.tools[EDIT] and state["status"] == "completed":
        yield Step(Step.FILE_CHANGE, state["input"]["filePath"])
    else:
        yield Step(Step.OTHER_CALL, tool)


def _said_in(tool: str, state: JsonObject) -> str:
    """What the user answered to a question, or typed while refusing a call."""
    if tool == "question" and state["status"] == "completed":
        pairs = zip(state["input"]["questions"], state["metadata"]["answers"], strict=False)
        return "\n".join(answer_to(asked["question"], answer) for asked, answer in pairs if answer)
    return str(state.get("error", "")).partition(_FEEDBACK)[2]


def _as_record(created: int, message_json: str, part_json: str) -> bytes:
    """It holds only what never changes in the message, so that a reference to it stays valid."""
    try:
        message = json.loads(message_json)
        head: JsonObject = {"timestamp": datetime.fromtimestamp(created / 1000, UTC).isoformat()}
        head |= {"role": message["role"], "is_summary": message.get("summary") is True}
    except MALFORMED:
        return b""
    return f'{json.dumps(head)[:-1]}, "part": {part_json}}}'.encode()


def _query(path: str, query: str, *values: object) -> Iterator[tuple[Any, ...]]:
    """Raises OSError if the file can't be read, as the other clients' transcripts do."""
    import sqlite3  # some builds of Python lack it, and only users of OpenCode need it

    # Even in read-only mode SQLite would create a missing write-ahead log, or fail in a sandbox.
    mode = "mode=ro" if os.path.exists(path + "-wal") else "immutable=1"
    uri = f"{pathlib.Path(path).absolute().as_uri()}?{mode}"
    try:
        with contextlib.closing(sqlite3.connect(uri, uri=True)) as database:
            yield from database.execute(query, values)
    except sqlite3.Error as error:
        raise OSError(f"{path}: {error}") from error
