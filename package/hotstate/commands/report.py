"""A check-in for people. Every figure is a count from the files and the journal."""

from datetime import date, timedelta

from hotstate.bundle.context import Context
from hotstate.bundle.layout import KIND_FILES
from hotstate.bundle.snapshot import Snapshot
from hotstate.commands.common.report_text import describe
from hotstate.commands.common.validation import checked_date
from hotstate.commands.remember import LOOP_COUNT
from hotstate.errors import UsageError
from hotstate.json_types import JsonObject
from hotstate.markdown.entry import CONFLICT, SECRET, Entry
from hotstate.memory.journal import Journal
from hotstate.memory.store import Store
from hotstate.note.budget import NOTE_BYTES
from hotstate.note.compile import compile_note
from hotstate.text.dates import today
from hotstate.text.strings import size

__all__ = ["describe", "run"]
NEAR_EXPIRY_DAYS = 7


def run(
    context: Context, days: int = 1, until: str | None = None, layout: str = "text"
) -> JsonObject:
    last = checked_date(until) if until else today()
    if not 1 <= days <= 36500 or last < "1970":
        raise UsageError("Give --days from 1 to 36500, and a --date from 1970 on.")
    first = _shifted(last, 1 - days)
    store, journal = Store(Snapshot(context)), Journal(context.bundle)
    entries = store.live()
    in_effect = journal.in_effect()
    changes = [record for record in in_effect if first <= record["at"][:10] <= last]
    events = [event for record in changes for event in record["events"]]

    def touched(*whats: str) -> list[Entry]:
        ids = {str(event.get("id")) for event in events if event["what"] in whats}
        return [entry for entry in entries if entry.id in ids]

    known = [entry for entry in entries if entry.kind != "candidate"]
    promoted = set(touched("promoted"))
    lessons = [entry for entry in entries if entry.kind == "lesson"]
    soon = _shifted(today(), NEAR_EXPIRY_DAYS)
    lists = {
        "learned": [e for e in known if first <= e.added <= last or e in promoted],
        "undated": [entry for entry in known if not entry.date],
        "confirmed": touched("confirmed"),
        "mistakes_open": [entry for entry in lessons if not entry.resolved],
        "mistakes_resolved": [entry for entry in lessons if entry.resolved],
        "mistakes_repeated": [entry for entry in lessons if entry.count > 1],
        "research_fresh": [entry for entry in entries if entry.expires > soon],
        "research_near_expiry": [entry for entry in entries if today() < entry.expires <= soon],
        "research_expired": [entry for entry in entries if entry.expired(today())],
        "changed": [entry for entry in entries if entry.changed],
        "withheld": [entry for entry in entries if entry.withheld_reason in (SECRET, CONFLICT)],
        "preferences": [entry for entry in entries if entry.kind == "preference"],
        "candidates": [entry for entry in entries if entry.kind == "candidate"],
    }
    states = (store.state(name) for name in store.snapshot.workstreams())
    dates = [record["at"][:10] for record in in_effect] + [entry.date for entry in entries]
    data: JsonObject = {
        "from": first,
        "to": last,
        "saves": len(changes),
        "finished": sum(event["what"] == "finished" for event in events),
        **{name: [entry.view() for entry in found] for name, found in lists.items()},
        "workstreams": [state.view() for state in states if state.is_open()],
        "budget": _budget(store),
        "last_save": max((day for day in dates if "" < day <= last), default=None),
        "first_save": min(filter(None, dates), default=None),
        "unread": store.read_errors(),
        "damaged_journal_lines": journal.damaged,
        "format": layout,
    }
    status, reasons = _status(data)
    return {"status": status, "reasons": reasons, **data}


def _status(data: JsonObject) -> tuple[str, list[str]]:
    """The rule is stated in docs/commands.md."""
    repeated = [lesson for lesson in data["mistakes_repeated"] if lesson["status"] == "open"]
    serious = {
        "a file can't be read whole": data["unread"],
        "entries are withheld": data["withheld"],
        "policies and pins overflow the note": data["budget"]["overflow"],
        "a mistake keeps coming back": any(e["count"] >= LOOP_COUNT for e in repeated),
    }
    minor = {
        "entries rest on files that changed": data["changed"],
        "research has expired": data["research_expired"],
        "a mistake came back": repeated,
    }
    for status, signs in (("Needs Attention", serious), ("Mixed", minor)):
        if reasons := [reason for reason, present in signs.items() if present]:
            return status, reasons
    return "Healthy" if data["saves"] or data["learned"] else "Quiet", []


def _budget(store: Store) -> JsonObject:
    body = compile_note(store)
    used = size(body.text)
    spent = {"state": size(body.body.state), **body.page.spent}
    del spent["candidate"]
    left_out = dict.fromkeys(KIND_FILES, 0)
    for entry in store.live():
        left_out[entry.kind] += entry not in body.page.lines
    return {
        "bytes": spent | {"frame": used - sum(spent.values()), "free": NOTE_BYTES - used},
        "left_out": left_out,
        "overflow": len(body.overflow),
    }


def _shifted(day: str, days: int) -> str:
    return (date.fromisoformat(day) + timedelta(days)).isoformat()
