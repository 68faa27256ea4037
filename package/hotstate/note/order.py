"""The order in which the entries of one kind compete for room."""

from hotstate.entry import Entry


def by_rank(entries: list[Entry]) -> list[Entry]:
    """Newest first. An undated entry is as new as the newest above it."""
    dates = []
    newest = ""
    for entry in entries:
        date = entry.date if "updated" in entry.meta else entry.added
        newest = date if date > newest else newest
        dates.append(date or newest)
    positions = sorted(range(len(dates)), key=dates.__getitem__)[::-1]
    ranked = [entries[at] for at in positions]
    kind = entries[0].kind if entries else ""
    if kind in ("policy", "preference"):
        return _with_document_in_order(entries, ranked)
    return _lessons_by_rank(ranked) if kind == "lesson" else ranked


def is_part_of_document(entry: Entry) -> bool:
    """Whether its place in the file says more than its age. A writer puts what matters first."""
    if entry.context or entry.number or entry.gives_context or entry.member_ids:
        return True
    if entry.kind not in ("policy", "preference"):
        return False
    return not entry.added or entry.is_imported


def _with_document_in_order(entries: list[Entry], ranked: list[Entry]) -> list[Entry]:
    """The pasted rules keep their order, and take the rank of the newest of them."""
    document = list(filter(is_part_of_document, entries))
    first = next((at for at, entry in enumerate(ranked) if is_part_of_document(entry)), 0)
    return list(dict.fromkeys([*ranked[:first], *document, *ranked[first:]]))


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
