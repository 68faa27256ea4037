"""Adopt candidates, or move entries to another kind."""

from hotstate.bundle.context import Context
from hotstate.commands.common.result import Result, entries_json, entry_line
from hotstate.commands.common.transaction import save
from hotstate.commands.common.validation import checked_kind
from hotstate.commands.remember import find_duplicate
from hotstate.entry import SHARED, Entry
from hotstate.errors import UserError
from hotstate.layout import TEAM_KINDS
from hotstate.memory.draft import Draft
from hotstate.text.dates import today


def run(context: Context, entries: list[str], kind: str) -> Result:
    kind = checked_kind(kind)

    def change(draft: Draft) -> list[Entry]:
        # Find them all first: a promoted entry could match a later fragment too.
        found = dict.fromkeys(draft.find(wanted) for wanted in entries)
        return [_promote(draft, draft.current(entry), kind) for entry in found]

    promoted, saved = save(context, "promote", change)
    data = promoted[0].to_json() | {"entries": entries_json(promoted)}
    return Result(["Now: " + entry_line(entry) for entry in promoted], data, saved.notices)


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
