"""What gets the room: preferences, policies, pins, the task's, the state, the newest."""

from collections.abc import Iterator

from hotstate.entry import Entry, Offer
from hotstate.layout import KIND_FILES, TEAM, project_path
from hotstate.memory.state import State, reason_to_withhold
from hotstate.note.page import FOR_TASK, LATER_ENTRY, TASK_REASONS, Page, is_part_of_document
from hotstate.search.related import Related
from hotstate.text.strings import one_line, size

_LONG_ENTRY = 1000  # one that is longer is only named, until all others have had their turn
_MISSES_PER_KIND = 8
_PREFERENCE_BYTES = 500  # policies and pins can't take these
_NEWEST_DECISIONS = 3
_TITLE_BYTES = 200
TASK_PLACES = 8  # later entries that come along take further places


def picks_for_task(state: State, entries: list[Entry]) -> list[Offer]:
    """Best first. Policies and pins need no such place."""
    parts = [*state.section("objective"), *state.section("next"), *state.todos(done=False)]
    parts = parts or state.section("work") or state.section("notes")
    query = " ".join(part.text for part in parts if not reason_to_withhold(part))
    if not query:
        return []
    candidates = [e for e in entries if e.kind != "policy" and not e.pinned]
    related = Related(entries)
    closest = Related(candidates).closest(query, TASK_PLACES)
    return [Offer(entry, related.later_than(entry)) for entry in closest]


def arrives_by_sign(entry: Entry) -> bool:
    """Whether a full note may leave it to the hooks. A lesson must be known before the mistake."""
    return entry.kind in ("fact", "decision") and "when" in entry.meta and not entry.pinned


class Packer:
    """Fills a page from entries in file order. `has_cues` says that signs bring entries."""

    def __init__(
        self, entries: list[Entry], for_task: list[Offer], state_needs: int, has_cues: bool
    ) -> None:
        self._entries, self._for_task = entries, for_task
        self._state_needs, self._has_cues = state_needs, has_cues
        by_kind: dict[str, list[Entry]] = {kind: [] for kind in KIND_FILES}
        for entry in entries:
            by_kind[entry.kind].append(entry)
        self._ranked = {kind: by_rank(found) for kind, found in by_kind.items()}

    def pack_all(self, room: int) -> Page | None:
        """A page with everything on it, if that fits beside the whole state."""
        if len(self._entries) > room:
            return None
        page = Page(room - self._state_needs, self._entries, with_outdated=True)
        page.left_to_state = self._state_needs
        for_task = {pick.entry for pick in self._for_task}
        reasons = ((e, FOR_TASK if e in for_task else _reason_of(e)) for e in self._entries)
        return page if page.room >= 0 and all(page.add(*pair) for pair in reasons) else None

    def pack(self, room: int, with_outdated: bool = True) -> Page:
        page = self._filled_page(room, with_outdated)
        if not page.overflow:
            return page
        # Pack again, leaving room for the line that says so.
        line = size(overflow_line([e for e in self._entries if not e.context] + page.overflow))
        line += _TITLE_BYTES * any(entry.context for entry in self._entries)
        return self._filled_page(room - line, with_outdated)

    def _filled_page(self, room: int, with_outdated: bool) -> Page:
        page = Page(room, self._entries, with_outdated)
        others = {kind: entries for kind, entries in self._ranked.items() if kind != "policy"}
        for entry in sorted(self._ranked["preference"], key=lambda entry: not entry.pinned)[:50]:
            if page.spent["preference"] + size(entry.full_text) <= _PREFERENCE_BYTES:
                page.add(entry, _reason_of(entry))
        policies = sorted(self._ranked["policy"], key=lambda entry: not entry.pinned)
        pins = [e for entries in others.values() for e in entries if e.pinned]
        pins.sort(key=lambda entry: entry.date, reverse=True)
        page.overflow = [e for e in policies + pins if not page.add(e, _reason_of(e))]
        for entry in page.overflow[:_MISSES_PER_KIND]:
            page.name(entry, _reason_of(entry))
        for pick in self._for_task:
            # The later entry goes first, so that the old one never appears without it.
            if not pick.later or _add_or_name(page, pick.later, LATER_ENTRY):
                _add_or_name(page, pick.entry, FOR_TASK)
        page.left_to_state = max(0, min(self._state_needs, page.room))
        page.room -= page.left_to_state
        self._share(page, {kind: iter(entries) for kind, entries in others.items()})
        for entry in list(page.lines):  # room that is still free goes to those that were named
            page.add(entry, page.reasons[entry])
        return page

    def _share(self, page: Page, queues: dict[str, Iterator[Entry]]) -> None:
        """The kind that has had the fewest bytes takes the next turn.

        An entry that its signs will bring leaves its room empty, so that no other kind grows.
        """
        had = dict.fromkeys(queues, 0) | {"preference": page.spent["preference"]}
        misses = dict.fromkeys(queues, 0)
        newest = self._ranked["decision"][:_NEWEST_DECISIONS]
        left_empty = 0
        while queues:
            kind = min(queues, key=had.__getitem__)
            entry, room = next(queues[kind], None), page.room
            if entry is None:
                del queues[kind]
            elif self._has_cues and arrives_by_sign(entry) and entry not in newest:
                if entry not in page.lines and (cost := size(entry.text)) <= page.room:
                    # Entries that nothing else would bring get it back below.
                    page.room -= cost
                    left_empty += cost
            elif not _add_or_name(page, entry, _reason_of(entry)):
                misses[kind] += 1
                if misses[kind] == _MISSES_PER_KIND:
                    del queues[kind]
            had[kind] += room - page.room
        page.room += left_empty
        self._add_unsigned(page, left_empty)

    def _add_unsigned(self, page: Page, room: int) -> None:
        """Facts and decisions without signs may use the room that those with signs left."""
        floor = page.room - room
        for kind in ("decision", "fact") if room else ():
            unsigned = (entry for entry in self._ranked[kind] if not arrives_by_sign(entry))
            for entry in unsigned:
                if page.room <= floor or not _add_or_name(page, entry, _reason_of(entry)):
                    break


def overflow_line(entries: list[Entry]) -> str:
    """Send the agent to the files whose policies or pins did not fit."""
    needed = (entry for entry in entries if entry.kind == "policy" or entry.pinned)
    names = dict.fromkeys(f"{TEAM}/{e.kind}/" if e.is_published else e.file for e in needed)
    files = ", ".join(map(project_path, names))
    # A section that is left out may hold the exceptions to one that is shown.
    sections = (entry for entry in entries if entry.context and not entry.lead_ins)
    titles = ", ".join(dict.fromkeys(entry.context[-1] for entry in sections))
    missing = f", such as: {one_line(titles, _TITLE_BYTES)}" if titles else ""
    return f"DEGRADED: not all policies and pins fit{missing}. Read now: {files}\n" if files else ""


def _reason_of(entry: Entry) -> str:
    if entry.kind == "policy" or (entry.kind == "preference" and not entry.pinned):
        return entry.kind
    return "pinned" if entry.pinned else "recurring" if entry.count > 1 else "recent"


def _add_or_name(page: Page, entry: Entry, reason: str) -> bool:
    if size(entry.text) > _LONG_ENTRY:
        return page.name(entry, reason)
    return page.add(entry, reason) or (reason in TASK_REASONS and page.name(entry, reason))


def by_rank(entries: list[Entry]) -> list[Entry]:
    """The order in which entries of one kind compete for room: mostly the newest first."""
    dates, newest = [], ""  # an undated entry is as new as the newest above it
    for entry in entries:
        date = entry.date if "updated" in entry.meta else entry.added
        newest = max(date, newest)
        dates.append(date or newest)
    positions = sorted(range(len(dates)), key=dates.__getitem__)[::-1]
    ranked = [entries[at] for at in positions]
    kind = entries[0].kind if entries else ""
    if kind in ("policy", "preference"):
        return _with_document_in_order(entries, ranked)
    return _lessons_by_rank(ranked) if kind == "lesson" else ranked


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
