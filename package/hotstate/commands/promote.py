"""Adopt a candidate, or move an entry to another kind."""

from hotstate.base import Data, Refusal
from hotstate.commands._input import checked_kind
from hotstate.commands._saving import save
from hotstate.commands._wording import entry_line, with_notices
from hotstate.commands.remember import find_twin
from hotstate.memory.draft import Draft
from hotstate.memory.entry import today
from hotstate.memory.place import Place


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
