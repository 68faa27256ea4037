"""Bring back what an accident took. Restoring only adds: what was saved since then stays."""

import contextlib
import os
import time
from dataclasses import dataclass, field

from hotstate import layout
from hotstate.bundle.context import Context
from hotstate.bundle.copy_location import SYNCED
from hotstate.bundle.snapshot import Snapshot
from hotstate.bundle.workstreams import TIME_FORMAT, Stamp, name_for_parked
from hotstate.fs.files import Folder
from hotstate.fs.text_file import TextFile
from hotstate.install import git
from hotstate.markdown.comment import escape
from hotstate.markdown.document import Document
from hotstate.markdown.entry import Entry
from hotstate.memory.baseline import POSITION, document_of, kept_name
from hotstate.memory.losses import Loss, missing_entries, new_losses, recorded_losses
from hotstate.memory.state import State
from hotstate.memory.store import Store
from hotstate.recovery.catch_up import (
    BY_GIT,
    kept_private_notice,
    with_entries_of,
    with_vanished,
    write_files,
)
from hotstate.recovery.safety_copy import remove_copy
from hotstate.text.strings import counted

_NOT_RESTORED = (SYNCED, POSITION, layout.COPY_ID)


@dataclass
class Restoration:
    """The files to write, gathered first so that all are written or none."""

    store: Store
    writes: dict[str, bytes | None] = field(default_factory=dict)
    lines: list[str] = field(default_factory=list)  # what was done, for the user
    used_copies: list[Folder] = field(default_factory=list)

    def apply(self) -> None:
        write_files(self.store.context.bundle, self.writes)
        for copy in self.used_copies:
            with contextlib.suppress(OSError):  # in a sandbox; restoring it again adds nothing
                remove_copy(copy)
        self.store.reload(Snapshot(self.store.context))

    def current(self, name: str) -> bytes | None:
        return self.writes[name] if name in self.writes else self.store.context.bundle.read(name)

    def from_own_copy(self) -> None:
        snapshot, copy = self.store.snapshot, self.store.snapshot.copy.folder
        if copy is None or not snapshot.was_wiped:
            return
        tracked = _tracked_files(self.store.context, copy)
        was_private = copy.read(layout.RETIREMENTS) is None
        for name in copy.walk():
            data = copy.read_if_possible(name)
            if data is None or name in _NOT_RESTORED:
                continue
            if name not in layout.SHARED_FILES or tracked is None:
                self._merge_file(name, data)
            elif was_private and name in layout.SHARED_MEMORY:
                if count := self._merge_entries(
                    layout.PRIVATE_FILES[layout.ENTRY_FILES[name]], data
                ):
                    self.lines.append(kept_private_notice(name, count))
            elif name in tracked and self.current(name) in (None, tracked[name]):
                # The copy has uncommitted saves, but only on the same commit is it the newer one.
                is_same_commit = copy.read(POSITION) == snapshot.copy.position().encode()
                self.writes[name] = data if is_same_commit else tracked[name]
        self.writes[layout.COPY_ID] = copy.read(layout.COPY_ID)
        self.lines.insert(0, f"Restored {layout.BUNDLE} from its safety copy in {copy.root}.")

    def from_removed_worktrees(self) -> None:
        for copy in self.store.snapshot.copy.of_removed_worktrees():
            count = 0
            for name in copy.walk():
                data = copy.read_if_possible(name) or b""
                if name in layout.SHARED_MEMORY:  # their branch may never be merged
                    source = document_of(name, data)
                    count += self._keep_private(source, never_committed(self.store, source.entries))
                elif name in layout.ENTRY_FILES or name.startswith(("state/", "references/")):
                    count += self._merge_file(name, data)
            self.used_copies.append(copy)
            if count:
                name = os.path.basename(copy.root)
                self.lines.append(f"Restored {counted(count, 'item')} from the removed {name}.")

    def from_reset(self) -> None:
        """What git took before it was ever committed, as `git reset --hard` does."""
        archived = self.store.archived()
        taken = never_committed(self.store, [e for e in archived if e.meta.get("by") == BY_GIT])
        labels = dict.fromkeys(("by", "became", "vanished", "under"), "")
        for kind in layout.SHARED_KINDS:
            copies = [entry.revised(**labels) for entry in taken if entry.kind == kind]
            for copy in copies:
                copy.meta.pop("kind", None)
            if count := self._keep_private(document_of(layout.KIND_FILES[kind], None), copies):
                entries = counted(count, "entry", "entries")
                self.lines.append(
                    f"Restored {entries} that git had taken to {layout.PRIVATE_FILES[kind]}."
                )

    def from_lost_files(self, only_deleted: bool = False) -> None:
        for loss in recorded_losses(self.store):
            if only_deleted and self.current(loss.file) is not None:
                continue
            self._put_back(loss)
            self.writes[kept_name(layout.LOST_FOLDER, loss.file)] = None
            count = counted(len(loss.entries), "entry", "entries")
            self.lines.append(f"Restored {count} to {loss.file}.")

    def from_conflict_copies(self, merge: bool = True) -> None:
        for name, original in self.store.snapshot.conflict_copies.items():
            data = self.current(name) or b""
            count = self._merge_file(original, data) if merge else 0
            self.writes[self._free_name(f"archive/{name.partition('/')[2]}")] = data
            self.writes[name] = None
            self.lines.append(f"Took {counted(count, 'item')} from {name}, and archived it.")

    def accept_losses(self) -> None:
        losses = recorded_losses(self.store)
        if entries := [entry for loss in losses for entry in loss.entries]:
            self.writes[layout.VANISHED] = with_vanished(self.store, entries)
            count = counted(len(entries), "entry", "entries")
            self.lines.append(f"Accepted the loss of {count}. `search --all` still finds them.")
        for loss in losses:
            self.writes[kept_name(layout.LOST_FOLDER, loss.file)] = None
        if self.store.snapshot.was_wiped:
            self.writes[layout.COPY_ID] = self.store.snapshot.copy.read(layout.COPY_ID)
            self.lines.append("Accepted the bundle as it is. The safety copy follows it again.")
        self.from_conflict_copies(merge=False)

    def _put_back(self, loss: Loss) -> None:
        """The good file returns as it was, with the entries that are new since then at its end."""
        name, good = loss.file, loss.good
        if good.kind == "reference":
            is_free = not (self.current(name) or b"").strip()
            self.writes[name if is_free else self._free_name(name)] = good.file.data
            return
        if good.kind == "state" or (
            name in layout.SHARED_MEMORY and self.store.snapshot.is_off_branch
        ):
            self._merge_file(
                name if good.kind == "state" else layout.PRIVATE_FILES[good.kind],
                good.file.data or b"",
            )
            return
        now = Document(name, TextFile(self.current(name)), good.kind)
        in_both = {e.version for e in now.entries} | {e.version for e in loss.entries}
        if all(entry.version in in_both for entry in good.entries):
            self.writes[name] = (
                with_entries_of(good, now, now.entries) if now.entries else good.file.data
            )
        else:  # some were edited or moved since, and their old versions must not return
            self.writes[name] = with_entries_of(now, good, loss.entries)

    def _merge_file(self, name: str, data: bytes) -> int:
        """Returns how many entries, tasks or files that adds."""
        now = self.current(name)
        if now == data:
            return 0
        if name in layout.ENTRY_FILES:
            return self._merge_entries(name, data)
        if name.startswith("state/"):
            return self._merge_state(name, data)
        if now is None or name in (".gitignore", layout.RETIREMENTS):
            self.writes[name] = data
        elif name in (layout.JOURNAL, layout.ARCHIVE, layout.VANISHED):
            self.writes[name] = data + now
        elif name not in layout.SHARED_FILES and name != "references/README.md" and "/" in name:
            self.writes[self._free_name(name)] = data
        return int("/" in name and name != "references/README.md")

    def _merge_entries(self, name: str, data: bytes) -> int:
        kind = layout.ENTRY_FILES[name]
        source, now = (Document(name, TextFile(d), kind) for d in (data, self.current(name)))
        if self.current(name) is None and name in layout.KIND_FILES.values():
            self.writes[name] = data
            return len(source.entries)
        # Another wording of an entry is added too. The two then conflict, and the user decides.
        known = {entry.words for entry in self.store.entries + self.store.archived()}
        new = [
            e
            for e in source.entries
            if e.words not in known and e.id not in self.store.retirements.ids
        ]
        if new:
            self.writes[name] = with_entries_of(now, source, new)
        return len(new)

    def _keep_private(self, source: Document, entries: list[Entry]) -> int:
        """Those that are here in any wording, or were forgotten, stay away."""
        forgotten = self.store.document(layout.ARCHIVE).entries
        known = {key for entry in forgotten for key in (entry.id, entry.words)}
        new = [e for e in missing_entries(self.store, entries) if known.isdisjoint((e.id, e.words))]
        name = layout.PRIVATE_FILES[source.kind]
        if new:
            self.writes[name] = with_entries_of(document_of(name, self.current(name)), source, new)
        return len(new)

    def _merge_state(self, name: str, data: bytes) -> int:
        """Two tasks can't be merged, so if the place is taken this one is parked."""
        state, now = (
            State("", Document(name, TextFile(d), "state")) for d in (data, self.current(name))
        )
        if self.current(name) is None or (state.is_open() and not now.is_open()):
            self.writes[name] = data
        elif state.is_open() and state.view().lines() != now.view().lines():
            stamp = Stamp(state.document.lines)
            stamp.parked, stamp.chats = 1, []
            stamp.saved = stamp.saved or time.strftime(TIME_FORMAT)
            state.write_stamp(stamp)
            parked = name_for_parked(self.store.snapshot, state.view().subject)
            self.writes[self._free_name(layout.state_file(parked))] = state.document.encode()[0]
        else:
            return 0
        return int(state.is_open())

    def _free_name(self, name: str) -> str:
        stem, extension = os.path.splitext(name)
        number = 1
        while self.current(name) is not None:
            number += 1
            name = f"{stem}-{number}{extension}"
        return name


def vanished_entries(store: Store) -> list[Entry]:
    """All that `restore` could bring back, and what was deleted since a writer last looked."""
    found = [entry for loss in recorded_losses(store) + new_losses(store) for entry in loss.entries]
    location = store.snapshot.copy
    copies = location.of_removed_worktrees()
    if location.folder and store.snapshot.was_wiped:
        copies.append(location.folder)
    for copy in copies:
        found += entries_only_in(store, copy)
    for entry in found:
        entry.withheld_reason = "vanished"
    return found


def entries_only_in(store: Store, copy: Folder) -> list[Entry]:
    """What only that copy has. A shared entry that was ever committed is git's, and the team's."""
    found = []
    for name in (*layout.ENTRY_FILES, layout.state_file(layout.DEFAULT_WORKSTREAM)):
        missing = missing_entries(store, document_of(name, copy.read_if_possible(name)).entries)
        found += never_committed(store, missing) if name in layout.SHARED_MEMORY else missing
    return found


def never_committed(store: Store, entries: list[Entry]) -> list[Entry]:
    if not entries:
        return []
    files = [f"{layout.BUNDLE}/{name}" for name in layout.SHARED_MEMORY]
    options = ("--all", "--format=", "--patch", "--no-color", "--no-ext-diff", "--no-textconv")
    history = git.output(store.context.root, "log", *options, "--", *files).decode(errors="replace")
    return [
        entry
        for entry in entries
        if not all(line.strip() in history for line in escape(entry.text).split("\n"))
    ]


def _tracked_files(context: Context, copy: Folder) -> dict[str, bytes] | None:
    """The shared files in git's index. None if the bundle was never committed, on any branch."""
    root = context.root
    if not git.ask(
        root, "log", "--all", "-1", "--format=%H", "--", f"{layout.BUNDLE}/{layout.RETIREMENTS}"
    ):
        return None
    listed = [name.partition("/")[2] for name in git.ask(root, "ls-files", "--", layout.BUNDLE)]
    if not listed and copy.read(layout.RETIREMENTS) is None:
        return None  # it is private on this branch
    return {
        name: git.output(root, "cat-file", "blob", f":./{layout.BUNDLE}/{name}") for name in listed
    }
