"""The entries that `review` lists, and the marks by which it knows what the owner has kept.

The marks are hashes in the journal, so keeping changes no tracked file, and `undo` takes them back.
"""

from dataclasses import dataclass

from hotstate.anchors.history import GitHistory
from hotstate.bundle.activity import Reach
from hotstate.commands.review.concerns import EXPIRED, NEW, OLD, Concern, find_concerns
from hotstate.entry import REVISED_KINDS, Entry
from hotstate.fields import FIELDS
from hotstate.json_types import JsonObject
from hotstate.memory.draft import Draft
from hotstate.memory.journal import Journal
from hotstate.memory.store import Store
from hotstate.text.dates import today
from hotstate.text.strings import short_hash

_OLD_DAYS, _OLD_LISTED = 30, 5


@dataclass(frozen=True)
class Item:
    entry: Entry
    concerns: list[Concern]  # worst first
    author: str  # who added a team entry, if git knows

    @property
    def rank(self) -> int:
        return self.concerns[0].rank if self.concerns else NEW + 1

    @property
    def reasons(self) -> list[str]:
        return [concern.why for concern in self.concerns]

    def to_json(self, reach: Reach) -> JsonObject:
        details = {"reasons": self.reasons, "delivered": reach.of(self.entry.id)}
        return self.entry.to_json() | details | {"added_by": self.author or None}


def review_list(store: Store, reach: Reach) -> list[Item]:
    """Every entry, worst first. Among equals, the most delivered and then the oldest lead."""
    journal = Journal(store.context.bundle)
    kept = {mark for record in journal.in_effect() for mark in str(record.get("kept", "")).split()}
    open_concerns = {
        entry: [c for c in found if c.rank <= EXPIRED or _mark(entry, c.why) not in kept]
        for entry, found in _concerns_by_entry(store).items()
    }
    unflagged = [e for e, found in open_concerns.items() if all(c.rank == NEW for c in found)]
    for concern in _longest_unchecked(unflagged, journal):
        open_concerns[concern.entry].append(concern)
    items, history = [], GitHistory(store.context)
    for entry, concerns in open_concerns.items():
        if entry.kind != "state" and _mark(entry) not in kept:
            why = "changed since you kept it" if short_hash(entry.chain_id) in kept else "new"
            concerns.append(Concern(entry, NEW, why))
        items.append(Item(entry, sorted(concerns, key=lambda c: c.rank), history.author_of(entry)))
    return sorted(items, key=lambda item: (item.rank, -reach.of(item.entry.id), item.entry.date))


def _longest_unchecked(entries: list[Entry], journal: Journal) -> list[Concern]:
    """No flag sees a change of meaning, so every entry comes up for a check in its turn."""
    first_seen: dict[str, str] = {}
    for record in reversed(journal.records):
        first_seen |= {str(event.get("id")): record["at"][:10] for event in record["events"]}
    kept_on: dict[str, str] = {}
    for record in journal.in_effect():
        kept = (event for event in record["events"] if event["what"] == "kept")
        kept_on |= {str(event.get("id")): record["at"][:10] for event in kept}
    start = journal.records[0]["at"][:10] if journal.records else today()
    checked = {
        entry: max(entry.date or first_seen.get(entry.id, start), kept_on.get(entry.id, ""))
        for entry in entries
        if entry.kind in ("policy", *REVISED_KINDS)
    }
    oldest = sorted(checked, key=checked.__getitem__)[:_OLD_LISTED]
    due = (entry for entry in oldest if checked[entry] < today(-_OLD_DAYS))
    return [Concern(entry, OLD, f"not checked since {checked[entry]}") for entry in due]


def mark_as_kept(draft: Draft, entries: list[Entry]) -> None:
    """With the concerns that they have after this change, so that only a new one lists them."""
    wanted, marks = set(map(_mark, entries)), []
    for entry, concerns in _concerns_by_entry(draft).items():
        if _mark(entry) in wanted:
            marks += [short_hash(entry.chain_id), _mark(entry)]
            marks += [_mark(entry, concern.why) for concern in concerns]
    if marks:
        draft.record["kept"] = " ".join(marks)


def _concerns_by_entry(store: Store) -> dict[Entry, list[Concern]]:
    found: dict[Entry, list[Concern]] = {entry: [] for entry in store.live()}
    for concern in find_concerns(store):
        found.setdefault(concern.entry, []).append(concern)
    return found


def _mark(entry: Entry, concern: str = "") -> str:
    """Names what the entry says, and when it applies. Confirming it does not change that."""
    conditions = [entry.value(key) for key, field in FIELDS.items() if field.is_condition]
    parts = [entry.id, entry.kind, entry.heading, entry.words, *conditions, entry.value("pin")]
    return short_hash("\n".join([*parts, concern]))
