"""The facts in a recap, with secrets masked. The field names are the keys of its JSON."""

from dataclasses import dataclass, field

from hotstate.bundle.context import Context
from hotstate.bundle.snapshot import Snapshot
from hotstate.bundle.stamp import STAMP
from hotstate.chats.history import History, Message, first_request
from hotstate.chats.record import local_time
from hotstate.clients.transcript import Transcript
from hotstate.commands.common.render import brief
from hotstate.cues.call import Call
from hotstate.layout import BUNDLE, ENTRY_FILES, state_file
from hotstate.memory.store import Store
from hotstate.text.secrets import mask
from hotstate.text.strings import clip, one_line

_COMMANDS_LISTED = 8
_FILES_LISTED = 25
_OTHER_CHATS_LISTED = 4


@dataclass
class QuotedMessage:
    number: int
    date: str
    text: str
    ref: str
    since_save: bool
    cut: bool = False


@dataclass(frozen=True)
class QuotedCommand:
    command: str
    exit: int | None


@dataclass(frozen=True)
class OtherChat:
    client: str
    chat: str
    date: str
    request: str


@dataclass
class Content:
    """`chat` is None if there is no chat to recap."""

    other_chats: list[OtherChat]
    client: str | None = None
    chat: str | None = None
    date: str = ""
    is_caller: bool = False
    finished: bool = False
    took_over: bool = False
    message_count: int = 0
    messages: list[QuotedMessage] = field(default_factory=list)
    omitted: list[str] = field(default_factory=list)  # references to the newest of the others
    reply: QuotedMessage | None = None
    files: list[str] = field(default_factory=list)
    file_count: int = 0
    commands: list[QuotedCommand] = field(default_factory=list)
    unreadable: int = 0


def gather(context: Context, history: History | None, chats: list[Transcript]) -> Content:
    if history is None:
        return Content(_other_chats(chats, {context.chat}))
    transcript, saved = history.transcript, _last_save(context)
    session = transcript.origin.session
    files = _changed_files(context, history)
    return Content(
        other_chats=_other_chats(chats, {context.chat, session}),
        client=transcript.client,
        chat=one_line(session, 80),
        date=local_time(transcript.modified()),
        is_caller=session == context.chat,
        finished=history.finished,
        took_over=history.took_over,
        message_count=history.message_count,
        messages=[_quoted(message, saved) for message in history.messages],
        reply=_quoted(history.reply, saved) if history.reply else None,
        files=[one_line(mask(name), 120) for name in files[:_FILES_LISTED]],
        file_count=len(files),
        commands=[
            QuotedCommand(clip(" ".join(mask(command.text).split()), 160), command.status)
            for command in list(history.commands)[-_COMMANDS_LISTED:]
        ],
    )


def _quoted(message: Message, saved: float) -> QuotedMessage:
    since_save = not message.time or message.time > saved
    date = local_time(message.time)
    return QuotedMessage(message.number, date, mask(message.text), message.ref, since_save)


def _last_save(context: Context) -> float:
    """An empty file that `init` wrote is not a save."""
    store = Store(Snapshot(context))
    names = [*ENTRY_FILES, *map(state_file, store.snapshot.workstreams())]
    for name in sorted(names, key=context.bundle.modified, reverse=True):
        document = store.document(name)
        if document.entries or STAMP in document.text:
            return context.bundle.modified(name)
    return 0.0


def _changed_files(context: Context, history: History) -> list[str]:
    """By edit tools, newest first; then by the recent commands, as far as their words show."""
    folder = history.transcript.origin.folder
    names = []
    for path in reversed(history.edited_files()):
        call = Call(context.workspace, folder)
        call.add_path(call.written, path)
        names += call.written or ([] if BUNDLE in path else [path])
    for command in reversed(history.commands):
        if command.status == 0:
            call = Call(context.workspace, folder)
            call.add_command_line(command.text)
            names += call.written
    return list(dict.fromkeys(names))


def _other_chats(chats: list[Transcript], known: set[str]) -> list[OtherChat]:
    found: dict[str, OtherChat] = {}
    for chat in chats[: 5 * _OTHER_CHATS_LISTED]:
        session = chat.origin.session
        if session not in known and session not in found and (request := first_request(chat)):
            date, start = local_time(chat.modified()), clip(brief(mask(request)), 100)
            found[session] = OtherChat(chat.client, one_line(session, 80), date, start)
        if len(found) == _OTHER_CHATS_LISTED:
            break
    return list(found.values())
