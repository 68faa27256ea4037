"""Before a tool call: hold it once for an entry with `--before`, and note who runs our commands.

A hold is a reminder, not a security boundary. If anything here fails, the call runs.
"""

from hotstate.bundle.activity import CALLER, call_words, id_key, read_chat_record
from hotstate.cues.call import behind_unknown_wrappers, command_line_of, matching_files, read_call
from hotstate.cues.shell import commands_in, flag_set, is_dry_run, is_run_by
from hotstate.entry import Entry, Offer
from hotstate.hooks.chat_record import ChatRecord
from hotstate.hooks.event import Event, Reply
from hotstate.hooks.index_cache import delivery_key
from hotstate.note.entry_list import EntryList
from hotstate.note.entry_text import CHECK_ADVICE
from hotstate.text.names import own_command
from hotstate.text.strings import short_hash

_MAX_BYTES = 3700  # for the entries; with the lines around them it stays under 4,096
_OPENING = "Not run yet: project memory (hotstate) has a reminder for this call."
_CLOSING = "Follow it. If the call is still right, run the same call again: it will go through."


def hold_call(event: Event) -> Reply | None:
    if not event.context.chat or not event.snapshot.files_with_field("before"):
        return None
    due = _reminders(event, event.deliverable.index.scoped())
    if not due:
        return None
    # The record is saved before the reply is sent, so the same call can't be held twice.
    with event.chat_record() as record:
        held = record.words("held")
        entries = list(dict.fromkeys(entry for key, entry in due.items() if key not in held))
        held += [key for key in due if key not in held]
        listed = EntryList(_MAX_BYTES)
        whole = [entry for entry in entries if listed.add(Offer(entry), listed.room)]
        record.words("delivered").extend(map(delivery_key, whole))
        record.add_reached(list(map(delivery_key, whole)))
    if not entries:
        return None
    left = [entry for entry in entries if entry not in whole and not listed.name(Offer(entry))]
    more = [f"And {len(left)} more: `list` shows them."] if left else []
    advice = [CHECK_ADVICE] if any(entry.outdated for entry in whole) else []
    return Reply("\n".join([_OPENING, listed.render(), *more, *advice, _CLOSING]), holds_call=True)


def _reminders(event: Event, entries: list[Entry]) -> dict[str, Entry]:
    """Each has a key. A harmless look-alike, by its flags or as a guess, can't use it up."""
    sure = commands_in(command_line_of(event.payload))
    commands = [c for c in sure + behind_unknown_wrappers(sure) if not is_dry_run(c)]
    due = {
        short_hash(" ".join([entry.id, wanted, str(command in sure), *flag_set(command)])): entry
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


def record_caller(event: Event) -> None:
    """A subagent's shell may have its parent's chat id. Only the hooks are told who it is."""
    line = command_line_of(event.payload)
    if not event.context.chat or not own_command(line):
        return
    has_rivals = any(name.startswith(CALLER) for name in read_chat_record(event.context))
    if event.subagent or has_rivals:
        with ChatRecord(event.context) as record:
            name = CALLER + "".join(event.subagent.split())
            record.values.pop(name, None)  # the latest call stands last
            if event.name == "PreToolUse":
                record.values[name] = call_words(line)
