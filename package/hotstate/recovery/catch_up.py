"""Before any write: keep what left the files since the last one. The caller holds the lock."""

import contextlib

from hotstate import layout
from hotstate.bundle.copy_location import SYNCED
from hotstate.bundle.snapshot import Snapshot
from hotstate.errors import UserError
from hotstate.fs.atomic import write_copy, write_files
from hotstate.markdown.document import format_entry
from hotstate.markdown.entry import Entry
from hotstate.memory.baseline import kept_name
from hotstate.memory.draft import archived_copy
from hotstate.memory.losses import Loss, new_losses, recorded_losses
from hotstate.memory.store import Store
from hotstate.memory.transfer import with_entries_of
from hotstate.recovery.safety_copy import refresh_safety_copy
from hotstate.text.strings import size

_MOST_VANISHED_BYTES = 1 << 20


def record_hand_changes(store: Store) -> None:
    """If it changes a file, it reloads `store`."""
    bundle = store.context.bundle
    writes: dict[str, bytes | None] = {}
    recorded = {loss.file: loss for loss in recorded_losses(store)}
    for name, loss in recorded.items():
        if not loss.entries:  # they are all back
            writes[kept_name(layout.LOST_FOLDER, name)] = None
    vanished: list[Entry] = []
    for loss in new_losses(store):
        lost = set(loss.lost) if loss.is_accident else set()
        vanished += [_labelled(entry, loss) for entry in loss.entries if entry not in lost]
        if loss.is_accident:
            earlier = recorded.get(loss.file)
            kept = loss.good.file.data
            if earlier and earlier.entries:
                kept = with_entries_of(earlier.good, loss.good, loss.lost)
            writes[kept_name(layout.LOST_FOLDER, loss.file)] = kept
    if vanished:
        writes[layout.VANISHED] = with_vanished(store, vanished)
    if writes:
        write_files(bundle, writes)
        store.reload(Snapshot(store.context))
        store.baseline.update(store.snapshot)  # or a command that fails would record them twice


def refresh_copies(store: Store) -> None:
    """After a write. A failure here must not fail the save, so the next writer tries again."""
    snapshot = store.snapshot
    with contextlib.suppress(OSError, UserError):
        store.baseline.update(snapshot)
        refresh_safety_copy(snapshot)
        bundle, synced = snapshot.context.bundle, f"{layout.BASELINE_FOLDER}/{SYNCED}"
        has_no_copy = snapshot.copy.folder is None or snapshot.was_wiped
        if has_no_copy and bundle.read(synced) != snapshot.sync_mark():
            write_copy(bundle, synced, snapshot.sync_mark())


def with_vanished(store: Store, entries: list[Entry]) -> bytes:
    """The oldest are dropped when the file grows too large. A deleted secret is not kept."""
    old = store.document(layout.VANISHED)
    copies = [archived_copy(e, "vanished") for e in entries if not e.has_secret()]
    again = {copy.words for copy in copies}  # as when git goes back and forth between branches
    earlier = [entry for entry in old.entries if entry.words not in again]
    blocks = ["\n".join(old.lines[entry.start : entry.end]) for entry in earlier]
    blocks += ["\n".join(format_entry(copy)) for copy in copies]
    kept, room = [], max(_MOST_VANISHED_BYTES, sum(map(size, blocks[len(earlier) :])))
    for block in reversed(blocks):
        room -= size(block)
        if room < 0:
            break
        kept.append(block)
    return "\n".join(
        ["# Text that left its file without a command", "", *reversed(kept), ""]
    ).encode()


def _labelled(entry: Entry, loss: Loss) -> Entry:
    source = entry.meta.get("source", "") if loss.file in layout.ENTRY_FILES else loss.file
    became = loss.rewordings[entry].id if entry in loss.rewordings else ""
    return entry.revised(source=source, became=became)
