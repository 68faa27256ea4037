"""Rank entries, references and the project's documents against a query."""

from hotstate.anchors.record import checked_store
from hotstate.bundle.context import Context
from hotstate.commands.common.render import brief, entry_line, unread_warnings, with_notices
from hotstate.commands.common.result import Result
from hotstate.commands.common.validation import check_query
from hotstate.entry import Entry
from hotstate.json_types import JsonObject
from hotstate.note.records import records_in
from hotstate.search.documents import Section, search_documents
from hotstate.search.rank import Ranking
from hotstate.search.references import passages
from hotstate.search.related import Related
from hotstate.text.dates import today
from hotstate.text.secrets import mask
from hotstate.text.strings import counted


class Matches(Result):
    """`newer` has, for some of the entries, a later one that may have reversed it."""

    def __init__(
        self, entries: list[Entry], newer: dict[Entry, Entry], total: int, unread: dict[str, str]
    ) -> None:
        self.entries, self.newer, self.total, self.unread = entries, newer, total, unread
        self.sections: list[Section] = []  # of the project's documents
        self.skipped_documents: dict[str, list[str]] = {}  # by the reason

    def to_json(self) -> JsonObject:
        entries = []
        for entry in self.entries:
            newer = self.newer.get(entry)
            entries.append(entry.to_json() | {"newer": newer.to_json() if newer else None})
        return {
            "entries": entries,
            "matches": self.total,
            "unread": self.unread,
            "documents": [section.to_json() for section in self.sections],
            "skipped_documents": self.skipped_documents,
        }

    def describe(self) -> str:
        lines = []
        for entry in self.entries:
            lines.append(entry_line(entry, 600))
            if newer := self.newer.get(entry):
                details = newer.id if newer in self.entries else entry_line(newer, 600)
                lines.append(f"  Newer, and perhaps on the same subject: {details}")
        if not lines:
            nothing = "Nothing matches. Try other words, or --all for the archive."
            lines.append("No entry matches." if self.sections else nothing)
        elif more := self.total - len(self.entries):
            lines.append(f"{more:,} weaker matches: raise --limit to see them.")
        lines += ["In the project's documents:"] if self.sections else []
        for section in self.sections:
            lines.append(f"{section.file}:{section.line}  {brief(mask(section.heading), 200)}")
            lines.append(f"  {section.excerpt}")
        for reason, names in self.skipped_documents.items():
            count, listed = counted(len(names), "document"), brief(", ".join(names[:5]), 200)
            lines.append(f"Skipped {count}, because {reason}: {listed}")
        return with_notices(lines, unread_warnings(self.unread))


def run(context: Context, query: str, limit: int = 10, everything: bool = False) -> Matches:
    check_query(query, limit)
    store = checked_store(context)
    entries, skipped = passages(store, everything)
    if everything:
        from hotstate.history.past import past_entries  # a plain search must be quick

        present = {passage.words for passage in entries}
        entries += store.archived() + [e for e in past_entries(store) if e.words not in present]
    entries += store.live()
    hits = Ranking(query, [entry.search_text for entry in entries]).hits
    best = [entries[position] for position in hits[:limit]]
    records = records_in(store.entries, today())
    related = Related(records)
    record_of = {member: record for record in records for member in record.members or [record]}
    newer = {}
    for entry in best[:50]:
        if found := related.later_than(record_of.get(entry, entry)):
            newer[entry] = (found.members or [found])[0]
    matches = Matches(best, newer, len(hits), store.read_errors() | skipped)
    if context.checkout:
        matches.sections, matches.skipped_documents = search_documents(context.workspace, query)
    return matches
