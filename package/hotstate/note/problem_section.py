"""The note's list of problems."""

from hotstate.layout import BUNDLE, ENTRY_FILES, state_file
from hotstate.markdown.entry import CONFLICT, SECRET, UNREADABLE
from hotstate.memory.problems import (
    CONFLICT_COPY,
    FILE_MISSING,
    FILE_UNREADABLE,
    LOST,
    WIPED,
    Problem,
)
from hotstate.memory.store import Store
from hotstate.text.strings import clip, counted, one_line

_ENTRY_PROBLEMS = {
    SECRET: "Withheld as a likely secret",
    CONFLICT: "Withheld, as two versions conflict (ask the user which is right)",
    UNREADABLE: "Unreadable",
}
_REMEDIES = {
    WIPED: "brings them back",
    LOST: "brings them back; if the user meant it, `restore --accept`",
    CONFLICT_COPY: "merges it",
}


def render_problems(problems: list[Problem], workstream: str) -> str:
    """Entries that are withheld from another chat's state are not this chat's concern."""
    own_files = (*ENTRY_FILES, state_file(workstream))
    lines = [
        f"{problem.file} {problem.detail}: `restore` {_REMEDIES[problem.kind]}"
        for problem in problems
        if problem.kind in _REMEDIES
    ]
    if missing := [problem.file for problem in problems if problem.kind == FILE_MISSING]:
        lines.append(f"Missing (run init): {', '.join(missing)}")
    for kind, title in _ENTRY_PROBLEMS.items():
        found = [p.location for p in problems if p.kind == kind and p.file in own_files]
        if found:
            count = counted(len(found), "entry", "entries")
            lines.append(f"{title}: {count}, at {', '.join(found[:3])}")
    files_by_reason: dict[str, list[str]] = {}
    for problem in problems:
        if problem.kind == FILE_UNREADABLE:
            files_by_reason.setdefault(problem.detail, []).append(problem.file)
    lines += [f"{', '.join(files[:8])} {reason}" for reason, files in files_by_reason.items()]
    if not lines:
        return ""
    text = "".join(f"- {one_line(line, 250)}\n" for line in lines)
    return "## Problems (tell the user)\n" + clip(text, 800, "… (more: doctor)\n")


def render_encoding_guesses(guesses: dict[str, str]) -> str:
    """Not a problem, as all of the file is shown. Japanese is guessed safely, so it is left out."""
    doubtful = {name: warning for name, warning in guesses.items() if "cp932" not in warning}
    if not doubtful:
        return ""
    return f"{one_line(', '.join(doubtful), 120)} {next(iter(doubtful.values()))}.\n"


def render_off_branch(store: Store) -> str:
    if not store.snapshot.is_off_branch:
        return ""
    branch = one_line(store.baseline.branch, 60)
    where = f"branch {branch}" if branch else f"the branches that track {BUNDLE}"
    return f"The team's shared entries are on {where}, not on this one. Saves here stay private.\n"
