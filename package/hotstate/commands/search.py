"""Rank entries and references against a query."""

from hotstate.bundle.context import Context
from hotstate.bundle.snapshot import Snapshot
from hotstate.commands.common.render import entry_line, with_notices
from hotstate.errors import UsageError
from hotstate.json_types import JsonObject
from hotstate.memory.store import Store
from hotstate.search.rank import Ranking
from hotstate.search.references import passages


def run(context: Context, query: str, limit: int = 10, everything: bool = False) -> JsonObject:
    if not query.strip() or limit < 1:
        raise UsageError("Give some words to search for, and a limit of at least 1.")
    store = Store(Snapshot(context))
    references, skipped = passages(store, everything)
    entries = references + (store.archived() if everything else []) + store.live()
    hits = Ranking(query, [entry.full_text for entry in entries]).hits
    return {
        "entries": [entries[position].view() for position in hits[:limit]],
        "matches": len(hits),
        "unread": store.read_errors() | skipped,
    }


def describe(data: JsonObject) -> str:
    lines = [entry_line(entry, 600) for entry in data["entries"]]
    if more := data["matches"] - len(lines):
        lines.append(f"{more:,} weaker matches: raise --limit to see them.")
    return with_notices(
        lines or ["Nothing matches. Try other words, or --all for the archive."], data
    )
