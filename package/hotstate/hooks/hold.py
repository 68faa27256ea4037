"""Before a shell call: hold it once if an entry was saved with `--before` for that command.

This is a reminder, not a security boundary. If anything here fails, the call runs.
"""

from hotstate.cues.call import command_line_of
from hotstate.cues.shell import commands_in, is_dry_run, is_run_by
from hotstate.hooks.event import Event, Reply
from hotstate.hooks.index_cache import delivery_key
from hotstate.note.entry_text import CHECK_ADVICE, render_entry
from hotstate.text.strings import short_hash

_MAX_BYTES = 3000
_OPENING = "Not run yet: project memory (hotstate) has a reminder for this command."
_CLOSING = "Follow it. If the command is still right, run the same call again: it will go through."


def hold_command(event: Event) -> Reply | None:
    context, line = event.context, command_line_of(event.payload)
    if not context.chat or not line:
        return None
    if not event.snapshot.may_have_field("before"):
        return None
    # A dry run must not use up the one reminder.
    commands = [command for command in commands_in(line) if not is_dry_run(command)]
    due = {
        short_hash(f"{entry.id} {wanted}"): entry
        for entry in event.deliverable().index.scoped()
        for wanted in entry.before
        if is_run_by(wanted, commands)
    }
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
