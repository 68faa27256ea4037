"""Print what the hook would inject."""

from hotstate.base import Data
from hotstate.commands._wording import brief
from hotstate.memory.entry import today
from hotstate.memory.place import Place
from hotstate.memory.sources import Sources
from hotstate.memory.store import Store
from hotstate.memory.workstreams import choose_workstream
from hotstate.note.body import Body
from hotstate.note.budget import NOTE_BYTES, size
from hotstate.note.deliver import deliver


def run(
    place: Place, explain: bool = False, workstream: str | None = None, source: str = "startup"
) -> Data:
    sources = Sources(place)
    workstream = choose_workstream(sources, workstream)
    note = deliver(sources, workstream, source)
    data: Data = {"note": note, "bytes": size(note), "workstream": workstream}
    if explain:
        store = Store(sources)
        body = Body(store, workstream, today())
        data["entries"] = [
            entry.view() | {"in_note": entry in body.page.lines, "fate": body.fate(entry)}
            for entry in store.entries
        ]
    return data


def describe(data: Data) -> str:
    if "entries" not in data:
        return str(data["note"])
    lines = [data["note"], "", f"{data['bytes']:,} of {NOTE_BYTES:,} bytes."]
    for entry in sorted(data["entries"], key=lambda entry: not entry["in_note"]):
        text = brief(entry["text"], 50)
        lines.append(f"{entry['id']:<8}  {entry['kind']:<10}  {entry['fate']:<22}  {text}")
    return "\n".join(lines)
