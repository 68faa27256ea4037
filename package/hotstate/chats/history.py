"""What one chat was asked and what it did, read in one pass and in bounded memory."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

from hotstate.chats.reference import reference_to
from hotstate.clients.transcript import AGENT, BOXES, USER, Step, Transcript
from hotstate.layout import MAX_MESSAGE_BYTES
from hotstate.text.names import own_command
from hotstate.text.strings import size

# Before this many bytes from the end, only requests and file changes are parsed. The larger
# figure is for chats whose records are so long that the smaller one holds only a few.
_RECENT_BYTES, _MORE_RECENT_BYTES = 1 << 20, 16 << 20
_ENOUGH_RECORDS = 200
_KEPT_MESSAGES = 200
_KEPT_COMMANDS = 100
_KEPT_FILES = 1000
_KEPT_CHARACTERS = 10_000
_KEPT_PLAN_ITEMS = 200
_SHORT_MESSAGE_BYTES = 100


@dataclass(frozen=True)
class Message:
    number: int  # the user's messages count from 1; the agent's reply has 0
    time: float
    text: str
    ref: str
    answers: str = ""  # the agent's reply before it, if it is too short to stand alone


class ChatHistory:
    """With `until`, the user's messages after that number are only counted."""

    def __init__(self, transcript: Transcript, until: int = 0) -> None:
        self.transcript, self._until = transcript, until
        self.messages: list[Message] = []  # the first one, and the newest
        self.message_count = 0
        self.reply: Message | None = None
        self.commands: deque[Step] = deque(maxlen=_KEPT_COMMANDS)
        self._edits: deque[Step] = deque(maxlen=_KEPT_FILES)
        self._failed_calls: set[str] = set()
        self._plan = Step(Step.PLAN)
        self._plan_items: dict[str, Step] = {}
        self._unanswered = ""  # the agent's reply, if the user has not written since
        self._questions: list[str] = []  # those that it asked on the way to that reply
        self._skipped_reply = b""
        self.huge_records = 0
        self.finished = self.did_work = self.last_call_was_recap = False
        self.took_over = False  # it ran `recap`, so its task may have come from an earlier chat
        self._read()

    def _read(self) -> None:
        transcript = self.transcript
        is_dense = transcript.count_last_records(_RECENT_BYTES) >= _ENOUGH_RECORDS
        parts = transcript.parts()
        early_bytes = sum(min(part.size(), end) for part, end in parts)
        early_bytes -= _RECENT_BYTES if is_dense else _MORE_RECENT_BYTES
        for part, end in parts:
            for position, line in standing(part.records(), part.withdrawn(), end):
                early_bytes -= len(line) + 1
                if len(line) >= MAX_MESSAGE_BYTES - 1:
                    self.huge_records += b'"user"' in line[: part.head_bytes]
                elif early_bytes < 0 or part.may_have_request_or_edit(line):
                    self._add_record(part, position, line)
                elif b'"assistant' in line[: part.head_bytes]:
                    self._skipped_reply = line

    def plan(self) -> list[str]:
        """The latest to-do list, or else the lines of a written plan that was not refused."""
        items = [item for item in self._plan_items.values() if item.progress in BOXES and item.text]
        text = "" if self._plan.call in self._failed_calls else self._plan.text
        lines = [f"{BOXES[item.progress]} {item.text}" for item in items]
        return lines or list(filter(str.strip, text.split("\n")))

    def edited_files(self) -> list[str]:
        """Oldest first."""
        return [edit.text for edit in self._edits if edit.call not in self._failed_calls]

    def _add_record(self, part: Transcript, position: int, line: bytes) -> None:
        record = part.read(line)
        if text := record.words_of(USER):
            if self._skipped_reply:
                self._unanswered = part.read(self._skipped_reply).words_of(AGENT)
            asked = [question for question in self._questions if question not in self._unanswered]
            answers = " ".join([self._unanswered, *asked]).strip()
            answers = answers if size(text) <= _SHORT_MESSAGE_BYTES else ""
            ref = reference_to(part, position, line)
            text, answers = text[:_KEPT_CHARACTERS], answers[-_KEPT_CHARACTERS:]
            self.message_count, self.finished = self.message_count + 1, False
            if not self._until or self.message_count <= self._until:
                self.messages.append(Message(self.message_count, record.time, text, ref, answers))
            if len(self.messages) > _KEPT_MESSAGES:
                del self.messages[1]
            self._unanswered, self._skipped_reply, self._questions = "", b"", []
        if text := record.words_of(AGENT):
            ref = reference_to(part, position, line)
            self.reply = Message(0, record.time, text[:_KEPT_CHARACTERS], ref)
            self._unanswered, self._skipped_reply = text, b""
        for step in record.steps:
            step.text = step.text[:_KEPT_CHARACTERS]
            self._add_step(step)

    def _add_step(self, step: Step) -> None:
        if step.kind == Step.TURN_END:
            self.finished = True
        elif step.kind == Step.RESULT:
            self._add_result(step)
        elif step.kind == Step.QUESTION:
            self._questions.append(step.text)
        elif step.kind == Step.PLAN:
            self._plan, self._plan_items = step, {}
        elif step.kind == Step.PLAN_ITEM and len(self._plan_items) < _KEPT_PLAN_ITEMS:
            key = step.call or str(len(self._plan_items) + 1)
            item = self._plan_items.setdefault(key, Step(Step.PLAN_ITEM, progress="pending"))
            item.text, item.progress = step.text or item.text, step.progress or item.progress
        elif step.kind in (Step.COMMAND, Step.OTHER_CALL, Step.FILE_CHANGE):
            self._add_call(step)

    def _add_call(self, step: Step) -> None:
        if step.kind == Step.FILE_CHANGE:
            self._edits.append(step)
            self.did_work = True
            return  # a client may record it after the end of the turn
        ours = own_command(step.text[:500])
        self.last_call_was_recap = ours == "recap"
        self.took_over |= self.last_call_was_recap and "--chat this" not in step.text
        self.did_work |= not ours or ours in ("state", "update", "remember")
        self.finished = False
        if step.kind == Step.COMMAND:
            self.commands.append(step)

    def _add_result(self, step: Step) -> None:
        if step.failed and step.call:
            self._failed_calls.add(step.call)
        for command in reversed(self.commands):
            if command.call == step.call or (not command.call and command.text == step.text):
                command.call, command.refused = step.call, step.refused
                command.status = command.status if step.status is None else step.status
                return
        if step.text:  # its start was not recorded in a form that we can read
            self._add_call(replace(step, kind=Step.COMMAND))


def standing(
    records: Iterable[tuple[int, bytes]], withdrawn: list[range], end: int
) -> Iterator[tuple[int, bytes]]:
    """The records before `end` that the user has not rewound."""
    gaps = sorted(filter(None, withdrawn), key=lambda gap: gap.start, reverse=True)
    for position, line in records:
        if position >= end:
            return
        while gaps and gaps[-1].stop <= position:
            gaps.pop()
        if not (gaps and position in gaps[-1]):
            yield position, line


def first_request(transcript: Transcript) -> str:
    """Reads only the start of the chat."""
    part = transcript.parts()[0][0]
    for _, line in islice(part.records(), 200):
        if part.may_have_request_or_edit(line) and (text := part.read(line).words_of(USER)):
            return text[:_KEPT_CHARACTERS]
    return ""
