"""The report as terminal text, as Markdown, or in a few lines."""

import math
from datetime import date

from hotstate.commands.common.render import (
    bracketed_flags,
    brief,
    summary,
    unread_warnings,
    with_notices,
)
from hotstate.commands.report.counts import Budget, Counts
from hotstate.layout import KIND_FILES, plural
from hotstate.markdown.entry import Entry
from hotstate.memory.state import StateView
from hotstate.note.budget import NOTE_BYTES
from hotstate.text.strings import counted

_LISTED = 3
_BAR_WIDTH = 32
_TITLES = {
    "learned": "Learned",
    "undated": "Typed by hand, undated",
    "confirmed": "Confirmed",
    "mistakes_open": "Mistakes that came back",
    "mistakes_resolved": "Mistakes, resolved",
    "research_fresh": "Research, fresh",
    "research_near_expiry": "Research, near expiry",
    "research_expired": "Research, expired",
    "changed": "Depending on files that changed",
    "withheld": "Withheld from the note",
    "preferences": "Your preferences",
    "candidates": "Candidates to review",
}


def render(counts: Counts, layout: str) -> str:
    window = counts.last if counts.first == counts.last else f"{counts.first} to {counts.last}"
    status, reasons = counts.status()
    title = f"Memory report, {window}: {status}"
    if reasons:
        title += f" ({'; '.join(reasons)})"
    sections = _sections(counts)
    budget = f"The note: {NOTE_BYTES - counts.budget.bytes['free']:,} of {NOTE_BYTES:,} bytes"
    activity, left_out = _activity(counts), _left_out(counts.budget)

    if layout == "compact":
        lines = [title, activity, "; ".join(sections), f"{budget}. {left_out}"]
        lines = [line for line in lines if line]
    elif layout == "markdown":
        lines = [f"# {title}", "", activity]
        for heading, items in sections.items():
            lines += ["", f"## {heading}", *(f"- {_escape_markdown(item)}" for item in items)]
        lines += ["", f"## {budget}", "```", *_bars(counts.budget), "```", left_out]
    else:
        lines = [title, "", activity]
        for heading, items in sections.items():
            lines += ["", heading, *(f"- {item}" for item in items)]
        lines += ["", budget, *_bars(counts.budget), left_out]
    return with_notices(lines, unread_warnings(counts.unread))


def _sections(counts: Counts) -> dict[str, list[str]]:
    sections = {}
    for key, heading in _TITLES.items():
        if entries := counts.lists[key]:
            sections[f"{heading} ({len(entries):,})"] = _entry_items(entries)
    if counts.workstreams:
        sections[f"Open work ({len(counts.workstreams)})"] = list(map(_work, counts.workstreams))
    return sections


def _activity(counts: Counts) -> str:
    if counts.saves or counts.lists["learned"]:
        saves, tasks = counted(counts.saves, "save"), counted(counts.finished, "task")
        text = f"{saves} by command in this window; {tasks} finished."
    else:
        text = "Nothing dated was saved in this window; work may have gone unrecorded."
        if counts.last_save:
            days = (date.fromisoformat(counts.last) - date.fromisoformat(counts.last_save)).days + 1
            text += (
                f" The last save was on {counts.last_save}: try --date {counts.last} --days {days}."
            )
        elif counts.first_save:
            text += f" The first save came later: try --date {counts.first_save}."
    if counts.damaged_journal_lines:
        text += f" {counted(counts.damaged_journal_lines, 'line')} of the journal can't be read."
    return text


def _entry_items(entries: list[Entry]) -> list[str]:
    """A few of them: rules before facts, the most repeated first, then the newest."""
    kinds = [*KIND_FILES, "state"]
    ranked = sorted(entries, key=lambda entry: entry.added)[::-1]
    ranked.sort(key=lambda entry: (kinds.index(entry.kind), -entry.count))
    items = [f"{e.kind} {e.id}: {summary(e, 70)}{bracketed_flags(e)}" for e in ranked[:_LISTED]]
    if len(entries) > _LISTED:
        items.append(f"and {len(entries) - _LISTED:,} more")
    return items


def _work(state: StateView) -> str:
    following = f"; next: {brief(state.next, 60)}" if state.next else ""
    about = brief(state.objective or state.work or "no objective", 60)
    return f"{state.workstream}: {about} ({len(state.open)} open{following})"


def _bars(budget: Budget) -> list[str]:
    bars = []
    for name, count in budget.bytes.items():
        if count:
            bar = "#" * math.ceil(count * _BAR_WIDTH / NOTE_BYTES)
            bars.append(f"{name:<10} {bar.ljust(_BAR_WIDTH, '.')} {count:>5,}")
    return bars


def _left_out(budget: Budget) -> str:
    parts = [counted(n, kind, plural(kind)) for kind, n in budget.left_out.items() if n]
    return f"Left out: {', '.join(parts) or 'nothing'}."


def _escape_markdown(item: str) -> str:
    """Stored text must not become a link, an image or HTML in a viewer."""
    return item.replace("\\", "\\\\").replace("<", "\\<").replace("](", "]\\(")
