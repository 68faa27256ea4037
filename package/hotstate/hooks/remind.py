"""The tool hook: ask for a checkpoint after many tool calls with no save."""

from hotstate.bundle.context import Context
from hotstate.bundle.layout import KIND_FILES, state_file
from hotstate.bundle.snapshot import Snapshot, state_files
from hotstate.bundle.workstreams import choose_workstream
from hotstate.hooks.chat_record import CALLS, ChatRecord
from hotstate.hooks.event import Event, Reply
from hotstate.note.invocation import command

FIRST_REMINDER = 30


def ask_for_checkpoint(event: Event) -> Reply | None:
    """Asks at 30 calls, then at 90, 270 and so on. Any save, by hand too, restarts the count."""
    context = event.context
    if not context.chat or event.subagent:
        return None
    record = ChatRecord(context, CALLS)
    known = record.read()
    times = {name: context.bundle.modified(name) for name in state_files(context.bundle)}
    times["entries"] = max(map(context.bundle.modified, KIND_FILES.values()))
    before = known.get("times")
    calls = known.get("calls")
    if not isinstance(before, dict) or not isinstance(calls, int) or _saved(context, before, times):
        calls = 0
    calls += 1
    record.write({"calls": calls, "times": times})
    if calls not in (FIRST_REMINDER * 3**step for step in range(8)):
        return None
    return Reply(
        f"hotstate: {calls} tool calls since the last save, and compaction gives no warning. "
        f"Checkpoint, then carry on: {command(context)} state --work TEXT --next TEXT"
    )


def _saved(context: Context, before: dict[str, float], now: dict[str, float]) -> bool:
    """Another workstream's checkpoint is not this chat's."""
    if before == now:
        return False
    own = state_file(choose_workstream(Snapshot(context)))
    return any(before.get(name) != now.get(name) for name in ("entries", own))
