"""Adopt candidates, or move entries to another kind."""

from dataclasses import dataclass

from hotstate.bundle.context import Context
from hotstate.commands.common.render import entries_json, entry_line, with_notices
from hotstate.commands.common.result import Result
from hotstate.commands.common.transaction import save
from hotstate.commands.common.validation import checked_kind
from hotstate.commands.remember import find_duplicate
from hotstate.entry import SHARED, Entry
from hotstate.errors import UserError
from hotstate.json_types import JsonObject
from hotstate.layout import TEAM_KINDS
from hotstate.memory.draft import Draft
from hotstate.text.dates import today


@dataclass(frozen=True)
class Promoted(Result):
    entries: list[Entry]
    notices: list[str]

    def to_json(self) -> JsonObject:
        extra = {"entries": entries_json(self.entries), "notices": self.notices}
        return self.entries[0].to_json() | extra

    def describe(self) -> str:
        return with_notices(["Now: " + entry_line(entry) for entry in self.entries], self.notices)


def run(context: Context, entries: list[str], kind: str) -> Promoted:
    kind = checked_kind(kind)

    def change(draft: Draft) -> list[Entry]:
        # Find them all first: a promoted entry could match a later fragment too.
        found = dict.fromkeys(draft.find(wanted) for wanted in entries)
        return [_promote(draft, draft.current(entry), kind) for entry in found]

    promoted, saved = save(context, "promote", change)
    return Promoted(promoted, saved.notices)


def _promote(draft: Draft, old: Entry, kind: str) -> Entry:
    if old.kind == kind:
        raise UserError(f"{old.id} is a {kind} already. Nothing was changed.")
    if old.is_published and kind in TEAM_KINDS:
        new = draft.change_kind(old, kind)
        draft.log_event("promoted", new)
        return new
    new = old.revised(old.full_text, kind, updated=today(), path=old.value("path"))
    new.number = ""  # it is in the text now, as is the context
    duplicate = find_duplicate(draft, kind, new.text)
    draft.rewrite(old, None)
    if duplicate is None or SHARED in new.meta:
        draft.add(new)
    elif duplicate.is_published:  # promoting is no request to change the team's entry
        draft.archive(old)
        new = duplicate
    else:
        fields = dict(new.meta)
        if duplicate.expired(today()):
            fields.setdefault("expires", "")
        new = duplicate.revised(**fields)
        draft.rewrite(duplicate, new)
    draft.log_event("promoted", new)
    return new
