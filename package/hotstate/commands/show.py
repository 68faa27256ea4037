"""One entry, whole, with the passage that it came from."""

from dataclasses import asdict, dataclass

from hotstate.anchors.record import checked_store
from hotstate.bundle.activity import Reach
from hotstate.bundle.context import Context
from hotstate.bundle.team_log import TeamLog
from hotstate.bundle.watch import parse_watched
from hotstate.chats.reference import QUOTED, VERIFIED, Passage, is_chat_reference, open_reference
from hotstate.commands.common.render import bracketed_flags
from hotstate.commands.common.result import Result
from hotstate.entry import ARCHIVED, Entry
from hotstate.errors import UserError
from hotstate.history.past import past_entries
from hotstate.json_types import JsonObject
from hotstate.layout import ARCHIVE, is_team_file
from hotstate.memory.store import NoSuchEntry, matching
from hotstate.note.records import records_by_member, records_in
from hotstate.search.references import passages
from hotstate.text.dates import today


@dataclass(frozen=True)
class Shown(Result):
    entry: Entry
    file: str | None = None
    evidence: Passage | None = None
    reach: Reach | None = None
    author: str = ""  # who added a team entry, if git knows
    record: Entry | None = None  # the pasted section that the entry is a part of

    @property
    def watched(self) -> list[str]:
        return list(map(self.entry.masked, parse_watched(self.entry.value("watch"))))

    def to_json(self) -> JsonObject:
        evidence = asdict(self.evidence) if self.evidence else None
        details = {"file": self.file, "watch": self.watched, "evidence": evidence}
        delivered = self.reach.of(self.entry.id) if self.reach else 0
        return (
            self.entry.to_json()
            | details
            | {"delivered": delivered, "added_by": self.author or None}
            | {"record": self.record.text if self.record else None}
        )

    def describe(self) -> str:
        entry = self.entry
        details = {
            "Under": entry.masked(entry.heading),
            "Added": entry.added,
            "Added by": self.author,
            "File": self.file,
            "Watches": ", ".join(self.watched),
            "Delivered": self.reach and f"to {self.reach.describe(entry.id)}",
        }
        lines = [f"{entry.kind} {entry.id}{bracketed_flags(entry)}"]
        lines += [f"{name}: {value}" for name, value in details.items() if value]
        lines += ["", entry.masked(entry.text)]
        if self.record:
            lines += ["", f"Its whole section: {self.record.heading}".rstrip(), self.record.text]
        if self.evidence:
            lines += ["", *_passage_lines(self.evidence)]
        return "\n".join(lines)


@dataclass(frozen=True)
class ShownPassage(Result):
    evidence: Passage

    def succeeded(self) -> bool:
        return self.evidence.status == VERIFIED

    def to_json(self) -> JsonObject:
        return {"evidence": asdict(self.evidence)}

    def describe(self) -> str:
        return "\n".join(_passage_lines(self.evidence))


def run(context: Context, entry: str) -> Shown | ShownPassage:
    if is_chat_reference(entry):
        context.check_may_read_chats()
        return ShownPassage(open_reference(entry))
    store = checked_store(context)
    try:
        found = store.find(entry, archived=True)
    except NoSuchEntry:  # `search` also gives an id to each passage of a reference
        for passage in passages(store, with_archive=True)[0]:
            if passage.id == entry:
                return Shown(passage)
        if past := matching(past_entries(store), entry):
            return Shown(past[-1])
        raise
    file = found.file
    if found.withheld_reason == ARCHIVED:
        file = ARCHIVE
    evidence = _evidence_of(context, store.copies.get(found.id, found))
    author = TeamLog(context.workspace).author_of(file) if is_team_file(file) else ""
    record = records_by_member(records_in(store.entries, today())).get(found)
    place = f"{file}:{found.start + 1}"
    return Shown(found, place, evidence, Reach(context.bundle), author, record)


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
