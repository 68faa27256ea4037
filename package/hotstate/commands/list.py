"""List the entries."""

from hotstate.anchors.record import checked_store
from hotstate.bundle.context import Context
from hotstate.commands.common.result import Result, entries_json, entry_line
from hotstate.commands.common.validation import checked_day, checked_kind
from hotstate.history.restore import past_entries
from hotstate.text.dates import today
from hotstate.text.strings import counted


def run(
    context: Context, kind: str | None = None, since: str | None = None, everything: bool = False
) -> Result:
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
    lines = [entry_line(entry) for entry in listed] or ["No entries."]
    if expired := len(entries) - len(listed):
        lines.append(f"{counted(expired, 'expired entry', 'expired entries')}: see --all.")
    if undated:
        lines.append(f"{undated:,} typed by hand have no date: `review` lists what is new.")
    data = {"entries": entries_json(listed), "expired": expired, "unread": store.read_errors()}
    return Result(lines, data)
