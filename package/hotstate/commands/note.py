"""Print what the hook would inject."""

from dataclasses import dataclass

from hotstate.bundle.context import Context
from hotstate.bundle.snapshot import Snapshot
from hotstate.bundle.workstreams import choose_workstream
from hotstate.commands.common.render import summary
from hotstate.commands.common.result import Result
from hotstate.json_types import JsonObject
from hotstate.markdown.entry import Entry
from hotstate.memory.store import Store
from hotstate.note.body import NOTE_BYTES
from hotstate.note.compile import Note, compile_note
from hotstate.text.strings import size


@dataclass(frozen=True)
class PrintedNote(Result):
    note: Note
    workstream: str
    explained: list[Entry] | None  # every entry, after --explain

    def to_json(self) -> JsonObject:
        text = self.note.text
        data: JsonObject = {"note": text, "bytes": size(text), "workstream": self.workstream}
        if self.explained is not None:
            data["entries"] = [self._entry_json(entry) for entry in self.explained]
        return data

    def _entry_json(self, entry: Entry) -> JsonObject:
        placement = self.note.placement(entry)
        return entry.to_json() | {"in_note": placement.in_note, "fate": str(placement)}

    def describe(self) -> str:
        if self.explained is None:
            return self.note.text
        lines = [self.note.text, "", f"{size(self.note.text):,} of {NOTE_BYTES:,} bytes."]
        for entry in sorted(self.explained, key=lambda entry: entry not in self.note.shown):
            placement = str(self.note.placement(entry))
            lines.append(f"{entry.id:<8}  {entry.kind:<10}  {placement:<28}  {summary(entry, 50)}")
        return "\n".join(lines)


def run(
    context: Context, explain: bool = False, workstream: str | None = None, trigger: str = "startup"
) -> PrintedNote:
    store = Store(Snapshot(context))
    workstream = choose_workstream(store.snapshot, workstream)
    note = compile_note(store, workstream, trigger)
    return PrintedNote(note, workstream, store.entries if explain else None)
