"""Give every entry a row in the record that `bundle/anchors.py` checks. Only commands do this."""

import contextlib
from collections.abc import Collection

from hotstate.bundle.anchors import CUT_OFF
from hotstate.bundle.context import Context
from hotstate.bundle.snapshot import Snapshot
from hotstate.entry import Entry
from hotstate.errors import UserError
from hotstate.fs.atomic import write_copy
from hotstate.fs.lock import WriteLock
from hotstate.fs.text_file import digest_of
from hotstate.layout import ANCHORS, ENTRY_FILES, NOTE_CHECKS, TEAM
from hotstate.markdown.document import Document
from hotstate.memory.privacy import guard_private_files
from hotstate.memory.store import Store

SECONDS = 0.8  # later commands finish the rest
_WAIT_SECONDS = 0.2
_UNUSED_ROWS_KEPT = 1000  # `undo` or a checkout may bring their entries back


def update_record(
    store: Store, fresh: Collection[Entry] = (), seconds: float = SECONDS, retry: bool = True
) -> None:
    """In memory. `fresh` are the entries that describe the project as it is now.

    With `retry`, names that were not found are looked for in the files that changed since.
    """
    rows, snapshot = store.anchors.rows, store.snapshot
    # A file's hash, as the key of an empty row, marks all its entries as recorded.
    file_keys = {n: snapshot.file_digest(n)[:12] for n in ENTRY_FILES if n in snapshot.files}
    changed = [store.document(name) for name, key in file_keys.items() if key not in rows]
    entries = [*fresh, *(entry for document in changed for entry in _may_lack_row(document, rows))]
    if snapshot.team:
        file_keys[TEAM] = snapshot.team_digest()[:12]
        entries += store.team.entries() if file_keys[TEAM] not in rows else []
    missing = {key: entry for entry in entries if (key := entry.anchor_key) not in rows}
    mark = '"search"' if retry else '"unfinished"'
    searching = [key for key, row in rows.items() if mark in row]
    if missing or searching:
        from hotstate.anchors.recorder import Recorder  # most reads have no use for git

        Recorder(store, seconds).record(missing, searching, {entry.anchor_key for entry in fresh})
    if len(rows) > len(store.entries) + 2 * _UNUSED_ROWS_KEPT:
        used = {entry.anchor_key for entry in store.entries}
        unused = [key for key in rows if key not in used]
        for key in unused[:-_UNUSED_ROWS_KEPT] + [key for key in unused if not rows[key]]:
            rows.pop(key, None)
    for key in file_keys.values():
        if missing.keys() <= rows.keys():
            rows[key] = ""
        else:
            rows.pop(key, None)


def _may_lack_row(document: Document, rows: dict[str, str]) -> list[Entry]:
    """If all had a row before this command: those that it wrote, and those without a stored id.

    The id of a typed entry changes with the heading above it.
    """
    if not document.splices or digest_of(document.file.data or b"")[:12] not in rows:
        return document.entries
    written = {line for _, _, lines in document.splices for line in lines}
    return [e for e in document.entries if not e.stored_id or document.lines[e.end - 1] in written]


def unchecked_entries(store: Store) -> list[Entry]:
    """The team's entries that name something, and are older than this clone's history."""
    rows = store.anchors.rows
    team = (entry for entry in store.entries if entry.is_published)
    return [entry for entry in team if f'"{CUT_OFF}": true' in rows.get(entry.anchor_key, "")]


def write_record(store: Store) -> None:
    """The caller holds the lock."""
    if (data := store.anchors.encode()) != store.anchors.stored:
        write_copy(store.context.bundle, ANCHORS, data)


def checked_store(context: Context, seconds: float = SECONDS, thorough: bool = False) -> Store:
    """The memory, for a command that only reads it. The record is brought up to date."""
    store = Store(Snapshot(context))
    if context.is_personal or store.snapshot.manifest.error:
        return store
    before = dict(store.anchors.rows)
    if thorough and (unchecked := unchecked_entries(store)):  # more history may have been fetched
        for key in (*(entry.anchor_key for entry in unchecked), store.snapshot.team_digest()[:12]):
            store.anchors.rows.pop(key, None)
    update_record(store, (), seconds, retry=thorough)
    if thorough:
        from hotstate.anchors.recorder import Recorder

        Recorder(store, seconds).follow_moves()
    if store.anchors.rows == before or context.is_read_only:
        return store
    # Reading must work where nothing can be written. The next command then does this again.
    with contextlib.suppress(OSError, UserError):
        guard_private_files(context.bundle)
        with WriteLock(context.bundle, _WAIT_SECONDS):
            is_same_record = (context.bundle.read(ANCHORS) or b"") == store.anchors.stored
            if is_same_record and Snapshot(context).digest() == store.snapshot.digest():
                if _without_searches(store.anchors.rows) != _without_searches(before):
                    write_copy(context.bundle, NOTE_CHECKS, None)  # the note may lack a flag
                write_record(store)
    return store


def _without_searches(rows: dict[str, str]) -> list[str]:
    return [row.partition(', "search": ')[0] for row in rows.values()]
