"""Adopt a candidate, or move an entry to another kind."""

from hotstate.bundle.context import Context
from hotstate.commands.common.render import entry_line, with_notices
from hotstate.commands.common.transaction import save
from hotstate.commands.common.validation import checked_kind
from hotstate.commands.remember import find_duplicate
from hotstate.errors import UserError
from hotstate.json_types import JsonObject
from hotstate.memory.draft import Draft
from hotstate.text.dates import today


def run(context: Context, entry: str, kind: str) -> JsonObject:
    kind = checked_kind(kind)

    def change(draft: Draft) -> JsonObject:
        old = draft.find(entry)
        if old.kind == kind:
            raise UserError(f"{old.id} is a {kind} already. Nothing was changed.")
        new = old.revised(old.full_text, kind, updated=today())
        duplicate = find_duplicate(draft, kind, new.text)
        draft.rewrite(old, None)
        if duplicate is None:
            draft.add(new)
        else:
            renewed = {"expires": ""} if duplicate.expired(today()) else {}
            new = duplicate.revised(**renewed | new.meta)
            draft.rewrite(duplicate, new)
        draft.log_event("promoted", new)
        return new.view()

    return save(context, "promote", change).data


def describe(data: JsonObject) -> str:
    return with_notices(["Now: " + entry_line(data)], data)
