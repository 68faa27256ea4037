"""The history up to this moment: the journal, joined with its mirror, and the latest hand edits."""

import contextlib

from hotstate.bundle.mirror import find_mirror, is_start_of
from hotstate.bundle.snapshot import Snapshot
from hotstate.errors import UserError
from hotstate.fs.atomic import Replacement, replace_files, write_copy
from hotstate.history import hand_edits, mirroring
from hotstate.history.versions import LostFile, Versions, last_versions
from hotstate.json_types import JsonObject
from hotstate.layout import JOURNAL, JOURNALLED, NOTE_CHECKS
from hotstate.markdown.document import Document
from hotstate.memory import journal
from hotstate.memory.store import Store
from hotstate.memory.transfer import document_of


class Loss:
    """What an accident took from `file`, and is still missing. `good` is the version before it."""

    def __init__(self, store: Store, lost: LostFile, present: set[str]) -> None:
        self.file, self.was_deleted = lost.name, lost.was_deleted
        self.is_plain_copy = lost.data.startswith(hand_edits.PLAIN_COPY)  # only the mirror has it
        self.good = document_of(lost.name, b"" if self.is_plain_copy else lost.data)
        is_reference = hand_edits.is_in_references(lost.name)
        if is_reference and not self.is_plain_copy:
            now = document_of(lost.name, store.context.bundle.read_if_possible(lost.name))
            present = hand_edits.keys_of(now.entries)
        lines = set(lost.lines)
        entries = [entry for entry in self.good.entries if entry.start in lines]
        self.entries = [entry for entry in entries if hand_edits.is_missing(entry, present)]
        is_gone = is_reference and not store.context.bundle.modified(lost.name)
        self.count = int(is_gone) if self.is_plain_copy else len(self.entries)


class History:
    """Reading it changes nothing. With `quiet`, the latest changes are ours and get no events."""

    def __init__(self, store: Store, quiet: bool = False, is_writer: bool = False) -> None:
        """A writer compares every file, even where a reader would trust the times and hashes."""
        self._store, self._bundle = store, store.context.bundle
        self.damaged = 0  # how many lines `records` could not read
        self._new: list[JsonObject] = []
        self._joined: bytes | None = None  # the whole journal, if the mirror had more
        self.versions = last_versions(self._bundle)
        if quiet or is_writer or not store.snapshot.is_journalled():
            self.take_in_hand_edits(quiet or not self.versions.names())
        mirror = find_mirror(store.context)
        if mirror and not is_start_of(mirror, self._bundle):
            own = journal.read_bytes(self._bundle) + b"".join(map(journal.format_record, self._new))
            self._joined = mirroring.joined(own, journal.read_bytes(mirror))
        if self._joined is not None:
            self._new, self.versions = [], Versions()
            self.versions.replay(journal.parse_records(self._joined))
            self.take_in_hand_edits(not self.versions.names())

    def take_in_hand_edits(self, quiet: bool = False, is_accident: bool = False) -> None:
        if changes := hand_edits.changed_files(self._store, self.versions):
            record = hand_edits.record_of(changes, self.versions)
            if not quiet:
                comparison = hand_edits.Comparison(self._store, changes, self.versions)
                comparison.compare(is_accident)
                record["events"] = comparison.events
                record |= {"lost": comparison.lost} if comparison.lost else {}
            self.add(record)

    def assume(self, files: dict[str, Document | None]) -> None:
        """Make these the last versions, for a history that was kept in another form."""
        self.add(hand_edits.record_of(files, self.versions))

    def add(self, record: JsonObject) -> None:
        self._new.append(record)
        self.versions.replay([record])

    def records(self) -> list[JsonObject]:
        stored = journal.read_bytes(self._bundle) if self._joined is None else self._joined
        records = journal.parse_records(stored)
        self.damaged = journal.count_lines(stored) - len(records)
        return records + self._new

    def losses(self) -> dict[str, list[Loss]]:
        """What is still missing of each accident that nobody has restored or accepted."""
        store, accidents = self._store, self.versions.accidents
        present = hand_edits.keys_of(hand_edits.own_entries(store)) if accidents else set()
        found = {own: [Loss(store, file, present) for file in accidents[own]] for own in accidents}
        return {own: losses for own, losses in found.items() if any(x.count for x in losses)}

    def save(self) -> None:
        """Write what is new to the journal. The caller holds the lock."""
        if over := self.versions.accidents.keys() - self.losses().keys():
            self.add(journal.new_record(journal.HAND_EDIT) | {"events": [], "settles": [*over]})
        if self._joined is not None:
            old = self._bundle.read(JOURNAL, journal.MAX_JOURNAL_BYTES)
            replace_files([Replacement(self._bundle.path(JOURNAL), old, self._joined)])
        for record in self._new:
            journal.append(self._bundle, record)
        if any("lost" in record for record in self._new):
            write_copy(self._bundle, NOTE_CHECKS, None)  # the stored note does not name the loss
        self._new, self._joined = [], None


def finish_writing(snapshot: Snapshot) -> None:
    """After the journal has changed. A failure must not fail the save: the next writer retries."""
    bundle = snapshot.context.bundle
    snapshot.journal_size = bundle.size(JOURNAL)
    with contextlib.suppress(OSError, UserError):
        versions = last_versions(bundle)
        versions.write_checkpoint(bundle)
        if bundle.read(JOURNALLED) != (mark := snapshot.mark()):
            write_copy(bundle, JOURNALLED, mark)
        mirroring.refresh(snapshot, versions)


def is_being_written(snapshot: Snapshot) -> bool:
    """A record comes before its change, so a reader without the lock may find them apart."""
    bundle = snapshot.context.bundle
    size, mark = bundle.size(JOURNAL), bundle.read_if_possible(JOURNALLED)
    is_unfinished = bool(size and mark and not mark.startswith(b"%d " % size))
    return size != snapshot.journal_size or is_unfinished
