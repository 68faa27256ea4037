"""The order in which the entries of one kind compete for room."""

from collections import Counter

from hotstate.markdown.entry import Entry
from hotstate.markdown.parts import names_a_part
from hotstate.note.passage import is_conclusion

_MOST_SECTIONS_OF_A_RECORD = 8  # a title with more under it heads a list of records


def by_rank(entries: list[Entry]) -> list[Entry]:
    """Newest first. An undated entry is as new as the newest above it."""
    dates = []
    newest = ""
    for entry in entries:
        date = entry.date if "updated" in entry.meta else entry.added
        newest = date if date > newest else newest
        dates.append(date or newest)
    positions = sorted(range(len(dates)), key=dates.__getitem__)[::-1]
    ranked = _with_documents_in_order(entries, [entries[at] for at in positions])
    if entries and entries[0].kind == "lesson":
        return _lessons_by_rank(ranked)
    return ranked


def is_part_of_document(entry: Entry) -> bool:
    """Whether its place in the file says more than its age. A writer puts what matters first."""
    if entry.context or entry.number or entry.gives_context:
        return True
    if entry.kind not in ("policy", "preference"):
        return False
    return not entry.added or entry.is_imported


def _with_documents_in_order(entries: list[Entry], ranked: list[Entry]) -> list[Entry]:
    """Each document takes the rank of its newest entry."""
    documents = _documents([entry for entry in entries if is_part_of_document(entry)])
    if not documents:
        return ranked
    document_of = {entry: document for document in documents for entry in document}
    ordered: dict[Entry, None] = {}
    for entry in ranked:
        if entry not in ordered:
            ordered |= dict.fromkeys(document_of.get(entry, [entry]))
    return list(ordered)


def _documents(parts: list[Entry]) -> list[list[Entry]]:
    if not parts or parts[0].kind in ("policy", "preference"):
        return [parts] if parts else []
    documents = _grouped(parts, 1)
    if parts[0].kind != "decision":
        return documents
    records = []
    for document in documents:
        sections = _grouped(document, 2)
        has_parts = any(names_a_part(title) for part in sections for title in part[0].context[1:2])
        is_one_record = has_parts or len(sections) <= _MOST_SECTIONS_OF_A_RECORD
        records += [document] if is_one_record else sections
    return [_decision_first(record) for record in records]


def _grouped(entries: list[Entry], depth: int) -> list[list[Entry]]:
    groups: dict[tuple[str, ...], list[Entry]] = {}
    for entry in entries:
        groups.setdefault((entry.stands_for or entry.context)[:depth], []).append(entry)
    return list(groups.values())


def _decision_first(record: list[Entry]) -> list[Entry]:
    """Every section's first entry comes before any second one, and outer sections before inner."""
    seen: Counter[tuple[str, ...]] = Counter()
    keys = {}
    for entry in record:
        is_decision = len(entry.context) > 1 and is_conclusion(entry)
        keys[entry] = (1, seen[entry.context], len(entry.context)) if not is_decision else (0, 0, 0)
        seen[entry.context] += not entry.stands_for
    return sorted(record, key=keys.__getitem__)


def _lessons_by_rank(newest_first: list[Entry]) -> list[Entry]:
    """Those that recur and those that are new take turns, so that neither shuts the other out."""
    marked = [entry for entry in newest_first if "count" in entry.meta or "status" in entry.meta]
    resolved = [entry for entry in marked if entry.resolved]
    recurring = [entry for entry in marked if entry.count > 1 and not entry.resolved]
    recurring.sort(key=lambda entry: -entry.count)
    placed = {*resolved, *recurring}
    once = [entry for entry in newest_first if entry not in placed]
    turns = [entry for pair in zip(recurring, once, strict=False) for entry in pair]
    return turns + recurring[len(once) :] + once[len(recurring) :] + resolved
