"""Print what the hook would inject."""

from hotstate.bundle.context import Context
from hotstate.bundle.snapshot import Snapshot
from hotstate.bundle.workstreams import choose_workstream
from hotstate.commands.common.render import brief
from hotstate.json_types import JsonObject
from hotstate.memory.store import Store
from hotstate.note.budget import NOTE_BYTES
from hotstate.note.compile import compile_note
from hotstate.text.strings import size


def run(
    context: Context, explain: bool = False, workstream: str | None = None, source: str = "startup"
) -> JsonObject:
    store = Store(Snapshot(context))
    workstream = choose_workstream(store.snapshot, workstream)
    note = compile_note(store, workstream, source)
    data: JsonObject = {"note": note.text, "bytes": size(note.text), "workstream": workstream}
    if explain:
        data["entries"] = [
            entry.view() | {"in_note": entry in note.shown, "fate": str(note.placement(entry))}
            for entry in store.entries
        ]
    return data


def describe(data: JsonObject) -> str:
    if "entries" not in data:
        return str(data["note"])
    lines = [data["note"], "", f"{data['bytes']:,} of {NOTE_BYTES:,} bytes."]
    for entry in sorted(data["entries"], key=lambda entry: not entry["in_note"]):
        text = brief(entry["text"], 50)
        lines.append(f"{entry['id']:<8}  {entry['kind']:<10}  {entry['fate']:<22}  {text}")
    return "\n".join(lines)
