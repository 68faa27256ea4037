"""Adopt a candidate, or move an entry to another kind."""

from hotstate.bundle.context import Place
from hotstate.commands.common.render import entry_line, with_notices
from hotstate.commands.common.transaction import save
from hotstate.commands.common.validation import checked_kind
from hotstate.commands.remember import find_twin
from hotstate.errors import Refusal
from hotstate.json_types import Data
from hotstate.memory.draft import Draft
from hotstate.text.dates import today


def run(place: Place, entry: str, kind: str) -> Data:
    kind = checked_kind(kind)

    def change(draft: Draft) -> Data:
        old = draft.find(entry)
        if old.kind == kind:
            raise Refusal(f"{old.id} is a {kind} already. Nothing was changed.")
        new = old.revised(old.full_text, kind, updated=today())
        twin = find_twin(draft, kind, new.text)
        draft.rewrite(old, None)
        if twin is None:
            draft.add(new)
        else:
            renewed = {"expires": ""} if twin.expired(today()) else {}
            new = twin.revised(**renewed | new.meta)
            draft.rewrite(twin, new)
        draft.tell("promoted", new)
        return new.view()

    return save(place, "promote", change).data


def describe(data: Data) -> str:
    return with_notices(["Now: " + entry_line(data)], data)
