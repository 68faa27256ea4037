"""Advice to give a policy a `--path` when the policies crowd the note."""

import os

from hotstate.bundle.context import Context
from hotstate.entry import Entry
from hotstate.memory.store import Store
from hotstate.note.compile import Note
from hotstate.text.dates import today
from hotstate.text.names import words_in

_CROWDED_SHARE = 1 / 3  # of the note's body


def policies_to_scope(store: Store, note: Note) -> list[tuple[Entry, str]]:
    """The policies that name a folder, each with a pattern for it. Empty if there is room."""
    if not note.overflow and note.page.spent["policy"] < _CROWDED_SHARE * note.body.room:
        return []
    found = []
    for entry in store.entries:
        if entry.kind == "policy" and entry.may_be_shown(today()) and not entry.paths:
            for word in words_in(entry.full_text):
                if folder := _folder_named(store.context, word):
                    found.append((entry, f"{folder}/**"))
                    break
    return found


def scope_command(entry: Entry, glob: str) -> str:
    return f"edit {entry.id} --path '{glob}'"


def _folder_named(context: Context, word: str) -> str:
    if "/" not in word or word.startswith(("/", "..")) or set(word) & set(":'$"):
        return ""
    folder = word.partition("*")[0].rstrip("/")
    is_folder = word.endswith(("/", "/*", "/**")) or os.path.isdir(
        os.path.join(context.workspace, folder)
    )
    return folder if is_folder else ""
