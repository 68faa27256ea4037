"""What is wrong with the memory: files that can't be read, and entries that are withheld."""

from collections import Counter

from hotstate.bundle.manifest import FORMAT
from hotstate.bundle.mirror import find_mirror
from hotstate.bundle.snapshot import MISSING
from hotstate.entry import CONFLICT, SECRET, UNREADABLE, Entry
from hotstate.fs.files import UNDECODABLE, UnreadableFile
from hotstate.history.current import History, is_being_written
from hotstate.layout import BUNDLE, JOURNAL, state_file
from hotstate.memory.state import reason_to_withhold
from hotstate.memory.store import Store
from hotstate.text.strings import counted

FILE_MISSING, FILE_UNREADABLE = "file missing", "file unreadable"
LOST, CONFLICT_COPY = "lost", "conflict copy"
OLDER_FORMAT = "older format"  # `init` settles this
_ENTRY_PROBLEMS = (SECRET, CONFLICT, UNREADABLE)


class Problem:
    """`kind` is one of the constants above, or the reason why `entry` is withheld."""

    def __init__(self, kind: str, file: str, detail: str = "", entry: Entry | None = None) -> None:
        self.kind, self.file, self.detail, self.entry = kind, file, detail, entry

    @property
    def location(self) -> str:
        has_line = self.entry and not self.entry.is_published
        return f"{self.file} line {self.entry.start + 1}" if self.entry and has_line else self.file


def find_problems(store: Store) -> list[Problem]:
    problems = [
        Problem(FILE_MISSING if reason == MISSING else FILE_UNREADABLE, name, reason)
        for name, reason in store.read_errors().items()
    ]
    for entry in store.entries:
        if entry.withheld_reason in _ENTRY_PROBLEMS:
            problems.append(Problem(entry.withheld_reason, entry.file, entry=entry))
    for workstream in store.snapshot.workstreams():
        for entry in store.state(workstream).document.entries:
            if reason := reason_to_withhold(entry):
                problems.append(Problem(reason, state_file(workstream), entry=entry))
    return _older_formats(store, problems) + _accidents(store) + problems


def _older_formats(store: Store, problems: list[Problem]) -> list[Problem]:
    """A private bundle of an older format reads as it is, unless a file is not UTF-8."""
    snapshot = store.snapshot
    if snapshot.has_second_bundle:
        return [Problem(OLDER_FORMAT, f"This worktree's own {BUNDLE}", "is not read")]
    mirror = find_mirror(store.context)
    if not snapshot.manifest.exists and mirror and mirror.listing("") and not mirror.size(JOURNAL):
        return [Problem(OLDER_FORMAT, BUNDLE, "is gone, but has a safety copy of an older format")]
    has_old_losses = bool(store.context.bundle.listing("archive/lost"))
    is_in_doubt = (
        has_old_losses
        or snapshot.is_on_old_branch
        or any(p.detail == UNDECODABLE for p in problems)
    )
    if is_in_doubt and snapshot.manifest.exists and (snapshot.manifest.format or 0) < FORMAT:
        return [Problem(OLDER_FORMAT, BUNDLE, "is of an older format, so it is read only in part")]
    return []


def _accidents(store: Store) -> list[Problem]:
    snapshot, problems = store.snapshot, []
    counts: Counter[str] = Counter()
    try:
        accidents = History(store).losses()
    except (OSError, UnreadableFile) as error:  # the entries themselves must still arrive
        reason = error.reason if isinstance(error, UnreadableFile) else "can't be read"
        accidents, problems = {}, [Problem(FILE_UNREADABLE, JOURNAL, reason)]
    for losses in accidents.values() if not is_being_written(snapshot) else ():
        counts.update({loss.file: loss.count for loss in losses if loss.count})
    for name, count in counts.items():
        problems.append(Problem(LOST, name, f"lost {counted(count, 'entry', 'entries')} at once"))
    for name, original in snapshot.conflict_copies.items():
        problems.append(Problem(CONFLICT_COPY, name, f"is a conflict copy of {original}"))
    return problems
