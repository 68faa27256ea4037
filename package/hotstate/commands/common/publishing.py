"""Move private entries to the team's files."""

from itertools import groupby

from hotstate.errors import UserError
from hotstate.layout import RETIREMENTS
from hotstate.markdown.entry import Entry
from hotstate.memory.draft import Draft
from hotstate.memory.store import Store


def check_publishable(store: Store, entries: list[Entry]) -> None:
    if RETIREMENTS not in store.snapshot.files:
        raise UserError("The memory is not shared on this branch. First run `share --on-request`.")
    for entry in entries:
        if not entry.owner:
            raise UserError(
                f"{entry.id} is a {entry.kind}, which stays private. Nothing was shared; "
                "`promote` can make it a policy, decision, lesson or fact."
            )
        if entry.withheld_reason:
            raise UserError(
                f"{entry.id} is withheld ({entry.withheld_reason}). Nothing was shared."
            )


def publish(draft: Draft, entries: list[Entry]) -> list[Entry]:
    """Each keeps its id and its context. Returns those that were private, as they now are."""
    check_publishable(draft, entries)
    private = sorted((e for e in entries if e.is_kept_private), key=lambda e: (e.kind, e.start))
    copies = [entry.revised(path=entry.value("path")) for entry in private]
    for entry in reversed(private):  # items before their introduction
        draft.rewrite(draft.current(entry), None)
    for copy in copies:
        copy.is_kept_private, copy.is_published = False, True
        draft.log_event("shared", copy)
    for _, of_kind in groupby(copies, key=lambda entry: entry.kind):
        draft.add_all(list(of_kind))
    return copies
