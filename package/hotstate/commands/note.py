"""Print what the hooks would give a chat."""

from hotstate.anchors.record import checked_store
from hotstate.bundle.context import Context
from hotstate.bundle.manifest import reason_for_off
from hotstate.bundle.tasks import choose_workstream
from hotstate.commands.common.result import Result, summary
from hotstate.entry import Entry
from hotstate.hooks.preview import Preview
from hotstate.json_types import JsonObject
from hotstate.note.compile import WAITING, Note, compile_note
from hotstate.note.hot_state import NOTE_BYTES
from hotstate.note.page import LATER_ENTRY
from hotstate.text.dates import today
from hotstate.text.strings import size


def run(
    context: Context,
    explain: bool = False,
    workstream: str | None = None,
    trigger: str = "startup",
    prompt: str | None = None,
    command: str | None = None,
    path: str | None = None,
) -> Result:
    store = checked_store(context)
    workstream = choose_workstream(store.snapshot, workstream)
    note = compile_note(store, workstream, trigger)
    if (prompt, command, path) == (None, None, None):
        return _whole_note(note, workstream, store.entries if explain else None)
    preview = Preview(store, workstream)
    if prompt:
        preview.send_prompt(prompt)
    if command:
        preview.run_command(command)
    if path:
        preview.use_file(path)
    return _arrivals(preview, note, store.live(), explain)


def _whole_note(note: Note, workstream: str, explained: list[Entry] | None) -> Result:
    data: JsonObject = {"note": note.text, "bytes": size(note.text), "workstream": workstream}
    if explained is None:
        return Result([note.text], data)
    lines = [note.text, "", f"{size(note.text):,} of {NOTE_BYTES:,} bytes."]
    for entry in sorted(explained, key=lambda entry: entry not in note.shown):
        placement = str(note.placement(entry))
        lines.append(f"{entry.id:<8}  {entry.kind:<10}  {placement:<28}  {summary(entry, 50)}")
    entries = [entry.to_json() | note.placement(entry).to_json() for entry in explained]
    return Result(lines, data | {"entries": entries})


def _arrivals(preview: Preview, note: Note, entries: list[Entry], explain: bool) -> Result:
    """What would arrive for a prompt, a command or a file."""
    context, lines = preview.context, [f"{when}:\n{text}\n" for when, text in preview.replies]
    if not lines:
        hint = "" if explain else " --explain gives the near misses."
        lines.append(f"Nothing would arrive beyond the note.{hint}")
    if reason := reason_for_off(context.bundle):
        lines.append(f"Every hook is off here: {reason}.")
    for feature in sorted(preview.features - context.features):
        if context.installed_program():
            lines.append(f"The feature {feature} is off here. `init --{feature}` turns it on.")
    near = [entry for entry in entries if explain and entry.id in preview.matches]
    fates = {e: _fate(e, preview, note) for e in (*filter(preview.arrives, entries), *near)}
    for entry, fate in fates.items() if explain else ():
        lines += [f"{entry.id:<8}  {summary(entry, 80)}", f"{'':10}{fate}"]
    text = "\n".join(text for _, text in preview.replies)
    listed = [e.to_json() | {"arrives": preview.arrives(e), "fate": fates[e]} for e in fates]
    data = {"note": text, "bytes": size(text), "entries": listed}
    return Result(["\n".join(lines).rstrip()], data)


def _fate(entry: Entry, preview: Preview, note: Note) -> str:
    match, placement = preview.matches.get(entry.id, LATER_ENTRY), note.placement(entry)
    if preview.arrives(entry):
        return f"arrives: {match}"
    obstacle = "the match is too weak, or better ones took its place"
    if placement.in_note:
        obstacle = "already in the note"
    elif placement.outcome == WAITING or not entry.may_be_shown(today()):
        obstacle = placement.reason
    return f"near miss ({obstacle}): {match}"
