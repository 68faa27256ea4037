"""Every text that the journal knows, and that the memory no longer holds."""

from collections.abc import Iterator

from hotstate.entry import Entry
from hotstate.history.current import History
from hotstate.history.hand_edits import own_entries
from hotstate.json_types import JsonObject
from hotstate.memory.journal import PURGED, REMOVED
from hotstate.memory.state import StateView
from hotstate.memory.store import Store

VANISHED = "vanished"  # as the reason why such an entry is withheld


def past_entries(store: Store, removed_only: bool = False) -> list[Entry]:
    """Oldest first. Unless `removed_only`, with the earlier wordings of entries and tasks."""
    present = {(e.heading, e.words) for e in store.entries + store.archived() + own_entries(store)}
    found: dict[tuple[str, str], Entry] = {}
    for record in History(store).records():
        for event in record["events"]:
            if event["what"] == REMOVED or not removed_only:
                for entry in entries_in(event):
                    key = (entry.heading, entry.words)
                    if key not in present and (event["what"] == REMOVED or key not in found):
                        found.pop(key, None)
                        found[key] = entry
    return list(found.values())


def entries_in(event: JsonObject) -> Iterator[Entry]:
    """The journal may have been damaged, so nothing about the event is taken for granted."""
    for value in (event.get(key) for key in ("was", "text", "state")):
        if isinstance(value, dict):
            task = StateView.from_json(value)
            texts = [task.objective, task.work, task.next, *task.open, *task.done, *task.notes]
            source = {"source": f"task {task.workstream}"}
            yield from (_vanished("state", text, "", source) for text in texts if text)
        elif isinstance(value, str) and value not in ("", PURGED):
            fields, context = event.get("fields"), event.get("context")
            meta = {k: str(v) for k, v in fields.items()} if isinstance(fields, dict) else {}
            entry = _vanished(str(event.get("kind")), value, str(event.get("id", "")), meta)
            entry.set_context(tuple(map(str, context)) if isinstance(context, list) else ())
            entry.number = str(event.get("number", ""))
            yield entry


def _vanished(kind: str, text: str, entry_id: str, fields: dict[str, str]) -> Entry:
    entry = Entry(kind, text, "", entry_id, fields.pop("added", ""), fields)
    entry.withheld_reason = VANISHED
    return entry
