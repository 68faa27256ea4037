"""The report's figures. Each one is a count from the files and the journal."""

from dataclasses import asdict, dataclass

from hotstate.bundle.context import Context
from hotstate.bundle.snapshot import Snapshot
from hotstate.commands.common.render import entries_json
from hotstate.commands.common.saved_entries import LOOP_COUNT
from hotstate.json_types import JsonObject
from hotstate.layout import KIND_FILES
from hotstate.markdown.entry import Entry
from hotstate.memory.journal import Journal
from hotstate.memory.problems import CONFLICT_COPY, LOST, WIPED, Problem
from hotstate.memory.state import StateView
from hotstate.memory.store import Store
from hotstate.note.budget import NOTE_BYTES
from hotstate.note.compile import Note, compile_note, overflowing_workstreams
from hotstate.text.dates import add_days, iso_date, today
from hotstate.text.strings import size

NEAR_EXPIRY_DAYS = 7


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
                problem.kind in (LOST, WIPED, CONFLICT_COPY) for problem in self.problems
            ),
            "entries are withheld": self.lists["withheld"],
            "policies and pins overflow the note": self.overflows,
            "a mistake keeps coming back": any(lesson.count >= LOOP_COUNT for lesson in repeated),
        }
        minor = {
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
    store, journal = Store(Snapshot(context)), Journal(context.bundle)
    note, entries, records = compile_note(store), store.live(), journal.in_effect()
    changes = [record for record in records if first <= record["at"][:10] <= last]
    events = [event for record in changes for event in record["events"]]
    lists = _lists(entries, events, first, last)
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
        "research_expired": [entry for entry in entries if entry.expired(on)],
        "changed": [entry for entry in entries if entry.changed],
        "preferences": [entry for entry in entries if entry.kind == "preference"],
        "candidates": [entry for entry in entries if entry.kind == "candidate"],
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
