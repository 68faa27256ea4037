"""Give every entry a row in the record that `bundle/anchors.py` checks. Only commands do this."""

import contextlib
import json
import time
from collections.abc import Collection
from functools import cached_property

from hotstate.anchors.finder import MOST_FILES, Finder, best_files, names_in_contents
from hotstate.anchors.history import GitHistory
from hotstate.anchors.names import names_in
from hotstate.anchors.trees import CommitTree, WorkTree
from hotstate.bundle.anchors import CUT_OFF, PATH_END, TEXT
from hotstate.bundle.context import Context
from hotstate.bundle.snapshot import Snapshot
from hotstate.entry import Entry
from hotstate.errors import UserError
from hotstate.fs.atomic import write_copy
from hotstate.fs.files import digest_of
from hotstate.fs.lock import write_lock
from hotstate.json_types import JsonObject
from hotstate.layout import ANCHORS, ENTRY_FILES, NOTE_CHECKS, TEAM
from hotstate.markdown.document import Document
from hotstate.memory.privacy import guard_private_files
from hotstate.memory.store import Store
from hotstate.text.dates import today
from hotstate.text.secrets import find_secret

SECONDS = 0.8  # later commands finish the rest
_WAIT_SECONDS = 0.2
_UNUSED_ROWS_KEPT = 1000  # `undo` or a checkout may bring their entries back
_DAYS_TO_APPEAR = 7  # an entry may be saved before the code that it names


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
        Recorder(store, seconds).follow_moves()
    if store.anchors.rows == before or context.is_read_only:
        return store
    # Reading must work where nothing can be written. The next command then does this again.
    with contextlib.suppress(OSError, UserError):
        guard_private_files(context.bundle)
        with write_lock(context.bundle, _WAIT_SECONDS):
            is_same_record = (context.bundle.read(ANCHORS) or b"") == store.anchors.stored
            if is_same_record and Snapshot(context).digest() == store.snapshot.digest():
                if _without_searches(store.anchors.rows) != _without_searches(before):
                    write_copy(context.bundle, NOTE_CHECKS, None)  # the note may lack a flag
                write_record(store)
    return store


def _without_searches(rows: dict[str, str]) -> list[str]:
    return [row.partition(', "search": ')[0] for row in rows.values()]


class Recorder:
    """Makes the rows of new entries, and goes on with the searches that are not over."""

    def __init__(self, store: Store, seconds: float) -> None:
        self._store, self._context, self._anchors = store, store.context, store.anchors
        self._deadline = time.monotonic() + seconds
        self._finder, self._history = Finder(self._deadline), GitHistory(self._context)

    def record(self, missing: dict[str, Entry], searching: list[str], fresh: set[str]) -> None:
        """All three name entries by their keys."""
        stored = self._anchors.rows
        rows = {key: json.loads(stored[key]) for key in searching}
        rows |= self._new_rows(missing, fresh)
        self._search([row for row in rows.values() if "search" in row])
        # A name may leave the files before a later command gets to it, but it can't leave a commit.
        searches = (rows.get(key, {}).get("search", {}) for key in fresh & missing.keys())
        for search in searches:
            if "unfinished" in search and self._history.head:
                search |= {"commit": self._history.head, "last": "", "hits": {}}
        for key, row in rows.items():
            is_needed = row["anchors"] or "search" in row or CUT_OFF in row
            stored[key] = json.dumps(row) if is_needed else ""

    def follow_moves(self) -> None:
        """Search once more for each name that is no longer in its files: it may have moved."""
        rows, lost = {}, []
        for entry in self._store.entries:
            if text := self._anchors.rows.get(entry.anchor_key):
                row = rows[entry.anchor_key] = json.loads(text)
                movable = [a for a in row["anchors"] if a["type"] == PATH_END or "count" in a]
                lost += [a for a in movable if "gone" not in a and self._anchors.is_lost(a)]
        if not lost:
            return
        names = {anchor["name"] for anchor in lost if anchor["type"] == TEXT}
        tree = self._work_tree
        self._finder.look_for(names)
        hits, _, is_over = self._finder.scan(tree, "") if names else ({}, "", True)
        for anchor in lost if is_over else ():
            name, is_text = anchor["name"], anchor["type"] == TEXT
            found = best_files(hits.get(name, {}), 1000) if is_text else tree.find_paths(name)
            if len(found) >= anchor.get("count", 1):  # the old places stay, for other branches
                anchor["files"] = found[:MOST_FILES] + anchor["files"][:MOST_FILES]
            else:
                anchor["gone"] = not found
        self._anchors.rows.update({key: json.dumps(row) for key, row in rows.items()})

    def _new_rows(self, entries: dict[str, Entry], fresh: set[str]) -> dict[str, JsonObject]:
        history, rows = self._history, {}
        half_time = (time.monotonic() + self._deadline) / 2
        for key, entry in entries.items():
            row: JsonObject = {"anchors": []}
            rows[key] = row
            if not find_secret(entry.text) and (names := names_in(entry.text)):
                commit = "" if key in fresh else history.commit_of(entry)
                if commit and history.is_cut_off(entry):
                    row[CUT_OFF] = True
                if key in fresh and self._context.branch:
                    row["branch"] = self._context.branch
                row["search"] = {"names": names, "commit": commit, "last": "", "hits": {}}
                row["search"] |= {"day": entry.date or today(), "unfinished": True}
            if time.monotonic() > half_time:
                break
        return rows

    def _search(self, rows: list[JsonObject]) -> None:
        """What a commit lacks is then looked for in the files as they are, for a few days."""
        by_commit: dict[str, list[JsonObject]] = {"": []}
        for row in rows:
            by_commit.setdefault(row["search"]["commit"], []).append(row)
        now = by_commit.pop("")
        under_way = [row for row in now if row["search"]["last"]]
        not_begun = [row for row in now if not row["search"]["last"]]
        for group in (under_way, not_begun):  # apart, or each new name would restart all of them
            self._search_now(group)
        finished = []
        in_commits = [row for group in by_commit.values() for row in group]
        self._finder.look_for(names_in_contents(in_commits))
        for commit, group in by_commit.items():
            if self._finder.is_late():
                break
            if self._finder.advance(group, CommitTree(self._context.workspace, commit)):
                finished += group
        for row in finished:
            row["search"] |= {"commit": "", "last": ""}
        self._search_now(finished)

    def _search_now(self, rows: list[JsonObject]) -> None:
        self._finder.look_for(names_in_contents(rows))
        if rows and self._finder.advance(rows, self._work_tree):
            oldest_day = today(-_DAYS_TO_APPEAR)
            for row in rows:
                row["search"].pop("unfinished", None)
                if not row["search"]["names"] or row["search"]["day"] < oldest_day:
                    del row["search"]

    @cached_property
    def _work_tree(self) -> WorkTree:
        return WorkTree(self._context.workspace, bool(self._context.checkout))
