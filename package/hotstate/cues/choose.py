"""Which entries go to the chat now, of those that match a prompt or a tool call."""

from collections.abc import Callable

from hotstate.cues.call import Call
from hotstate.cues.index import EntryIndex
from hotstate.cues.match import best_matches
from hotstate.markdown.entry import Entry
from hotstate.text.globs import glob_matches

MOST_CUES = 2


class Offer:
    """An entry to deliver. `newer` is a later decision that may have reversed it."""

    def __init__(self, entry: Entry, newer: Entry | None = None) -> None:
        self.entry, self.newer = entry, newer


def with_newer_decisions(
    matches: list[Entry], index: EntryIndex, is_new: Callable[[Entry], bool], most: int
) -> list[Offer]:
    """Up to `most` of the matches that the chat lacks. An old decision never comes alone."""
    offers: dict[Entry, Offer] = {}
    for entry in filter(is_new, matches):
        if len(offers) == most:
            break
        newer = _newer_decision(entry, index)
        needed = {entry: Offer(entry, newer)}
        if newer and is_new(newer):
            needed[newer] = Offer(newer)
        if len(needed | offers) <= most:
            offers |= {key: offer for key, offer in needed.items() if key not in offers}
    return list(offers.values())


def cues_for(call: Call, index: EntryIndex, is_new: Callable[[Entry], bool]) -> list[Offer]:
    matches = [entry for entry in best_matches(call, index) if not entry.paths]
    return with_newer_decisions(matches, index, is_new, MOST_CUES)


def scoped_to(call: Call, index: EntryIndex) -> list[Entry]:
    """The entries whose `path` field matches a file that the call read or edited."""
    files = call.written + call.read
    if not files:
        return []
    return [
        entry
        for entry in index.scoped()
        if any(glob_matches(glob, file) for glob in entry.paths for file in files)
    ]


def _newer_decision(entry: Entry, index: EntryIndex) -> Entry | None:
    if entry.kind != "decision":
        return None
    from hotstate.search.related import Related  # most tool calls never need it

    return Related(index.of_kind("decision")).newer_than(entry)
