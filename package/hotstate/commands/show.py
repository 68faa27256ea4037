"""One entry, whole, with the passage that it came from."""

from dataclasses import asdict

from hotstate.anchors.history import GitHistory
from hotstate.anchors.record import checked_store
from hotstate.bundle.activity import Reach
from hotstate.bundle.context import Context
from hotstate.bundle.watch import parse_watched
from hotstate.chats.reference import QUOTED, VERIFIED, Passage, is_chat_reference, open_reference
from hotstate.commands.common.result import Result, bracketed_flags
from hotstate.entry import ARCHIVED, Entry
from hotstate.errors import UserError
from hotstate.history.restore import past_entries
from hotstate.layout import ARCHIVE
from hotstate.memory.store import NoSuchEntry, Store, matching
from hotstate.note.records import records_by_member, records_in
from hotstate.search.references import passages
from hotstate.text.dates import today


def run(context: Context, entry: str) -> Result:
    if is_chat_reference(entry):
        context.check_may_read_chats()
        passage = open_reference(entry)
        data = {"evidence": asdict(passage)}
        return Result(_passage_lines(passage), data, ok=passage.status == VERIFIED)
    store = checked_store(context)
    try:
        found = store.find(entry, archived=True)
    except NoSuchEntry:  # `search` also gives an id to each passage of a reference
        others = [other for other in passages(store, with_archive=True)[0] if other.id == entry]
        if others := others[:1] or matching(past_entries(store), entry):
            return _describe(store, others[-1], "")
        raise
    return _describe(store, found, ARCHIVE if found.withheld_reason == ARCHIVED else found.file)


def _describe(store: Store, entry: Entry, file: str) -> Result:
    """`file` is empty for a passage of a reference, and for text that only the journal has."""
    context, reach = store.context, Reach(store.context.bundle)
    place = f"{file}:{entry.start + 1}" if file else None
    evidence = _evidence_of(context, store.copies.get(entry.id, entry))
    author = GitHistory(context).author_of(entry)
    record = records_by_member(records_in(store.entries, today())).get(entry)
    watched = list(map(entry.masked, parse_watched(entry.value("watch"))))
    details = {
        "Under": entry.masked(entry.heading),
        "Added": entry.added,
        "Added by": author,
        "File": place,
        "Watches": ", ".join(watched),
        "Delivered": file and f"to {reach.describe(entry.id)}",
    }
    lines = [f"{entry.kind} {entry.id}{bracketed_flags(entry)}"]
    lines += [f"{name}: {value}" for name, value in details.items() if value]
    lines += ["", entry.masked(entry.text)]
    if record:
        lines += ["", f"Its whole section: {record.heading}".rstrip(), record.text]
    if evidence:
        lines += ["", *_passage_lines(evidence)]
    data = entry.to_json() | {"file": place, "watch": watched, "delivered": reach.of(entry.id)}
    data |= {"evidence": evidence and asdict(evidence), "record": record and record.text}
    return Result(lines, data | {"added_by": author or None})


def _evidence_of(context: Context, entry: Entry) -> Passage | None:
    reference = entry.meta.get("evidence")
    if not reference:
        return None
    reference = entry.masked(reference)
    if not context.may_read_chats:
        return Passage(reference, "not opened")
    try:
        return open_reference(reference, entry.text)
    except UserError:
        return Passage(reference, "unreadable")


def _passage_lines(evidence: Passage) -> list[str]:
    if not evidence.passage:
        return [f"Evidence: {evidence.status} ({evidence.ref})"]
    return [
        f"Evidence: {evidence.status} by hash ({evidence.ref})",
        f"{QUOTED} {evidence.date}",
        *("> " + line for line in evidence.passage.split("\n")),
    ]
