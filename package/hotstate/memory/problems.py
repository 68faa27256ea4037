"""What is wrong with the memory: files that can't be read, and entries that are withheld."""

from hotstate.bundle.layout import KIND_FILES, state_file
from hotstate.bundle.snapshot import MISSING
from hotstate.markdown.entry import CONFLICT, SECRET, UNREADABLE, Entry
from hotstate.memory.state import reason_to_withhold
from hotstate.memory.store import Store

FILE_MISSING, FILE_UNREADABLE = "file missing", "file unreadable"
_ENTRY_PROBLEMS = (SECRET, CONFLICT, UNREADABLE)


class Problem:
    """`kind` is one of the constants above, or the reason why `entry` is withheld."""

    def __init__(self, kind: str, file: str, detail: str = "", entry: Entry | None = None) -> None:
        self.kind, self.file, self.detail, self.entry = kind, file, detail, entry

    @property
    def location(self) -> str:
        return f"{self.file} line {self.entry.start + 1}" if self.entry else self.file


def find_problems(store: Store) -> list[Problem]:
    problems = [
        Problem(FILE_MISSING if reason == MISSING else FILE_UNREADABLE, name, reason)
        for name, reason in store.read_errors().items()
    ]
    for entry in store.entries:
        if entry.withheld_reason in _ENTRY_PROBLEMS:
            problems.append(Problem(entry.withheld_reason, KIND_FILES[entry.kind], entry=entry))
    for workstream in store.snapshot.workstreams():
        for entry in store.state(workstream).document.entries:
            if reason := reason_to_withhold(entry):
                problems.append(Problem(reason, state_file(workstream), entry=entry))
    return problems
