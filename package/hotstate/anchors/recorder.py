"""Make the rows of new entries, and go on with the searches that are not over."""

import json
import time

from hotstate.anchors.finder import MOST_FILES, Finder, best_files, names_in_contents
from hotstate.anchors.history import History, head_of
from hotstate.anchors.names import names_in
from hotstate.anchors.trees import CommitTree, WorkTree
from hotstate.bundle.anchors import CUT_OFF, PATH_END, TEXT
from hotstate.entry import Entry
from hotstate.json_types import JsonObject
from hotstate.memory.store import Store
from hotstate.text.dates import today
from hotstate.text.secrets import find_secret

_DAYS_TO_APPEAR = 7  # an entry may be saved before the code that it names


class Recorder:
    def __init__(self, store: Store, seconds: float) -> None:
        self._store, self._context, self._anchors = store, store.context, store.anchors
        self._deadline = time.monotonic() + seconds
        self._finder = Finder(self._deadline)
        self._work_tree: WorkTree | None = None

    def record(self, missing: dict[str, Entry], searching: list[str], fresh: set[str]) -> None:
        """All three name entries by their keys."""
        stored = self._anchors.rows
        rows = {key: json.loads(stored[key]) for key in searching}
        rows |= self._new_rows(missing, fresh)
        self._search([row for row in rows.values() if "search" in row])
        # A name may leave the files before a later command gets to it, but it can't leave a commit.
        late = [
            rows[key]["search"] for key in fresh & missing.keys() if "search" in rows.get(key, ())
        ]
        late = [search for search in late if "unfinished" in search]
        if late and (head := head_of(self._context)):
            for search in late:
                search |= {"commit": head, "last": "", "hits": {}}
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
        tree = self._tree_now()
        self._finder.look_for(names)
        hits, _, is_over = self._finder.scan(tree, "") if names else ({}, "", True)
        for anchor in lost if is_over else ():
            name = anchor["name"]
            found = (
                best_files(hits.get(name, {}), 1000)
                if anchor["type"] == TEXT
                else tree.find_paths(name)
            )
            if len(found) >= anchor.get("count", 1):  # the old places stay, for other branches
                anchor["files"] = found[:MOST_FILES] + anchor["files"][:MOST_FILES]
            else:
                anchor["gone"] = not found
        self._anchors.rows.update({key: json.dumps(row) for key, row in rows.items()})

    def _new_rows(self, entries: dict[str, Entry], fresh: set[str]) -> dict[str, JsonObject]:
        history, rows = History(self._context), {}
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
        if rows and self._finder.advance(rows, self._tree_now()):
            oldest_day = today(-_DAYS_TO_APPEAR)
            for row in rows:
                row["search"].pop("unfinished", None)
                if not row["search"]["names"] or row["search"]["day"] < oldest_day:
                    del row["search"]

    def _tree_now(self) -> WorkTree:
        if self._work_tree is None:
            self._work_tree = WorkTree(self._context.workspace, bool(self._context.checkout))
        return self._work_tree
