"""A check-in for people. Each figure is a count from the files and the journal."""

import math
from dataclasses import asdict, dataclass
from datetime import date

from hotstate.anchors.record import checked_store
from hotstate.bundle.context import Context
from hotstate.commands.common.render import (
    bracketed_flags,
    brief,
    entries_json,
    summary,
    unread_warnings,
    with_notices,
)
from hotstate.commands.common.result import Result
from hotstate.commands.common.saved_entries import LOOP_COUNT
from hotstate.commands.common.validation import checked_date
from hotstate.commands.review.concerns import (
    CANDIDATE,
    CHANGED,
    EXPIRED,
    OUTDATED,
    concerns_of_each_entry,
)
from hotstate.entry import Entry
from hotstate.errors import UsageError
from hotstate.json_types import JsonObject
from hotstate.layout import KIND_FILES, plural
from hotstate.memory.journal import Journal
from hotstate.memory.state import StateView, count_open
from hotstate.note.body import NOTE_BYTES
from hotstate.note.compile import Note, compile_note, overflowing_workstreams
from hotstate.note.problems import CONFLICT_COPY, LOST, Problem
from hotstate.text.dates import add_days, iso_date, today
from hotstate.text.strings import counted, size

NEAR_EXPIRY_DAYS = 7
_FROM_REVIEW = {
    "research_expired": EXPIRED,
    "outdated": OUTDATED,
    "changed": CHANGED,
    "candidates": CANDIDATE,
}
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
    "outdated": "Perhaps outdated",
    "changed": "Depending on files that changed",
    "withheld": "Withheld from the note",
    "preferences": "Your preferences",
    "candidates": "Candidates to review",
}


@dataclass(frozen=True)
class Budget:
    bytes: dict[str, int]  # how the note's bytes are used, "free" included
    left_out: dict[str, int]
    overflow: int


@dataclass(frozen=True)
class Counts:
    first: str
    last: str
    saves: int
    finished: int
    lists: dict[str, list[Entry]]
    workstreams: list[StateView]
    budget: Budget
    overflows: bool  # in the note of any workstream
    last_save: str | None
    first_save: str | None
    problems: list[Problem]
    unread: dict[str, str]
    damaged_journal_lines: int

    def status(self) -> tuple[str, list[str]]:
        """The status and its reasons. docs/commands.md states the rule."""
        repeated = [lesson for lesson in self.lists["mistakes_repeated"] if not lesson.resolved]
        serious = {
            "a file can't be read whole": self.unread,
            "memory was lost or split, see `doctor`": any(
                problem.kind in (LOST, CONFLICT_COPY) for problem in self.problems
            ),
            "entries are withheld": self.lists["withheld"],
            "policies and pins overflow the note": self.overflows,
            "a mistake keeps coming back": any(lesson.count >= LOOP_COUNT for lesson in repeated),
        }
        minor = {
            "entries may be outdated, see `review`": self.lists["outdated"],
            "entries depend on files that changed": self.lists["changed"],
            "research has expired": self.lists["research_expired"],
            "a mistake came back": repeated,
        }
        for status, signs in (("Needs Attention", serious), ("Mixed", minor)):
            if reasons := [reason for reason, present in signs.items() if present]:
                return status, reasons
        return "Healthy" if self.saves or self.lists["learned"] else "Quiet", []

    def to_json(self) -> JsonObject:
        status, reasons = self.status()
        return {
            "status": status,
            "reasons": reasons,
            "from": self.first,
            "to": self.last,
            "saves": self.saves,
            "finished": self.finished,
            **{name: entries_json(entries) for name, entries in self.lists.items()},
            "workstreams": [state.to_json() for state in self.workstreams],
            "budget": asdict(self.budget),
            "last_save": self.last_save,
            "first_save": self.first_save,
            "unread": self.unread,
            "damaged_journal_lines": self.damaged_journal_lines,
        }


def count_window(context: Context, first: str, last: str) -> Counts:
    store, journal = checked_store(context, thorough=True), Journal(context.bundle)
    note, entries, records = compile_note(store), store.live(), journal.in_effect()
    changes = [record for record in records if first <= record["at"][:10] <= last]
    events = [event for record in changes for event in record["events"]]
    lists = _lists(entries, events, first, last)
    concerns = concerns_of_each_entry(store)
    for name, rank in _FROM_REVIEW.items():
        lists[name] = list(dict.fromkeys(c.entry for c in concerns if c.rank == rank))
    lists["withheld"] = [problem.entry for problem in note.problems if problem.entry]
    states = (store.state(name) for name in store.snapshot.workstreams())
    dates = [iso_date(record["at"]) for record in records] + [entry.date for entry in entries]
    dates = list(filter(None, dates))
    return Counts(
        first=first,
        last=last,
        saves=len(changes),
        finished=sum(event["what"] == "finished" for event in events),
        lists=lists,
        workstreams=[state.view() for state in states if state.is_open()],
        budget=_budget(note, entries),
        overflows=bool(overflowing_workstreams(store)),
        last_save=max((day for day in dates if day <= last), default=None),
        first_save=min(dates, default=None),
        problems=note.problems,
        unread=store.read_errors(),
        damaged_journal_lines=journal.damaged,
    )


def _lists(
    entries: list[Entry], events: list[JsonObject], first: str, last: str
) -> dict[str, list[Entry]]:
    promoted = {str(event.get("id")) for event in events if event["what"] == "promoted"}
    confirmed = {str(event.get("id")) for event in events if event["what"] == "confirmed"}
    known = [entry for entry in entries if entry.kind != "candidate"]
    lessons = [entry for entry in entries if entry.kind == "lesson"]
    on = today()
    soon = add_days(on, NEAR_EXPIRY_DAYS)
    return {
        "learned": [e for e in known if first <= e.added <= last or e.id in promoted],
        "undated": [entry for entry in known if not entry.date],
        "confirmed": [entry for entry in entries if entry.id in confirmed],
        # A lesson that was learned once is knowledge. The mistake is open if it came back.
        "mistakes_open": [entry for entry in lessons if entry.count > 1 and not entry.resolved],
        "mistakes_resolved": [entry for entry in lessons if entry.resolved],
        "mistakes_repeated": [entry for entry in lessons if entry.count > 1],
        "research_fresh": [entry for entry in entries if entry.expires > soon],
        "research_near_expiry": [entry for entry in entries if on < entry.expires <= soon],
        "preferences": [entry for entry in entries if entry.kind == "preference"],
    }


def _budget(note: Note, entries: list[Entry]) -> Budget:
    spent = {"state": size(note.body.state), **note.page.spent}
    del spent["candidate"]
    used = size(note.text)
    spent["frame"] = used - sum(spent.values())
    spent["free"] = NOTE_BYTES - used
    left_out = dict.fromkeys(KIND_FILES, 0)
    for entry in entries:
        if entry not in note.shown:
            left_out[entry.kind] += 1
    return Budget(spent, left_out, len(note.overflow))


@dataclass(frozen=True)
class Report(Result):
    counts: Counts
    layout: str
    most: int | None  # how many entries of each list are named

    def to_json(self) -> JsonObject:
        return self.counts.to_json() | {"format": self.layout}

    def describe(self) -> str:
        return render(self.counts, self.layout, self.most)


def run(
    context: Context,
    days: int = 1,
    until: str | None = None,
    layout: str = "",
    output: str = "",
    everything: bool = False,
) -> Report:
    """The command line writes the result to `output`. Here it only sets the default layout."""
    last = checked_date(until) if until else today()
    if not 1 <= days <= 36500 or last < "1970":
        raise UsageError("Give --days from 1 to 36500, and a --date from 1970 on.")
    counts = count_window(context, add_days(last, 1 - days), last)
    return Report(
        counts, layout or ("markdown" if output else "text"), None if everything else _LISTED
    )


def render(counts: Counts, layout: str, most: int | None) -> str:
    window = counts.last if counts.first == counts.last else f"{counts.first} to {counts.last}"
    status, reasons = counts.status()
    title = f"Memory report, {window}: {status}"
    if reasons:
        title += f" ({'; '.join(reasons)})"
    sections = _sections(counts, most)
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


def _sections(counts: Counts, most: int | None) -> dict[str, list[str]]:
    sections = {}
    for key, heading in _TITLES.items():
        if entries := counts.lists[key]:
            sections[f"{heading} ({len(entries):,})"] = _entry_items(entries, most)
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


def _entry_items(entries: list[Entry], most: int | None) -> list[str]:
    """Rules before facts, the most repeated first, then the newest."""
    kinds = [*KIND_FILES, "state"]
    ranked = sorted(entries, key=lambda entry: entry.added)[::-1]
    ranked.sort(key=lambda entry: (kinds.index(entry.kind), -entry.count))
    items = [f"{e.kind} {e.id}: {summary(e, 70)}{bracketed_flags(e)}" for e in ranked[:most]]
    if len(entries) > len(items):
        items.append(f"and {len(entries) - len(items):,} more (--all lists them)")
    return items


def _work(state: StateView) -> str:
    following = f"; next: {brief(state.next, 60)}" if state.next else ""
    about = brief(state.objective or state.work or "no objective", 60)
    return f"{state.workstream}: {about} ({count_open(state.open)} open{following})"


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
