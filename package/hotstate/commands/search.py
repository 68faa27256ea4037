"""Rank entries, references and the project's documents against a query."""

from hotstate.anchors.record import checked_store
from hotstate.bundle.context import Context
from hotstate.commands.common.result import Result, brief, entry_line
from hotstate.commands.common.validation import check_query
from hotstate.entry import Entry
from hotstate.memory.store import Store
from hotstate.note.records import records_by_member, records_in
from hotstate.search.documents import Section, search_documents
from hotstate.search.rank import Ranking
from hotstate.search.references import passages
from hotstate.search.related import Related
from hotstate.text.dates import today
from hotstate.text.secrets import mask
from hotstate.text.strings import counted


def run(context: Context, query: str, limit: int = 10, everything: bool = False) -> Result:
    check_query(query, limit)
    store = checked_store(context)
    entries, skipped = passages(store, everything)
    if everything:
        from hotstate.history.restore import past_entries  # a plain search must be quick

        present = {passage.words for passage in entries}
        entries += store.archived() + [e for e in past_entries(store) if e.words not in present]
    entries += store.live()
    hits = Ranking(query, [entry.search_text for entry in entries]).hits
    best = [entries[position] for position in hits[:limit]]
    newer, unread = _newer_entries(store, best[:50]), store.read_errors() | skipped
    sections, unsearched = search_documents(context, query)
    lines = []
    for entry in best:
        lines.append(entry_line(entry, 600))
        if later := newer.get(entry):
            details = later.id if later in best else entry_line(later, 600)
            lines.append(f"  Newer, and perhaps on the same subject: {details}")
    if not best:
        nothing = "Nothing matches. Try other words, or --all for the archive."
        lines.append("No entry matches." if sections else nothing)
    elif more := len(hits) - len(best):
        lines.append(f"{more:,} weaker matches: raise --limit to see them.")
    lines += _document_lines(sections, unsearched)
    listed = [e.to_json() | {"newer": newer[e].to_json() if e in newer else None} for e in best]
    data = {"entries": listed, "matches": len(hits), "unread": unread}
    data |= {"documents": [s.to_json() for s in sections], "skipped_documents": unsearched}
    return Result(lines, data)


def _newer_entries(store: Store, entries: list[Entry]) -> dict[Entry, Entry]:
    """For some of the entries, a later one that may have reversed it."""
    records = records_in(store.entries, today())
    related, record_of = Related(records), records_by_member(records)
    found = {entry: related.later_than(record_of.get(entry, entry)) for entry in entries}
    return {entry: (later.members or [later])[0] for entry, later in found.items() if later}


def _document_lines(sections: list[Section], skipped: dict[str, list[str]]) -> list[str]:
    lines = ["In the project's documents:"] if sections else []
    for section in sections:
        lines.append(f"{section.file}:{section.line}  {brief(mask(section.heading), 200)}")
        lines.append(f"  {section.excerpt}")
    for reason, names in skipped.items():
        count, listed = counted(len(names), "document"), brief(", ".join(names[:5]), 200)
        lines.append(f"Skipped {count}, because {reason}: {listed}")
    return lines
