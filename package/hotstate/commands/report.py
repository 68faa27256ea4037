"""A check-in for people. Each figure is a count from the files and the journal."""

import math
from datetime import date

from hotstate.anchors.record import checked_store
from hotstate.bundle.context import Context
from hotstate.commands.common.result import Result, bracketed_flags, brief, entries_json, summary
from hotstate.commands.common.saved_entries import LOOP_COUNT
from hotstate.commands.common.validation import checked_date
from hotstate.commands.review import concerns
from hotstate.entry import Entry
from hotstate.errors import UsageError
from hotstate.json_types import JsonObject
from hotstate.layout import KIND_FILES, plural
from hotstate.memory.journal import Journal
from hotstate.memory.state import StateView, count_open
from hotstate.memory.store import Store
from hotstate.note.compile import Note, compile_note, overflowing_workstreams
from hotstate.note.hot_state import NOTE_BYTES
from hotstate.note.problems import CONFLICT_COPY, LOST
from hotstate.text.dates import add_days, iso_date, today
from hotstate.text.strings import counted, size

NEAR_EXPIRY_DAYS = 7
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


def run(
    context: Context,
    days: int = 1,
    until: str | None = None,
    layout: str = "",
    output: str = "",
    everything: bool = False,
) -> Result:
    """The command line writes the result to `output`. Here it only sets the default layout."""
    last = checked_date(until) if until else today()
    if not 1 <= days <= 36500 or last < "1970":
        raise UsageError("Give --days from 1 to 36500, and a --date from 1970 on.")
    first, layout = add_days(last, 1 - days), layout or ("markdown" if output else "text")
    store, journal = checked_store(context, thorough=True), Journal(context.bundle)
    note, records = compile_note(store), journal.in_effect()
    changes = [record for record in records if first <= record["at"][:10] <= last]
    events = [event for record in changes for event in record["events"]]
    lists = _lists(store, note, events, first, last)
    tasks = [task.view() for task in store.tasks() if task.is_open()]
    dates = {iso_date(record["at"]) for record in records} | {e.date for e in store.live()}
    status, reasons = _status(store, note, lists, bool(changes))
    data: JsonObject = {
        "status": status,
        "reasons": reasons,
        "from": first,
        "to": last,
        "saves": len(changes),
        "finished": sum(event["what"] == "finished" for event in events),
        **{name: entries_json(entries) for name, entries in lists.items()},
        "workstreams": [task.to_json() for task in tasks],
        "budget": _budget(note, store.live()),
        "last_save": max((day for day in dates if "" < day <= last), default=None),
        "first_save": min(filter(None, dates), default=None),
        "unread": store.read_errors(),
        "damaged_journal_lines": journal.damaged,
        "format": layout,
    }
    sections = {
        f"{heading} ({len(lists[key]):,})": _entry_items(lists[key], everything)
        for key, heading in _TITLES.items()
        if lists[key]
    }
    if tasks:
        sections[f"Open work ({len(tasks)})"] = list(map(_work, tasks))
    return Result(_lines(data, sections), data)


def _status(
    store: Store, note: Note, lists: dict[str, list[Entry]], has_saves: bool
) -> tuple[str, list[str]]:
    """The status and its reasons. docs/commands.md states the rule."""
    is_lost = any(problem.kind in (LOST, CONFLICT_COPY) for problem in note.problems)
    serious = {
        "a file can't be read whole": store.read_errors(),
        "memory was lost or split, see `doctor`": is_lost,
        "entries are withheld": lists["withheld"],
        "policies and pins overflow the note": overflowing_workstreams(store),
        "a mistake keeps coming back": any(e.count >= LOOP_COUNT for e in lists["mistakes_open"]),
    }
    minor = {
        "entries may be outdated, see `review`": lists["outdated"],
        "entries depend on files that changed": lists["changed"],
        "research has expired": lists["research_expired"],
        "a mistake came back": lists["mistakes_open"],
    }
    for status, signs in (("Needs Attention", serious), ("Mixed", minor)):
        if reasons := [reason for reason, present in signs.items() if present]:
            return status, reasons
    return "Healthy" if has_saves or lists["learned"] else "Quiet", []


def _lists(
    store: Store, note: Note, events: list[JsonObject], first: str, last: str
) -> dict[str, list[Entry]]:
    entries, found = store.live(), concerns.concerns_of_each_entry(store)

    def from_review(rank: int) -> list[Entry]:
        return list(dict.fromkeys(concern.entry for concern in found if concern.rank == rank))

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
        "research_expired": from_review(concerns.EXPIRED),
        "outdated": from_review(concerns.OUTDATED),
        "changed": from_review(concerns.CHANGED),
        "candidates": from_review(concerns.CANDIDATE),
        "withheld": [problem.entry for problem in note.problems if problem.entry],
        "preferences": [entry for entry in entries if entry.kind == "preference"],
    }


def _budget(note: Note, entries: list[Entry]) -> JsonObject:
    spent = {"state": size(note.body.state), **note.page.spent}
    del spent["candidate"]
    spent |= {"frame": size(note.text) - sum(spent.values()), "free": NOTE_BYTES - size(note.text)}
    kinds = [entry.kind for entry in entries if entry not in note.shown]
    left_out = {kind: kinds.count(kind) for kind in KIND_FILES}
    return {"bytes": spent, "left_out": left_out, "overflow": len(note.overflow)}


def _lines(report: JsonObject, sections: dict[str, list[str]]) -> list[str]:
    window = " to ".join(dict.fromkeys((report["from"], report["to"])))
    reasons = f" ({'; '.join(report['reasons'])})" if report["reasons"] else ""
    title, activity = f"Memory report, {window}: {report['status']}{reasons}", _activity(report)
    spent, counts = report["budget"]["bytes"], report["budget"]["left_out"]
    budget = f"The note: {NOTE_BYTES - spent['free']:,} of {NOTE_BYTES:,} bytes"
    kinds = ", ".join(counted(n, kind, plural(kind)) for kind, n in counts.items() if n)
    left_out = f"Left out: {kinds or 'nothing'}."
    bars = [_bar(name, count) for name, count in spent.items() if count]
    if report["format"] == "compact":
        return list(filter(None, [title, activity, "; ".join(sections), f"{budget}. {left_out}"]))
    if report["format"] == "markdown":
        title, budget, bars = f"# {title}", f"## {budget}", ["```", *bars, "```"]
        sections = {f"## {h}": list(map(_escape_markdown, items)) for h, items in sections.items()}
    lines = [title, "", activity]
    for heading, items in sections.items():
        lines += ["", heading, *(f"- {item}" for item in items)]
    return [*lines, "", budget, *bars, left_out]


def _bar(name: str, count: int) -> str:
    bar = "#" * math.ceil(count * _BAR_WIDTH / NOTE_BYTES)
    return f"{name:<10} {bar.ljust(_BAR_WIDTH, '.')} {count:>5,}"


def _activity(report: JsonObject) -> str:
    last, last_save = report["to"], report["last_save"]
    text = "Nothing dated was saved in this window; work may have gone unrecorded."
    if report["saves"] or report["learned"]:
        saves, tasks = counted(report["saves"], "save"), counted(report["finished"], "task")
        text = f"{saves} by command in this window; {tasks} finished."
    elif last_save:
        days = (date.fromisoformat(last) - date.fromisoformat(last_save)).days + 1
        text += f" The last save was on {last_save}: try --date {last} --days {days}."
    elif report["first_save"]:
        text += f" The first save came later: try --date {report['first_save']}."
    if damaged := report["damaged_journal_lines"]:
        text += f" {counted(damaged, 'line')} of the journal can't be read."
    return text


def _entry_items(entries: list[Entry], everything: bool) -> list[str]:
    """Rules before facts, the most repeated first, then the newest."""
    kinds = [*KIND_FILES, "state"]
    ranked = sorted(entries, key=lambda entry: entry.added)[::-1]
    ranked.sort(key=lambda entry: (kinds.index(entry.kind), -entry.count))
    named = ranked if everything else ranked[:_LISTED]
    items = [f"{e.kind} {e.id}: {summary(e, 70)}{bracketed_flags(e)}" for e in named]
    if len(entries) > len(items):
        items.append(f"and {len(entries) - len(items):,} more (--all lists them)")
    return items


def _work(state: StateView) -> str:
    following = f"; next: {brief(state.next, 60)}" if state.next else ""
    about = brief(state.objective or state.work or "no objective", 60)
    return f"{state.workstream}: {about} ({count_open(state.open)} open{following})"


def _escape_markdown(item: str) -> str:
    """Stored text must not become a link, an image or HTML in a viewer."""
    return item.replace("\\", "\\\\").replace("<", "\\<").replace("](", "]\\(")
