"""What one chat was asked and what it did, read in one pass and in bounded memory."""

from collections import deque
from dataclasses import dataclass
from itertools import islice

from hotstate.chats.reference import reference_to
from hotstate.clients.transcript import AGENT, USER, Step, Transcript, read_record
from hotstate.text.names import own_command

# Before this many bytes from the end, only requests and file changes are parsed. The larger
# figure is for chats whose records are so long that the smaller one holds only a few.
_RECENT_BYTES, _MORE_RECENT_BYTES = 1 << 20, 16 << 20
_ENOUGH_RECORDS = 200
_KEPT_MESSAGES = 200
_KEPT_COMMANDS = 100
_KEPT_FILES = 1000
_KEPT_CHARACTERS = 10_000


@dataclass(frozen=True)
class Message:
    number: int  # the user's messages count from 1; the agent's reply has 0
    time: float
    text: str
    ref: str


@dataclass
class CommandRun:
    text: str
    call: str
    status: int | None


class History:
    """With `until`, the user's messages after that number are only counted."""

    def __init__(self, transcript: Transcript, until: int = 0) -> None:
        self.transcript, self._until = transcript, until
        self.messages: list[Message] = []  # the first one, and the newest
        self.message_count = 0
        self.reply: Message | None = None
        self.commands: deque[CommandRun] = deque(maxlen=_KEPT_COMMANDS)
        self._edits: deque[Step] = deque(maxlen=_KEPT_FILES)
        self._failed_calls: set[str] = set()
        self.finished = False
        self.did_work = False
        self.took_over = False  # it ran `recap`, so its task may have come from an earlier chat
        self.last_call_was_recap = False

    def read(self) -> "History":
        transcript = self.transcript
        early_bytes = transcript.size() - _RECENT_BYTES
        if transcript.count_last_records(_RECENT_BYTES) < _ENOUGH_RECORDS:
            early_bytes = transcript.size() - _MORE_RECENT_BYTES
        for position, line in transcript.records():
            early_bytes -= len(line) + 1
            if early_bytes < 0 or transcript.may_have_request_or_edit(line):
                self._add_record(position, line)
        return self

    def edited_files(self) -> list[str]:
        """Oldest first."""
        return [edit.text for edit in self._edits if edit.call not in self._failed_calls]

    def _add_record(self, position: int, line: bytes) -> None:
        record = read_record(self.transcript, line)
        for speaker in (USER, AGENT):
            text = "\n".join(text for who, text in record.speech or () if who == speaker)
            if text.strip():
                reference = reference_to(self.transcript, position, line)
                number = self.message_count + 1 if speaker == USER else 0
                self._add_message(Message(number, record.time, text[:_KEPT_CHARACTERS], reference))
        for step in record.steps:
            self._add_step(step)

    def _add_message(self, message: Message) -> None:
        if not message.number:
            self.reply = message
            return
        self.message_count, self.finished = message.number, False
        if not self._until or message.number <= self._until:
            self.messages.append(message)
        if len(self.messages) > _KEPT_MESSAGES:
            del self.messages[1]

    def _add_step(self, step: Step) -> None:
        if step.kind == Step.TURN_END:
            self.finished = True
        elif step.kind == Step.RESULT:
            self._add_result(step)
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
            self.commands.append(CommandRun(step.text[:_KEPT_CHARACTERS], step.call, step.status))

    def _add_result(self, step: Step) -> None:
        if step.failed:
            self._failed_calls.add(step.call)
        text = step.text[:_KEPT_CHARACTERS]
        for command in reversed(self.commands):
            if command.call == step.call or (not command.call and command.text == text):
                command.call, command.status = step.call, step.status
                return
        if text:  # its start was not recorded in a form that we can read
            self._add_call(Step(Step.COMMAND, text, step.call, step.status))


def first_request(transcript: Transcript) -> str:
    """Reads only the start of the chat."""
    for _, line in islice(transcript.records(), 200):
        if transcript.may_have_request_or_edit(line):
            for speaker, text in read_record(transcript, line).speech or ():
                if speaker == USER:
                    return text[:_KEPT_CHARACTERS]
    return ""
