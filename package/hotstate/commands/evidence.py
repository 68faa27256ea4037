"""Find what was said in this project's chats but never saved."""

from collections.abc import Callable
from dataclasses import asdict

from hotstate.bundle.context import Context
from hotstate.chats.evidence import search_chats
from hotstate.chats.reference import QUOTED
from hotstate.errors import UsageError
from hotstate.json_types import JsonObject
from hotstate.text.strings import counted


def run(
    context: Context,
    query: str,
    limit: int = 10,
    progress: Callable[[int, int], None] = lambda read, total: None,
) -> JsonObject:
    if not query.strip() or limit < 1:
        raise UsageError("Give some words to search for, and a limit of at least 1.")
    context.report_progress = progress
    search = search_chats(context, query.encode(errors="replace").decode())
    return {
        "notice": QUOTED,
        "hits": [asdict(hit) for hit in search.hits[:limit]],
        "matches": len(search.hits),
        "chats": search.chats,
        "complete": search.complete,
        "skipped": dict(search.skipped),
    }


def describe(data: JsonObject) -> str:
    lines = [QUOTED] if data["hits"] else []
    for hit in data["hits"]:
        lines += ["", f"{hit['date']}  {hit['speaker']}, in {hit['client']} chat {hit['chat']}"]
        lines += [f"> {hit['excerpt']}", f"ref: {hit['ref']}"]
    lines += [""] if lines else []
    lines.append(
        f"{counted(data['matches'], 'hit')} in {counted(data['chats'], 'chat')} of this project."
    )
    if not data["complete"]:
        lines.append("Stopped there, with more to read. Add a word to narrow the search.")
    if data["skipped"]:
        skipped = ", ".join(f"{what}: {count:,}" for what, count in data["skipped"].items())
        lines.append(f"Not searched ({skipped}).")
    if data["hits"]:
        lines.append("To keep one: remember KIND TEXT --evidence REF")
    return "\n".join(lines)
