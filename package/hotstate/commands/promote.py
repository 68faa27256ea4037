"""Adopt a candidate, or move an entry to another kind."""

from hotstate.bundle.context import Context
from hotstate.commands.common.transaction import save
from hotstate.commands.common.validation import checked_kind
from hotstate.commands.edit import Edited
from hotstate.commands.remember import find_duplicate
from hotstate.errors import UserError
from hotstate.markdown.entry import Entry
from hotstate.memory.draft import Draft
from hotstate.text.dates import today


def run(context: Context, entry: str, kind: str) -> Edited:
    kind = checked_kind(kind)
    promoted, saved = save(context, "promote", lambda draft: _promote(draft, entry, kind))
    return Edited(promoted, saved.notices)


def _promote(draft: Draft, wanted: str, kind: str) -> Entry:
    old = draft.find(wanted)
    if old.kind == kind:
        raise UserError(f"{old.id} is a {kind} already. Nothing was changed.")
    new = old.revised(old.full_text, kind, updated=today(), path="|".join(old.paths))
    duplicate = find_duplicate(draft, kind, new.text)
    draft.rewrite(old, None)
    if duplicate is None:
        draft.add(new)
    else:
        fields = dict(new.meta)
        if duplicate.expired(today()):
            fields.setdefault("expires", "")
        new = duplicate.revised(**fields)
        draft.rewrite(duplicate, new)
    draft.log_event("promoted", new)
    return new
