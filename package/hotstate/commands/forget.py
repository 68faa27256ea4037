"""Retire an entry to the archive, or erase it."""

from hotstate.bundle.context import Context
from hotstate.bundle.layout import ARCHIVE, DEFAULT_WORKSTREAM
from hotstate.commands.common.render import brief, with_notices
from hotstate.commands.common.transaction import save
from hotstate.json_types import JsonObject
from hotstate.markdown.entry import Entry
from hotstate.memory.draft import Draft
from hotstate.memory.purge import erase, find_anywhere
from hotstate.note.build import write_hot_state
from hotstate.note.compile import compile_note
from hotstate.text.secrets import mask


def run(context: Context, entry: str, purge: bool = False) -> JsonObject:
    if purge:
        return save(context, "purge", lambda draft: _purge(draft, entry)).data
    return save(context, "forget", lambda draft: apply(draft, entry)).data


def apply(draft: Draft, wanted: str) -> JsonObject:
    entry = draft.find(wanted)
    draft.log_event("forgotten", entry)
    draft.retire(entry)
    _mention_empty_heading(draft, entry)
    return {"id": entry.id, "kind": entry.kind, "text": entry.view()["text"]}


def _purge(draft: Draft, wanted: str) -> JsonObject:
    entry = find_anywhere(draft, wanted)
    write_hot_state(draft.snapshot, compile_note(draft, DEFAULT_WORKSTREAM).body)
    names = erase(draft, entry)
    _mention_empty_heading(draft, entry)
    return {"id": entry.id, "kind": entry.kind, "purged_from": names}


def _mention_empty_heading(draft: Draft, entry: Entry) -> None:
    if entry.heading and not any(
        other.heading.startswith(entry.heading) for other in draft.entries
    ):
        draft.notices.append(
            f"Its heading ({brief(mask(entry.heading), 60)}) is still in the file, but now out of "
            "the note. If the heading itself matters, `remember` it; if not, delete it."
        )


def describe(data: JsonObject) -> str:
    if "purged_from" in data:
        lines = [
            f"Erased {data['kind']} {data['id']} from: {', '.join(data['purged_from'])}.",
            "Git history, backups and chat transcripts may still hold it.",
        ]
    else:
        lines = [f"Moved {data['kind']} {data['id']} to {ARCHIVE}: {brief(data['text'])}"]
    return with_notices(lines, data)
