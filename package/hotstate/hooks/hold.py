"""Before a tool call: hold it once if an entry was saved with `--before` for it.

This is a reminder, not a security boundary. If anything here fails, the call runs.
"""

from hotstate.bundle.activity import id_key
from hotstate.cues.call import command_line_of, read_call
from hotstate.cues.scope import matching_files
from hotstate.cues.shell import commands_in, flag_set, is_dry_run, is_run_by
from hotstate.hooks.event import Event, Reply
from hotstate.hooks.index_cache import delivery_key
from hotstate.markdown.entry import Entry
from hotstate.note.entry_text import CHECK_ADVICE, render_entry
from hotstate.text.strings import short_hash

_MAX_BYTES = 3000
_OPENING = "Not run yet: project memory (hotstate) has a reminder for this call."
_CLOSING = "Follow it. If the call is still right, run the same call again: it will go through."


def hold_call(event: Event) -> Reply | None:
    if not event.context.chat or not event.snapshot.may_have_field("before"):
        return None
    due = _reminders(event, event.deliverable().index.scoped())
    if not due:
        return None
    # The record is saved before the reply is sent, so the same call can't be held twice.
    with event.chat_record() as record:
        held = record.words("held")
        entries = list(dict.fromkeys(entry for key, entry in due.items() if key not in held))
        held += [key for key in due if key not in held]
        record.words("delivered").extend(map(delivery_key, entries))
        record.add_reached(list(map(delivery_key, entries)))
    if not entries:
        return None
    closing = [_CLOSING]
    share = max(200, _MAX_BYTES // len(entries))
    lines = [render_entry(entry, share) for entry in entries[: _MAX_BYTES // share]]
    if any(entry.outdated for entry in entries):
        closing = [CHECK_ADVICE, _CLOSING]
    if len(lines) < len(entries):
        lines.append(f"And {len(entries) - len(lines)} more: `list` shows them.")
    return Reply("\n".join([_OPENING, *lines, *closing]), holds_call=True)


def _reminders(event: Event, entries: list[Entry]) -> dict[str, Entry]:
    """Each has a key. It includes the flags, so that a harmless look-alike can't use it up."""
    commands = [c for c in commands_in(command_line_of(event.payload)) if not is_dry_run(c)]
    due = {
        short_hash(" ".join([entry.id, wanted, *flag_set(command)])): entry
        for entry in entries
        for wanted in entry.before
        if is_run_by(wanted, commands)
        for command in commands
        if is_run_by(wanted, [command])
    }
    if for_edits := [entry for entry in entries if entry.holds_edits]:
        call = read_call(event.payload, event.context.workspace, event.context.cwd, succeeded=True)
        due |= {id_key(entry.id): entry for entry in matching_files(for_edits, list(call.written))}
    return due
