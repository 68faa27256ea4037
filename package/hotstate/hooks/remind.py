"""The tool hook: ask for a checkpoint after many tool calls with no save."""

from hotstate.bundle.layout import KIND_FILES, state_file
from hotstate.bundle.workstreams import choose_workstream
from hotstate.hooks.chat_record import ChatRecord
from hotstate.hooks.event import Event, Reply
from hotstate.note.invocation import command

FIRST_REMINDER = 30


def ask_for_checkpoint(event: Event) -> Reply | None:
    """Asks at 30 calls, then at 90, 270 and so on. Any save, by hand too, restarts the count."""
    context = event.context
    if not context.chat or event.subagent:
        return None
    own_state = state_file(choose_workstream(event.snapshot))  # not another workstream's
    last_save = str(max(map(context.bundle.modified, (*KIND_FILES.values(), own_state))))
    with ChatRecord(context) as record:
        calls = record.number("calls") + 1 if record.words("saved") == [last_save] else 1
        record.set_number("calls", calls)
        record.values["saved"] = [last_save]
    if calls not in (FIRST_REMINDER * 3**step for step in range(8)):
        return None
    return Reply(
        f"hotstate: {calls} tool calls since the last save, and compaction gives no warning. "
        f"Checkpoint, then carry on: {command(context)} state --work TEXT --next TEXT"
    )
