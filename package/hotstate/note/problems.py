"""What is wrong with the memory, and the note's list of that."""

from collections import Counter

from hotstate.bundle.manifest import FORMAT
from hotstate.bundle.mirror import find_mirror
from hotstate.bundle.snapshot import MISSING
from hotstate.entry import CONFLICT, SECRET, UNREADABLE, Entry
from hotstate.fs.files import UNDECODABLE, UnreadableFile, reason_of
from hotstate.history.current import History, is_being_written
from hotstate.layout import BUNDLE, JOURNAL, TEAM, state_file
from hotstate.memory.state import reason_to_withhold
from hotstate.memory.store import Store
from hotstate.text.strings import clip, counted, one_line

FILE_MISSING, FILE_UNREADABLE = "file missing", "file unreadable"
LOST, CONFLICT_COPY = "lost", "conflict copy"
OLDER_FORMAT = "older format"  # `init` settles this
_ENTRY_PROBLEMS = {
    SECRET: "Withheld as a likely secret",
    CONFLICT: "Withheld, as two versions conflict (ask the user which is right)",
    UNREADABLE: "Unreadable",
}
_REMEDIES = {
    OLDER_FORMAT: "`init` or the next save converts it",
    LOST: "`restore` brings them back; if the user meant it, `restore --accept`",
    CONFLICT_COPY: "`import` it, and then delete it",
}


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
    for task in store.tasks():
        for entry in task.document.entries:
            if reason := reason_to_withhold(entry):
                problems.append(Problem(reason, task.document.name, entry=entry))
    return _older_formats(store, problems) + _accidents(store) + problems


def _older_formats(store: Store, problems: list[Problem]) -> list[Problem]:
    """A private bundle of an older format reads as it is, unless a file is not UTF-8."""
    snapshot = store.snapshot
    if snapshot.has_second_bundle:
        return [Problem(OLDER_FORMAT, f"This worktree's own {BUNDLE}", "is not read")]
    mirror = find_mirror(store.context)
    if not snapshot.manifest.exists and mirror and mirror.listing("") and not mirror.size(JOURNAL):
        return [Problem(OLDER_FORMAT, BUNDLE, "is gone, but has a safety copy of an older format")]
    is_in_doubt = snapshot.is_on_old_branch or any(p.detail == UNDECODABLE for p in problems)
    is_in_doubt |= bool(store.context.bundle.listing("archive/lost"))
    if is_in_doubt and snapshot.manifest.exists and (snapshot.manifest.format or 0) < FORMAT:
        return [Problem(OLDER_FORMAT, BUNDLE, "is of an older format, so it is read only in part")]
    return []


def _accidents(store: Store) -> list[Problem]:
    snapshot, problems = store.snapshot, []
    counts: Counter[str] = Counter()
    try:
        accidents = History(store).losses()
    except (OSError, UnreadableFile) as error:  # the entries themselves must still arrive
        accidents, problems = {}, [Problem(FILE_UNREADABLE, JOURNAL, reason_of(error))]
    for losses in accidents.values() if not is_being_written(snapshot) else ():
        counts.update({loss.file: loss.count for loss in losses if loss.count})
    for name, count in counts.items():
        problems.append(Problem(LOST, name, f"lost {counted(count, 'entry', 'entries')} at once"))
    for name, original in snapshot.conflict_copies.items():
        problems.append(Problem(CONFLICT_COPY, name, f"is a conflict copy of {original}"))
    return problems


def render_problems(problems: list[Problem], workstream: str) -> str:
    """Entries that are withheld from another chat's state are not this chat's concern."""
    own_state = state_file(workstream)
    own = [p for p in problems if not p.file.startswith("state/") or p.file == own_state]
    lines = [f"{p.file} {p.detail}: {_REMEDIES[p.kind]}" for p in problems if p.kind in _REMEDIES]
    if missing := [problem.file for problem in problems if problem.kind == FILE_MISSING]:
        lines.append(f"Missing (run init): {', '.join(missing)}")
    for kind, title in _ENTRY_PROBLEMS.items():
        if found := [p.location for p in own if p.kind == kind]:
            count = counted(len(found), "entry", "entries")
            lines.append(f"{title}: {count}, at {', '.join(found[:3])}")
    files_by_reason: dict[str, list[str]] = {}
    for problem in problems:
        if problem.kind == FILE_UNREADABLE:
            files_by_reason.setdefault(problem.detail, []).append(problem.file)
    for reason, files in files_by_reason.items():
        more = f" and {len(files) - 2} more" if files[2:] else ""
        lines.append(f"{one_line(', '.join(files[:2]), 160)}{more} {reason}")
    text = "".join(f"- {one_line(line, 250)}\n" for line in lines)
    return text and "## Problems (tell the user)\n" + clip(text, 800, "… (more: doctor)\n")


def render_old_branch(store: Store) -> str:
    snapshot = store.snapshot
    if not snapshot.is_on_old_branch or snapshot.manifest.format != FORMAT:
        return ""
    return f"This branch is from before {TEAM}/. For the team's present entries, merge it.\n"
