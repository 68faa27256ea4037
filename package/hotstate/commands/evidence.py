"""Find what was said in this project's chats but never saved."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import chain, islice

from hotstate.bundle.context import Context
from hotstate.chats.choice import project_chats
from hotstate.chats.history import standing
from hotstate.chats.reference import QUOTED, excerpt, reference_to
from hotstate.clients.transcript import SPEAKERS, TOOL, Step, Transcript, local_time
from hotstate.commands.common.result import Result
from hotstate.commands.common.validation import check_query
from hotstate.note.frame import TITLE
from hotstate.text.names import own_command
from hotstate.text.strings import counted

MAX_HITS = 1000
_OUR_OUTPUT = (TITLE, QUOTED)


def run(context: Context, query: str, limit: int = 10) -> Result:
    check_query(query, limit)
    skipped: Counter[str] = Counter()
    chats = project_chats(context, skipped)
    words = query.encode(errors="replace").decode().split()[:20]
    try:
        hits = list(islice(_hits(context, chats, words, skipped), MAX_HITS))
    finally:
        context.report_progress("")
    hits.sort(key=lambda hit: hit.date, reverse=True)
    hits.sort(key=lambda hit: SPEAKERS.index(hit.speaker))  # the user's words come first
    lines = [QUOTED, ""] if hits else []
    for hit in hits[:limit]:
        lines.append(f"{hit.date}  {hit.speaker}, in {hit.client} chat {hit.chat}")
        lines += [f"> {hit.excerpt}", f"ref: {hit.ref}", ""]
    lines.append(f"{counted(len(hits), 'hit')} in {counted(len(chats), 'chat')} of this project.")
    if len(hits) == MAX_HITS:
        lines.append("Stopped there, with more to read. Add a word to narrow the search.")
    if skipped:
        lines.append(f"Not searched ({', '.join(f'{k}: {n:,}' for k, n in skipped.items())}).")
    if hits:
        lines.append("To keep one: remember KIND TEXT --evidence REF")
    data = {"notice": QUOTED, "hits": list(map(asdict, hits[:limit])), "matches": len(hits)}
    data |= {"chats": len(chats), "complete": len(hits) < MAX_HITS, "skipped": dict(skipped)}
    return Result(lines, data)


@dataclass(frozen=True)
class Hit:
    date: str
    client: str
    chat: str
    speaker: str
    excerpt: str
    ref: str


def _hits(
    context: Context, chats: list[Transcript], words: list[str], skipped: Counter[str]
) -> Iterator[Hit]:
    seen: set[int] = set()  # a fork repeats its parent's history
    for chat, position, line in _records(context, chats, max(words, key=len), skipped):
        record = chat.read(line)
        date, speech = local_time(record.time), record.speech()
        if not (speech or record.is_understood):
            skipped["unknown records"] += 1
        for speaker, text in speech:
            lower = text.lower()
            if hash((speaker, text)) in seen or not all(word.lower() in lower for word in words):
                continue
            seen.add(hash((speaker, text)))
            is_ours = own_command(text) or any(mark in text for mark in _OUR_OUTPUT)
            if speaker != TOOL or not is_ours:
                quoted, reference = excerpt(text, words, 280), reference_to(chat, position, line)
                yield Hit(date, chat.client, chat.chat, speaker, quoted, reference)


def _records(
    context: Context, chats: list[Transcript], word: str, skipped: Counter[str]
) -> Iterator[tuple[Transcript, int, bytes]]:
    for number, chat in enumerate(chats, 1):
        context.report_progress(f"Searching chat {number} of {len(chats)}")
        try:
            for part, end in chat.parts():
                # A fork's earlier part is in its parent's files, which are searched anyway.
                if part.origin.session != chat.origin.session:
                    continue
                # The caller still has its own chat since the last compaction, with the question.
                if part is chat and chat.origin.session == context.chat:
                    end = _last_compaction(chat)
                found = part.records_with(word, skipped)
                if first := next(found, None):
                    for position, line in standing(chain([first], found), part.withdrawn(), end):
                        yield part, position, line
        except OSError:
            skipped["unreadable files"] += 1


def _last_compaction(chat: Transcript) -> int:
    """Its position, or 0 if there was none."""
    found = chat.records_with(chat.compaction_marker, Counter())
    steps = ((position, chat.read(line).steps) for position, line in found)
    return max((position for position, own in steps if Step(Step.COMPACTION) in own), default=0)
