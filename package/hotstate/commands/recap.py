"""What a chat needs to take over from another, with secrets masked, cut to its size limit."""

from collections import Counter
from dataclasses import asdict

from hotstate.bundle.context import Context
from hotstate.bundle.snapshot import Snapshot
from hotstate.bundle.tasks import STAMP
from hotstate.chats.choice import choose_chat, project_chats
from hotstate.chats.history import ChatHistory, Message, first_request
from hotstate.chats.recap_text import NOTICE, Content, QuotedMessage, fit, render
from hotstate.clients.transcript import Step, Transcript, local_time
from hotstate.commands.common.result import Result, brief
from hotstate.cues.call import Call
from hotstate.errors import UsageError
from hotstate.json_types import JsonObject
from hotstate.layout import BUNDLE, ENTRY_FILES, state_file
from hotstate.memory.store import Store
from hotstate.text.secrets import mask
from hotstate.text.strings import clip, clip_middle, one_line, size

_COMMANDS_LISTED = 8
_FILES_LISTED = 25
_OTHER_CHATS_LISTED = 4
_ANSWERED_BYTES = 300
_LAST_ANSWERED_BYTES = 900
_PLAN_BYTES = 900


def gather(context: Context, history: ChatHistory | None, chats: list[Transcript]) -> Content:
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
        messages=[_quoted(m, saved, m is history.messages[-1]) for m in history.messages],
        plan=_shortened_plan(history.plan()),
        huge_records=history.huge_records,
        reply=_quoted(history.reply, saved) if history.reply else None,
        files=[one_line(mask(name), 120) for name in files[:_FILES_LISTED]],
        file_count=len(files),
        commands=list(map(_quoted_command, history.commands))[-_COMMANDS_LISTED:],
    )


def _quoted_command(command: Step) -> JsonObject:
    text = clip(" ".join(mask(command.text).split()), 160)
    return {"command": text, "exit": command.status, "not_run": command.refused}


def _quoted(message: Message, saved: float, is_last: bool = False) -> QuotedMessage:
    since_save = not message.time or message.time > saved
    date, text = local_time(message.time), mask(message.text)
    answers = " ".join(mask(message.answers).split())
    answers = clip_middle(answers, _LAST_ANSWERED_BYTES if is_last else _ANSWERED_BYTES)
    return QuotedMessage(message.number, date, text, message.ref, since_save, answers=answers)


def _shortened_plan(plan: list[str]) -> list[str]:
    """Finished items go first."""
    lines = [clip(" ".join(mask(line).split()), 200) for line in plan]
    while size("\n> ".join(lines)) > _PLAN_BYTES:
        done = [line for line in lines if line.startswith("[x]")]
        del lines[lines.index(done[0]) if done else -1]
    return lines + ([f"(and {len(plan) - len(lines)} more)"] if len(lines) < len(plan) else [])


def _last_save(context: Context) -> float:
    """An empty file that `init` wrote is not a save."""
    store = Store(Snapshot(context))
    names = [*ENTRY_FILES, *map(state_file, store.snapshot.workstreams())]
    for name in sorted(names, key=context.bundle.modified, reverse=True):
        document = store.document(name)
        if document.entries or STAMP in document.text:
            return context.bundle.modified(name)
    return 0.0


def _changed_files(context: Context, history: ChatHistory) -> list[str]:
    """By edit tools, newest first; then by the recent commands, as far as their words show."""
    folder = history.transcript.origin.folder
    names: list[str] = []
    for path in dict.fromkeys(reversed(history.edited_files())):
        call = Call(context.workspace, folder)
        call.add_path(call.written, path)
        names += list(call.written) or ([] if BUNDLE in path else [path])
    for command in reversed(history.commands):
        if command.status == 0:
            call = Call(context.workspace, folder)
            call.add_command_line(command.text)
            names += call.written
    return list(dict.fromkeys(names))


def _other_chats(chats: list[Transcript], known: set[str]) -> list[JsonObject]:
    found: dict[str, JsonObject] = {}
    for chat in chats[: 5 * _OTHER_CHATS_LISTED]:
        session = chat.origin.session
        if session not in known and session not in found and (request := first_request(chat)):
            date, start = local_time(chat.modified()), clip(brief(mask(request)), 100)
            found[session] = {"client": chat.client, "chat": one_line(session, 80)}
            found[session] |= {"date": date, "request": start}
        if len(found) == _OTHER_CHATS_LISTED:
            break
    return list(found.values())


def run(context: Context, chat: str = "", until: int = 0) -> Result:
    context.check_may_read_chats()
    if until < 0:
        raise UsageError("Give --until the number of a message, from 1.")
    skipped: Counter[str] = Counter()
    chats = [found for found in project_chats(context, skipped) if not found.origin.is_background]
    history = choose_chat(context, chats, chat, until)
    content = gather(context, history, chats)
    content.unreadable = skipped["unreadable files"]
    content = fit(content)
    return Result([render(content)], {"notice": NOTICE, **asdict(content)})
