"""Find what was said in this project's chats but never saved."""

from collections import Counter
from dataclasses import asdict

from hotstate.bundle.context import Context
from hotstate.chats.choice import project_chats
from hotstate.chats.evidence import MAX_HITS, search_chats
from hotstate.chats.reference import QUOTED
from hotstate.commands.common.result import Result
from hotstate.commands.common.validation import check_query
from hotstate.text.strings import counted


def run(context: Context, query: str, limit: int = 10) -> Result:
    check_query(query, limit)
    skipped: Counter[str] = Counter()
    chats = project_chats(context, skipped)
    hits = search_chats(context, chats, query.encode(errors="replace").decode(), skipped)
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
