"""Rank entries and references against a query."""

from hotstate.bundle.context import Context
from hotstate.bundle.snapshot import Snapshot
from hotstate.commands.common.render import entries_json, entry_line, unread_warnings, with_notices
from hotstate.commands.common.result import Result
from hotstate.commands.common.validation import check_query
from hotstate.json_types import JsonObject
from hotstate.markdown.entry import Entry
from hotstate.memory.store import Store
from hotstate.search.rank import Ranking
from hotstate.search.references import passages


class Matches(Result):
    def __init__(self, entries: list[Entry], total: int, unread: dict[str, str]) -> None:
        self.entries, self.total, self.unread = entries, total, unread

    def to_json(self) -> JsonObject:
        return {"entries": entries_json(self.entries), "matches": self.total, "unread": self.unread}

    def describe(self) -> str:
        lines = [entry_line(entry, 600) for entry in self.entries]
        if not lines:
            lines.append("Nothing matches. Try other words, or --all for the archive.")
        elif more := self.total - len(self.entries):
            lines.append(f"{more:,} weaker matches: raise --limit to see them.")
        return with_notices(lines, unread_warnings(self.unread))


def run(context: Context, query: str, limit: int = 10, everything: bool = False) -> Matches:
    check_query(query, limit)
    store = Store(Snapshot(context))
    entries, skipped = passages(store, everything)
    if everything:
        entries += store.archived()
    entries += store.live()
    hits = Ranking(query, [entry.full_text for entry in entries]).hits
    best = [entries[position] for position in hits[:limit]]
    return Matches(best, len(hits), store.read_errors() | skipped)
