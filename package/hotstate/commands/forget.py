"""Retire an entry to the archive, or erase it."""

from hotstate.base import Data
from hotstate.commands._saving import save
from hotstate.commands._wording import brief, with_notices
from hotstate.memory.draft import Draft
from hotstate.memory.layout import ARCHIVE
from hotstate.memory.place import Place


def run(place: Place, entry: str, purge: bool = False) -> Data:
    if purge:
        return save(place, "purge", lambda draft: _purge(draft, entry)).data
    return save(place, "forget", lambda draft: apply(draft, entry)).data


def apply(draft: Draft, wanted: str) -> Data:
    entry = draft.find(wanted)
    draft.tell("forgotten", entry)
    draft.retire(entry)
    return {"id": entry.id, "kind": entry.kind, "text": entry.view()["text"]}


def _purge(draft: Draft, wanted: str) -> Data:
    from hotstate.memory.purge import purge

    entry = draft.find(wanted, archived=True, whole_conflict=True)
    return {"id": entry.id, "kind": entry.kind, "purged_from": purge(draft, entry)}


def describe(data: Data) -> str:
    if "purged_from" in data:
        lines = [
            f"Erased {data['kind']} {data['id']} from: {', '.join(data['purged_from'])}.",
            "Git history, backups and chat transcripts may still hold it.",
        ]
    else:
        lines = [f"Moved {data['kind']} {data['id']} to {ARCHIVE}: {brief(data['text'])}"]
    return with_notices(lines, data)
