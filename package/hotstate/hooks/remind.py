"""The tool hook: ask for a checkpoint after many tool calls with no save."""

from hotstate.bundle.context import Place
from hotstate.bundle.layout import KIND_FILES, state_file
from hotstate.bundle.sources import Sources, state_files
from hotstate.bundle.workstreams import choose_workstream
from hotstate.hooks.chat_record import CALLS, Ledger
from hotstate.note.invocation import command

FIRST_REMINDER = 30


def remind(place: Place) -> str:
    """Asks at 30 calls, then at 90, 270 and so on. Any save, by hand too, starts the count anew."""
    ledger = Ledger(place, CALLS)
    known = ledger.read()
    times = {name: place.bundle.modified(name) for name in state_files(place.bundle)}
    times["entries"] = max(map(place.bundle.modified, KIND_FILES.values()))
    before = known.get("times")
    calls = known.get("calls")
    if not isinstance(before, dict) or not isinstance(calls, int) or _saved(place, before, times):
        calls = 0
    calls += 1
    ledger.write({"calls": calls, "times": times})
    if calls not in (FIRST_REMINDER * 3**step for step in range(8)):
        return ""
    return (
        f"hotstate: {calls} tool calls since the last save, and compaction gives no warning. "
        f"Checkpoint, then carry on: {command(place)} state --work TEXT --next TEXT"
    )


def _saved(place: Place, before: dict[str, float], now: dict[str, float]) -> bool:
    """Another workstream's checkpoint is not this chat's."""
    if before == now:
        return False
    own = state_file(choose_workstream(Sources(place)))
    return any(before.get(name) != now.get(name) for name in ("entries", own))
