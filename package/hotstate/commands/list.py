"""List the entries."""

from hotstate.bundle.context import Context
from hotstate.bundle.snapshot import Snapshot
from hotstate.commands.common.render import entry_line, with_notices
from hotstate.commands.common.validation import checked_kind
from hotstate.json_types import JsonObject
from hotstate.memory.store import Store
from hotstate.text.dates import today
from hotstate.text.strings import counted


def run(context: Context, kind: str | None = None, everything: bool = False) -> JsonObject:
    store = Store(Snapshot(context))
    kind = kind and checked_kind(kind)
    entries = store.entries + store.archived() if everything else store.live()
    entries = [entry for entry in entries if kind in (None, entry.kind)]
    on = today()
    listed = [entry.view() for entry in entries if everything or not entry.expired(on)]
    return {"entries": listed, "expired": len(entries) - len(listed), "unread": store.read_errors()}


def describe(data: JsonObject) -> str:
    lines = [entry_line(entry) for entry in data["entries"]] or ["No entries."]
    if data["expired"]:
        lines.append(f"{counted(data['expired'], 'expired entry', 'expired entries')}: see --all.")
    return with_notices(lines, data)
