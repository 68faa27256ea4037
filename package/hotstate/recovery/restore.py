"""Bring back what an accident took. Restoring only adds: what was saved since then stays."""

import os
import time
from dataclasses import dataclass, field

from hotstate import layout
from hotstate.bundle.copy_location import SYNCED
from hotstate.bundle.snapshot import Snapshot
from hotstate.bundle.workstreams import TIME_FORMAT, Stamp, name_for_parked
from hotstate.fs.atomic import write_files
from hotstate.fs.text_file import TextFile
from hotstate.markdown.document import Document
from hotstate.markdown.entry import Entry
from hotstate.memory.baseline import POSITION, kept_name
from hotstate.memory.losses import Loss, missing_entries, new_losses, recorded_losses
from hotstate.memory.state import State
from hotstate.memory.store import Store
from hotstate.memory.transfer import document_of, with_entries_of
from hotstate.recovery.catch_up import with_vanished
from hotstate.text.strings import counted

_NOT_RESTORED: tuple[str, ...] = (SYNCED, POSITION, layout.COPY_ID)


@dataclass
class Restoration:
    """The files to write, gathered first so that all are written or none."""

    store: Store
    writes: dict[str, bytes | None] = field(default_factory=dict)
    lines: list[str] = field(default_factory=list)  # what was done, for the user

    def apply(self) -> None:
        write_files(self.store.context.bundle, self.writes)
        self.store.reload(Snapshot(self.store.context))

    def current(self, name: str) -> bytes | None:
        return self.writes[name] if name in self.writes else self.store.context.bundle.read(name)

    def from_own_copy(self) -> None:
        snapshot, copy = self.store.snapshot, self.store.snapshot.copy.folder
        if copy is None or not snapshot.was_wiped:
            return
        was_shared = copy.read(layout.OLD_BRANCH_MARK) is not None
        skipped = (*_NOT_RESTORED, layout.OLD_BRANCH_MARK, ".gitattributes")
        skipped += tuple(layout.IN_PRIVATE_FOLDER) if was_shared else ()
        for name in copy.walk():
            data = copy.read_if_possible(name)
            if data is not None and name not in skipped:
                is_entries = name in layout.ENTRY_FILES and snapshot.uses_private_folder
                place = snapshot.file_for(layout.ENTRY_FILES[name]) if is_entries else name
                self._merge_file(place, data)
        self.writes[layout.COPY_ID] = copy.read(layout.COPY_ID)
        self.lines.insert(0, f"Restored {layout.BUNDLE} from its safety copy in {copy.root}.")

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
        if good.kind == "state":
            self._merge_file(name, good.file.data or b"")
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
        if now is None:
            self.writes[name] = data
        elif name in (layout.JOURNAL, layout.ARCHIVE, layout.VANISHED):
            self.writes[name] = data + now
        elif (
            name.partition("/")[0] != layout.PRIVATE_FOLDER
            and name != "references/README.md"
            and "/" in name
        ):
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
        known -= {entry.words for entry in self.store.entries if entry.is_published}
        new = [entry for entry in source.entries if entry.words not in known]
        if new:
            self.writes[name] = with_entries_of(now, source, new)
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
            self.writes[self._free_name(layout.state_file(parked))] = state.document.encode()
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
    if location.folder and store.snapshot.was_wiped:
        for name in (*layout.ENTRY_FILES, layout.state_file(layout.DEFAULT_WORKSTREAM)):
            found += missing_entries(store, document_of(name, location.read(name)).entries)
    for entry in found:
        entry.withheld_reason = "vanished"
    return found
