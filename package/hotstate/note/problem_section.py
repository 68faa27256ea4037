"""The note's list of problems."""

from hotstate.bundle.manifest import FORMAT
from hotstate.entry import CONFLICT, SECRET, UNREADABLE
from hotstate.layout import TEAM, state_file
from hotstate.memory.store import Store
from hotstate.note.problems import (
    CONFLICT_COPY,
    FILE_MISSING,
    FILE_UNREADABLE,
    LOST,
    OLDER_FORMAT,
    Problem,
)
from hotstate.text.strings import clip, counted, one_line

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


def render_problems(problems: list[Problem], workstream: str) -> str:
    """Entries that are withheld from another chat's state are not this chat's concern."""
    own = [
        p for p in problems if not p.file.startswith("state/") or p.file == state_file(workstream)
    ]
    lines = [
        f"{problem.file} {problem.detail}: {_REMEDIES[problem.kind]}"
        for problem in problems
        if problem.kind in _REMEDIES
    ]
    if missing := [problem.file for problem in problems if problem.kind == FILE_MISSING]:
        lines.append(f"Missing (run init): {', '.join(missing)}")
    for kind, title in _ENTRY_PROBLEMS.items():
        found = [p.location for p in own if p.kind == kind]
        if found:
            count = counted(len(found), "entry", "entries")
            lines.append(f"{title}: {count}, at {', '.join(found[:3])}")
    files_by_reason: dict[str, list[str]] = {}
    for problem in problems:
        if problem.kind == FILE_UNREADABLE:
            files_by_reason.setdefault(problem.detail, []).append(problem.file)
    for reason, files in files_by_reason.items():
        more = f" and {len(files) - 2} more" if files[2:] else ""
        lines.append(f"{one_line(', '.join(files[:2]), 160)}{more} {reason}")
    if not lines:
        return ""
    text = "".join(f"- {one_line(line, 250)}\n" for line in lines)
    return "## Problems (tell the user)\n" + clip(text, 800, "… (more: doctor)\n")


def render_old_branch(store: Store) -> str:
    snapshot = store.snapshot
    if not snapshot.is_on_old_branch or snapshot.manifest.format != FORMAT:
        return ""
    return f"This branch is from before {TEAM}/. For the team's present entries, merge it.\n"
