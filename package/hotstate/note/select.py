"""What gets the room: preferences, policies, pins, the task's, the state, the newest."""

from collections.abc import Iterator

from hotstate.layout import KIND_FILES, TEAM, project_path
from hotstate.markdown.entry import Entry, Offer
from hotstate.memory.state import State, reason_to_withhold
from hotstate.note.body import NOTE_BYTES
from hotstate.note.order import by_rank
from hotstate.note.page import FOR_TASK, NEWER_DECISION, Page
from hotstate.note.passage import is_conclusion, passages_of
from hotstate.search.related import Related
from hotstate.text.strings import size

_FIRST_CUT = 360  # one long entry must not crowd out five short ones
_WHOLE_PASSAGE = 1000
_MISSES_PER_KIND = 8
_PREFERENCE_BYTES = 500  # policies and pins can't take these
TASK_PLACES = 8  # newer decisions that come along take further places


def picks_for_task(state: State, entries: list[Entry]) -> list[Offer]:
    """Best first. Policies and pins need no such place."""
    parts = [*state.section("objective"), *state.section("next"), *state.todos(done=False)]
    parts = parts or state.section("work") or state.section("notes")
    query = " ".join(part.text for part in parts if not reason_to_withhold(part))
    if not query:
        return []
    candidates = [e for e in entries if e.kind != "policy" and not e.pinned]
    decisions = Related([entry for entry in entries if entry.kind == "decision"])
    closest = Related(candidates).closest(query, TASK_PLACES)
    return [Offer(entry, decisions.newer_than(entry)) for entry in closest]


def pack(
    entries: list[Entry],
    for_task: list[Offer],
    room: int,
    state_needs: int,
    with_outdated: bool = True,
) -> tuple[Page, list[Entry]]:
    """Fill a page from entries in file order. Also returns the policies and pins that overflow."""
    by_kind: dict[str, list[Entry]] = {kind: [] for kind in KIND_FILES}
    for entry in entries:
        by_kind[entry.kind].append(entry)
    ranked = {kind: by_rank(found) for kind, found in by_kind.items()}
    year = max((entry.added for entry in entries), default="")[:4]
    passages = passages_of(entries)
    page = Page(room, year, with_outdated, passages)
    overflow = _fill(page, ranked, for_task, state_needs)
    if overflow:  # pack again, leaving room for the line that says so
        page = Page(room - size(overflow_line(entries)), year, with_outdated, passages)
        overflow = _fill(page, ranked, for_task, state_needs)
    return page, overflow


def overflow_line(entries: list[Entry]) -> str:
    """Send the agent to the files whose policies or pins did not fit."""
    needed = (entry for entry in entries if entry.kind == "policy" or entry.pinned)
    names = dict.fromkeys(f"{TEAM}/{e.kind}/" if e.is_published else e.file for e in needed)
    files = ", ".join(map(project_path, names))
    return f"DEGRADED: not all policies and pins fit. Read now: {files}\n" if files else ""


def _fill(
    page: Page, ranked: dict[str, list[Entry]], for_task: list[Offer], state_needs: int
) -> list[Entry]:
    others = {kind: entries for kind, entries in ranked.items() if kind != "policy"}
    _add_preferences(page, ranked["preference"])
    policies = sorted(ranked["policy"], key=lambda entry: not entry.pinned)
    pins = [e for entries in others.values() for e in entries if e.pinned]
    pins.sort(key=lambda entry: entry.date, reverse=True)
    overflow = [entry for entry in policies if not _add_policy(page, entry)]
    cut_pins = [entry for entry in pins if not page.add(entry, "pinned")]
    for entry in cut_pins:
        if not page.add(entry, "pinned", _FIRST_CUT):
            break
    for pick in for_task:
        _add_for_task(page, pick)
    page.left_to_state = max(0, min(state_needs, page.room))
    page.room -= page.left_to_state
    _share(page, {kind: iter(entries) for kind, entries in others.items()})
    for entry in list(page.lines):  # room that is still free goes to those that were cut
        if entry in page.shortened:
            page.add(entry, page.reasons[entry], NOTE_BYTES)
    return overflow + cut_pins


def _add_policy(page: Page, entry: Entry) -> bool:
    if entry in page.lines:
        return True
    is_whole = not entry.pinned and page.add_passage(entry, "policy", NOTE_BYTES)
    return is_whole or page.add(entry, "policy")


def _add_with_passage(page: Page, entry: Entry, reason: str) -> bool:
    """With its whole section if that is short, or else with the start of its conclusion."""
    if page.add_passage(entry, reason, _WHOLE_PASSAGE):
        return True
    if entry.kind in ("lesson", "decision") and not is_conclusion(entry):
        for conclusion in page.conclusions_of(entry)[:2]:
            if not page.add(conclusion, reason, _FIRST_CUT):
                return False
    return page.add(entry, reason, _FIRST_CUT)


def _add_preferences(page: Page, preferences: list[Entry]) -> None:
    for entry in sorted(preferences, key=lambda entry: not entry.pinned)[:50]:
        cost = min(size(entry.full_text), _FIRST_CUT)
        if page.spent["preference"] + cost <= _PREFERENCE_BYTES:
            page.add(entry, "preference", _FIRST_CUT)


def _add_for_task(page: Page, pick: Offer) -> None:
    """The newer decision goes first, so that the old one never appears without it."""
    if pick.newer and pick.newer not in page.lines:
        has_newer = page.add(pick.newer, NEWER_DECISION, _FIRST_CUT)
        if not has_newer:
            return
    if pick.entry not in page.lines:
        _add_with_passage(page, pick.entry, FOR_TASK)


def _share(page: Page, queues: dict[str, Iterator[Entry]]) -> None:
    """The kind that has had the fewest bytes takes the next turn."""
    spent_before = page.spent | {"preference": 0}  # their own room counts as part of their share
    misses = dict.fromkeys(queues, 0)
    while queues:
        kind = min(queues, key=lambda kind: page.spent[kind] - spent_before[kind])
        entry = next(queues[kind], None)
        if entry is not None and entry not in page.lines:
            reason = "recurring" if entry.count > 1 else "recent"
            if not _add_with_passage(page, entry, reason):
                misses[kind] += 1
        if entry is None or misses[kind] == _MISSES_PER_KIND:
            del queues[kind]
