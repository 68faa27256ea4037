"""Search what was said in this project's chats."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

from hotstate.bundle.context import Context
from hotstate.chats.history import standing
from hotstate.chats.reference import QUOTED, excerpt, reference_to
from hotstate.clients.transcript import AGENT, TOOL, USER, Step, Transcript, local_time, read_record
from hotstate.fs.scan import needles_for
from hotstate.note.frame import TITLE
from hotstate.text.names import own_command

MAX_HITS = 1000
_SPEAKERS = (USER, AGENT, TOOL)
_OUR_OUTPUT = (TITLE, QUOTED)


@dataclass(frozen=True)
class Hit:
    date: str
    client: str
    chat: str
    speaker: str
    excerpt: str
    ref: str


def search_chats(
    context: Context, chats: list[Transcript], query: str, skipped: Counter[str]
) -> list[Hit]:
    """The user's words first, then the agent's, then tools'; newest first in each."""
    hits = list(islice(_hits(context, chats, query.split()[:20], skipped), MAX_HITS))
    hits.sort(key=lambda hit: hit.date, reverse=True)
    return sorted(hits, key=lambda hit: _SPEAKERS.index(hit.speaker))


def _hits(
    context: Context, chats: list[Transcript], words: list[str], skipped: Counter[str]
) -> Iterator[Hit]:
    seen: set[int] = set()  # a fork repeats its parent's history
    for chat, position, line in _records(context, chats, max(words, key=len), skipped):
        record = read_record(chat, line)
        date, speech = local_time(record.time), record.speech
        if speech is None:
            skipped["unknown records"] += 1
        for speaker, text in speech or ():
            lower = text.lower()
            if hash((speaker, text)) in seen or not all(word.lower() in lower for word in words):
                continue
            seen.add(hash((speaker, text)))
            is_ours = own_command(text) or any(mark in text for mark in _OUR_OUTPUT)
            if speaker != TOOL or not is_ours:
                reference = reference_to(chat, position, line)
                yield Hit(
                    date, chat.client, chat.chat, speaker, excerpt(text, words, 280), reference
                )


def _records(
    context: Context, chats: list[Transcript], word: str, skipped: Counter[str]
) -> Iterator[tuple[Transcript, int, bytes]]:
    total, done = sum(chat.size() for chat in chats), 0

    def advance(count: int) -> None:
        nonlocal done
        done += count
        context.report_progress(done, total)

    for chat in chats:
        try:
            # A fork's earlier part is in its parent's files, which are searched anyway.
            parts = [pair for pair in chat.parts() if pair[0].origin.session == chat.origin.session]
            for part, end in parts:
                # The caller still has its own chat since the last compaction, with the question.
                if part is chat and chat.origin.session == context.chat:
                    end = _last_compaction(chat)
                found = part.records_with(needles_for(word), skipped, advance)
                if first := next(found, None):
                    for position, line in standing(chain([first], found), part.withdrawn(), end):
                        yield part, position, line
        except OSError:
            skipped["unreadable files"] += 1


def _last_compaction(chat: Transcript) -> int:
    """Its position, or 0 if there was none."""
    last = 0
    for position, line in chat.records_with({chat.compaction_marker}, Counter(), lambda _: None):
        if Step(Step.COMPACTION) in read_record(chat, line).steps:
            last = position
    return last
