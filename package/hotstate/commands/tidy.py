"""Propose what to archive or merge. `review` lists all of this, and more."""

from dataclasses import dataclass

from hotstate.anchors.record import checked_store
from hotstate.bundle.context import Context
from hotstate.commands.common.concerns import archive_all, find_concerns
from hotstate.commands.common.render import summary, unread_warnings, with_notices
from hotstate.commands.common.result import Result
from hotstate.commands.common.transaction import save
from hotstate.json_types import JsonObject
from hotstate.markdown.entry import Entry
from hotstate.memory.draft import Draft
from hotstate.memory.store import Store
from hotstate.text.strings import counted

Proposal = tuple[Entry, str]  # an entry, and why it is listed


@dataclass(frozen=True)
class Tidied(Result):
    applied: bool
    archive: list[Proposal]
    review: list[Proposal]
    unread: dict[str, str]
    notices: list[str]

    def to_json(self) -> JsonObject:
        return {
            "applied": self.applied,
            "archive": [entry.to_json() | {"why": why} for entry, why in self.archive],
            "review": [entry.to_json() | {"why": why} for entry, why in self.review],
            "unread": self.unread,
            "notices": self.notices,
        }

    def describe(self) -> str:
        count = counted(len(self.archive), "entry", "entries")
        sections = {
            f"Archived {count}:"
            if self.applied
            else f"`tidy --apply` archives {count}:": self.archive,
            "For you to judge (`forget`, `edit` or `remember --replaces`):": self.review,
        }
        lines = []
        for title, proposals in sections.items():
            if proposals:
                lines.append(title)
            for entry, why in proposals:
                lines += [f"  {entry.id}  {summary(entry, 70)}", f"{'':12}{why}"]
        return with_notices(
            lines or ["Nothing to tidy. `review` checks more."],
            self.notices + unread_warnings(self.unread),
        )


def run(context: Context, apply: bool = False) -> Tidied:
    if apply:
        return save(context, "tidy", _apply)[0]
    return _propose(checked_store(context), applied=False, notices=[])


def _apply(draft: Draft) -> Tidied:
    result = _propose(draft, applied=True, notices=draft.notices)
    archive_all(draft, [entry for entry, _ in result.archive])
    return result


def _propose(store: Store, applied: bool, notices: list[str]) -> Tidied:
    concerns = [concern for concern in find_concerns(store) if concern.in_tidy]
    archive = [(c.entry, c.why) for c in concerns if c.is_safe_to_archive]
    review = [(c.entry, c.why) for c in concerns if not c.is_safe_to_archive]
    return Tidied(applied, archive, review, store.read_errors(), notices)
