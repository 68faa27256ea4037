"""`review --check`, for CI: does a team entry name something that is gone? It writes nothing."""

from hotstate.anchors.history import GitHistory
from hotstate.anchors.record import Recorder, unchecked_entries, update_record
from hotstate.bundle.context import Context
from hotstate.bundle.snapshot import Snapshot
from hotstate.commands.common.result import Result
from hotstate.entry import CONFLICT, SECRET
from hotstate.layout import TEAM, is_team_file
from hotstate.memory.store import Store
from hotstate.text.strings import counted

_SECONDS = 86400  # a check must finish its search, however large the project is
SHORT_HISTORY = (
    "could not be checked, because this clone's history is too short. Fetch all of it, with no "
    "filter: `git fetch --unshallow`, or `fetch-depth: 0` in GitHub Actions"
)
_NO_HISTORY = "could not be checked, because git gives no commit here. See what `git log` says"
_WITHHELD = {CONFLICT: "another file has the same id", SECRET: "seems to hold a secret"}


def check_team_entries(context: Context) -> Result:
    """Only git's history counts, so the result is the same in every clone."""
    store = Store(Snapshot(context))
    store.anchors.rows.clear()
    update_record(store, (), _SECONDS)
    Recorder(store, _SECONDS).follow_moves()
    entries = [entry for entry in store.entries if entry.is_published]
    problems = [(name, 1, why) for name, why in store.read_errors().items() if is_team_file(name)]
    if entries and not GitHistory(context).head:
        problems.append((TEAM, 1, _NO_HISTORY))
    unchecked = unchecked_entries(store)
    for entry in entries:
        reasons = entry.outdated or ([SHORT_HISTORY] if entry in unchecked else [])
        if entry.withheld_reason in _WITHHELD:
            reasons = [_WITHHELD[entry.withheld_reason]]
        problems += [(entry.file, entry.start + 1, entry.masked(why)) for why in reasons]
    lines = [f"{file}:{line}: {message}" for file, line, message in problems]
    count = counted(len(entries), "team entry", "team entries")
    lines.append(f"Checked {count}: {counted(len(problems), 'problem')}.")
    listed = [{"file": file, "line": line, "message": message} for file, line, message in problems]
    data = {"ok": not problems, "checked": len(entries), "problems": listed}
    return Result(lines, data, ok=not problems)
