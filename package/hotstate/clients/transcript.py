"""A past chat, as each client's `transcripts.py` presents it: a sequence of JSON records."""

import contextlib
import json
import os
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from hotstate.client_table import Client
from hotstate.clients.values import MALFORMED, text_in
from hotstate.fs.files import Folder, is_link
from hotstate.json_types import JsonObject
from hotstate.layout import MAX_MESSAGE_BYTES

SPEAKERS = USER, AGENT, TOOL = "user", "agent", "tool"
BOXES = {"pending": "[ ]", "in_progress": "[~]", "completed": "[x]"}
_MOST_PARTS = 200


@dataclass
class Step:
    """Something that was said or done. `kind` is the speaker, or one of these constants."""

    COMMAND = "command"  # a shell command was started
    RESULT = "result"  # a call ended; `status` is its exit status, if that is known
    OTHER_CALL = "other call"  # the text is the tool's name
    FILE_CHANGE = "file change"  # the text is the path; with a `call`, it counts unless that fails
    PLAN = "plan"  # a new plan, which the text or the following items hold
    PLAN_ITEM = "plan item"  # `call` is its id, if it has one yet; `progress` is a key of BOXES
    QUESTION = "question"  # it stays open while the agent goes on, until the user writes
    TURN_END = "turn end"  # the agent finished its reply
    COMPACTION = "compaction"

    kind: str
    text: str = ""
    call: str = ""  # the id that ties a result to its call
    status: int | None = None
    failed: bool = False
    refused: bool = False  # by the user, the client or a hook, so the call did not run
    progress: str = ""


@dataclass(frozen=True)
class Origin:
    folder: str  # where the chat started; "" if that is unknown
    session: str  # the id that the chat's hooks and shell get
    is_background: bool = False  # an agent or the client started it, not the user


@dataclass
class Record:
    time: float = 0.0  # 0 if it is unknown
    steps: list[Step] = field(default_factory=list)
    is_understood: bool = False

    def speech(self) -> list[tuple[str, str]]:
        """Who said it, and the text."""
        return [(step.kind, step.text) for step in self.steps if step.kind in SPEAKERS]

    def words_of(self, speaker: str) -> str:
        return "\n".join(s.text for s in self.steps if s.kind == speaker and s.text.strip())


class Transcript:
    """One chat that is kept as a file of JSON lines. A client's subclass reads the records."""

    compaction_marker = ""  # a word that every record of a compaction has
    head_bytes = 1500  # a record's type and role come before its text, within this many bytes

    def __init__(self, client: str, chat: str, path: str) -> None:
        self.client, self.chat, self.path = client, chat, path

    @staticmethod
    def files_in(folder: str) -> list[str]:
        root = Folder(os.path.realpath(folder))
        names = (name for name in root.walk() if name.endswith((".jsonl", ".jsonl.zst")))
        paths = (os.path.join(root.root, name) for name in names)
        return [path for path in paths if os.path.isfile(path) and not is_link(path)]

    def read(self, line: bytes) -> Record:
        record = Record()
        with contextlib.suppress(*MALFORMED):
            data = json.loads(line)
            with contextlib.suppress(*MALFORMED, OverflowError, OSError):
                record.time = datetime.fromisoformat(data["timestamp"]).timestamp()
            for step in self.steps(data):
                # JSON can hold half of a surrogate pair, which UTF-8 can't.
                step.text = step.text.encode(errors="replace").decode()
                record.steps.append(step)
            record.is_understood = True
        return record

    def steps(self, record: JsonObject) -> Iterator[Step]:
        """Speech comes first, so that it is kept if the rest raises one of MALFORMED."""
        raise NotImplementedError

    def may_have_request_or_edit(self, line: bytes) -> bool:
        """A quick test, so that most of a long chat need not be parsed."""
        raise NotImplementedError

    def origin_in(self, record: JsonObject) -> Origin:
        """Read the first record that names a folder."""
        raise NotImplementedError

    def withdrawn(self) -> list[range]:
        """The positions of what the user has rewound."""
        return []

    def base(self) -> "tuple[Transcript, int] | None":
        """The file that holds the earlier part of this chat, and where that part ends."""
        return None

    def parts(self) -> "list[tuple[Transcript, int]]":
        """Each file of this chat with the end of its part, oldest first."""
        parts = [(self, sys.maxsize)]
        while len(parts) < _MOST_PARTS and (base := parts[0][0].base()):
            parts.insert(0, base)
        return parts

    @cached_property
    def origin(self) -> Origin:
        if not self.is_compressed:
            with open(self.path, "rb") as file:
                for _ in range(200):
                    line = file.readline(1 << 22)
                    if b'"cwd"' in line:
                        with contextlib.suppress(*MALFORMED):
                            return self.origin_in(json.loads(line))
        return Origin("", self.chat)

    @property
    def is_compressed(self) -> bool:
        return self.path.endswith(".zst")

    def modified(self) -> float:
        return os.stat(self.path).st_mtime

    def size(self) -> int:
        return os.stat(self.path).st_size

    def count_last_records(self, size: int) -> int:
        """How many records end within the last `size` bytes. 0 if that is unknown."""
        return self.record_at(max(0, self.size() - size), size).count(b"\n")

    def records(self) -> Iterator[tuple[int, bytes]]:
        """Each record, with its position. A huge one comes in pieces, which are not JSON."""
        with open(self.path, "rb", buffering=1 << 18) as file:
            position = 0
            while line := file.readline(MAX_MESSAGE_BYTES):
                yield position, line.removesuffix(b"\n")
                position += len(line)

    def records_with(self, word: str, skipped: Counter[str]) -> Iterator[tuple[int, bytes]]:
        """Each record that may hold `word`, in any case. Huge and torn ones are only counted."""
        forms = {word, word.lower(), word.upper(), word.title()}
        encoded = (json.dumps(f, ensure_ascii=escape) for f in forms for escape in (False, True))
        needles, is_cut = {text[1:-1].encode().lower() for text in encoded}, False
        for position, line in self.records():
            is_rest, is_cut = is_cut, len(line) == MAX_MESSAGE_BYTES
            if is_cut or is_rest:
                skipped["huge lines"] += not is_rest
            elif line.rstrip()[-1:] not in (b"}", b""):
                skipped["torn lines"] += 1
            elif any(map(line.lower().__contains__, needles)):
                yield position, line

    def record_at(self, position: int, length: int) -> bytes:
        with open(self.path, "rb") as file:
            file.seek(position)
            return file.read(length)


def plan_of(items: list[JsonObject], text_key: str) -> list[Step]:
    steps = (Step(Step.PLAN_ITEM, x[text_key], progress=text_in(x.get("status"))) for x in items)
    return [Step(Step.PLAN), *steps]


def readable_transcripts(client: Client, skipped: Counter[str]) -> Iterator[Transcript]:
    """Every chat that a client has kept, of any project."""
    try:
        yield from client.module("transcripts").find_transcripts()
    except (OSError, ImportError):
        skipped["unreadable files"] += 1


def local_time(seconds: float) -> str:
    try:
        return f"{datetime.fromtimestamp(seconds):%Y-%m-%d %H:%M}" if seconds else ""
    except (ValueError, OverflowError, OSError):
        return ""
