"""List the entries."""

from dataclasses import dataclass

from hotstate.anchors.record import checked_store
from hotstate.bundle.context import Context
from hotstate.commands.common.render import entries_json, entry_line, unread_warnings, with_notices
from hotstate.commands.common.result import Result
from hotstate.commands.common.validation import checked_day, checked_kind
from hotstate.entry import Entry
from hotstate.history.past import past_entries
from hotstate.json_types import JsonObject
from hotstate.text.dates import today
from hotstate.text.strings import counted


@dataclass(frozen=True)
class Listing(Result):
    entries: list[Entry]
    expired: int  # how many were left out
    unread: dict[str, str]
    undated: int = 0  # how many --since left out for that reason

    def to_json(self) -> JsonObject:
        entries = entries_json(self.entries)
        return {"entries": entries, "expired": self.expired, "unread": self.unread}

    def describe(self) -> str:
        lines = [entry_line(entry) for entry in self.entries] or ["No entries."]
        if self.expired:
            lines.append(f"{counted(self.expired, 'expired entry', 'expired entries')}: see --all.")
        if self.undated:
            lines.append(
                f"{self.undated:,} typed by hand have no date: `review` lists what is new."
            )
        return with_notices(lines, unread_warnings(self.unread))


def run(
    context: Context, kind: str | None = None, since: str | None = None, everything: bool = False
) -> Listing:
    store = checked_store(context, thorough=True)
    entries = store.live()
    if everything:
        entries = store.entries + past_entries(store, removed_only=True) + store.archived()
    if kind is not None:
        kind = checked_kind(kind)
        entries = [entry for entry in entries if entry.kind == kind]
    undated = 0
    if since is not None:
        first_day, undated = checked_day(since, -1), sum(not entry.date for entry in entries)
        entries = [entry for entry in entries if entry.date >= first_day]
    on = today()
    listed = [entry for entry in entries if everything or not entry.expired(on)]
    return Listing(listed, len(entries) - len(listed), store.read_errors(), undated)
