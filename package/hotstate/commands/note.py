"""Print what the hooks would give a chat."""

from dataclasses import dataclass

from hotstate.anchors.record import checked_store
from hotstate.bundle.context import Context
from hotstate.bundle.manifest import reason_for_off
from hotstate.bundle.tasks import choose_workstream
from hotstate.commands.common.render import summary
from hotstate.commands.common.result import Result
from hotstate.entry import Entry
from hotstate.hooks.preview import Preview
from hotstate.json_types import JsonObject
from hotstate.note.body import NOTE_BYTES
from hotstate.note.compile import WAITING, Note, compile_note
from hotstate.note.page import LATER_ENTRY
from hotstate.text.dates import today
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


@dataclass(frozen=True)
class Arrivals(Result):
    """What would arrive for a prompt, a command or a file."""

    preview: Preview
    note: Note
    entries: list[Entry]
    explain: bool

    @property
    def text(self) -> str:
        return "\n".join(text for _, text in self.preview.replies)

    def to_json(self) -> JsonObject:
        entries = [
            entry.to_json() | {"arrives": self.preview.arrives(entry), "fate": self._fate(entry)}
            for entry in self._considered()
            if self.explain or self.preview.arrives(entry)
        ]
        return {"note": self.text, "bytes": size(self.text), "entries": entries}

    def describe(self) -> str:
        lines = [f"{when}:\n{text}\n" for when, text in self.preview.replies]
        if not lines:
            hint = "" if self.explain else " --explain gives the near misses."
            lines.append(f"Nothing would arrive beyond the note.{hint}")
        if reason := reason_for_off(self.preview.context.bundle):
            lines.append(f"Every hook is off here: {reason}.")
        context = self.preview.context
        off = self.preview.features - context.features() if context.installed_program() else ()
        for feature in sorted(off):
            lines.append(f"The feature {feature} is off here. `init --{feature}` turns it on.")
        for entry in self._considered() if self.explain else ():
            lines += [f"{entry.id:<8}  {summary(entry, 80)}", f"{'':10}{self._fate(entry)}"]
        return "\n".join(lines).rstrip()

    def _considered(self) -> list[Entry]:
        arriving = list(filter(self.preview.arrives, self.entries))
        matching = [entry for entry in self.entries if entry.id in self.preview.matches]
        return list(dict.fromkeys(arriving + matching))

    def _fate(self, entry: Entry) -> str:
        match = self.preview.matches.get(entry.id, LATER_ENTRY)
        if self.preview.arrives(entry):
            return f"arrives: {match}"
        placement = self.note.placement(entry)
        obstacle = "the match is too weak, or better ones took its place"
        if placement.in_note:
            obstacle = "already in the note"
        elif placement.outcome == WAITING or not entry.may_be_shown(today()):
            obstacle = placement.reason
        return f"near miss ({obstacle}): {match}"


def run(
    context: Context,
    explain: bool = False,
    workstream: str | None = None,
    trigger: str = "startup",
    prompt: str | None = None,
    command: str | None = None,
    path: str | None = None,
) -> PrintedNote | Arrivals:
    store = checked_store(context)
    workstream = choose_workstream(store.snapshot, workstream)
    note = compile_note(store, workstream, trigger)
    if (prompt, command, path) == (None, None, None):
        return PrintedNote(note, workstream, store.entries if explain else None)
    preview = Preview(store, workstream)
    if prompt:
        preview.send_prompt(prompt)
    if command:
        preview.run_command(command)
    if path:
        preview.use_file(path)
    return Arrivals(preview, note, store.live(), explain)
