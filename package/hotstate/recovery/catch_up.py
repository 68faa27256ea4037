"""Before any write: keep what left the files since the last one. The caller holds the lock."""

import contextlib

from hotstate import layout
from hotstate.bundle.copy_location import SYNCED
from hotstate.bundle.snapshot import Snapshot
from hotstate.errors import UserError
from hotstate.fs.atomic import Replacement, replace_files, write_copy
from hotstate.fs.files import Folder
from hotstate.markdown.document import Document, format_entry
from hotstate.markdown.entry import Entry
from hotstate.memory.baseline import kept_name
from hotstate.memory.draft import archived_copy
from hotstate.memory.losses import Loss, new_losses, recorded_losses
from hotstate.memory.retirements import with_lines
from hotstate.memory.store import Store
from hotstate.recovery.safety_copy import refresh_safety_copy
from hotstate.text.strings import counted, size

BY_GIT = "git"
_MOST_VANISHED_BYTES = 1 << 20


def record_hand_changes(store: Store) -> list[str]:
    """If it changes a file, it reloads `store`. Returns what the user should be told."""
    bundle, notices = store.context.bundle, []
    writes: dict[str, bytes | None] = {}
    recorded = {loss.file: loss for loss in recorded_losses(store)}
    for name, loss in recorded.items():
        if not loss.entries:  # they are all back
            writes[kept_name(layout.LOST_FOLDER, name)] = None
    vanished: list[Entry] = []
    for loss in new_losses(store):
        lost = set(loss.lost) if loss.is_accident or loss.was_replaced_by_pull else set()
        vanished += [_labelled(entry, loss) for entry in loss.entries if entry not in lost]
        if loss.was_replaced_by_pull:
            name = layout.PRIVATE_FILES[loss.good.kind]
            writes[name] = with_entries_of(store.document(name), loss.good, loss.lost)
            notices.append(kept_private_notice(loss.file, len(loss.lost)))
        elif loss.is_accident:
            earlier = recorded.get(loss.file)
            kept = loss.good.file.data
            if earlier and earlier.entries:
                kept = with_entries_of(earlier.good, loss.good, loss.lost)
            writes[kept_name(layout.LOST_FOLDER, loss.file)] = kept
    if vanished:
        writes[layout.VANISHED] = with_vanished(store, vanished)
    if lines := _lines_for_entries_put_back(store):
        writes[layout.RETIREMENTS] = with_lines(store.snapshot.files[layout.RETIREMENTS], lines)
    if writes:
        write_files(bundle, writes)
        store.reload(Snapshot(store.context))
        store.baseline.update(store.snapshot)  # or a command that fails would record them twice
    return notices


def refresh_copies(store: Store) -> None:
    """After a write. A failure here must not fail the save, so the next writer tries again."""
    snapshot = store.snapshot
    with contextlib.suppress(OSError, UserError):
        store.baseline.update(snapshot)
        refresh_safety_copy(snapshot, store.baseline.position)
        bundle, synced = snapshot.context.bundle, f"{layout.BASELINE_FOLDER}/{SYNCED}"
        has_no_copy = snapshot.copy.folder is None or snapshot.was_wiped
        if has_no_copy and bundle.read(synced) != snapshot.sync_mark():
            write_copy(bundle, synced, snapshot.sync_mark())


def write_files(bundle: Folder, writes: dict[str, bytes | None]) -> None:
    """All or none. None removes a file."""
    changes = [Replacement(bundle.path(n), bundle.read(n), new) for n, new in writes.items()]
    replace_files([change for change in changes if change.old != change.new])


def with_entries_of(target: Document, source: Document, entries: list[Entry]) -> bytes:
    """The bytes of `target` with these entries of `source`, each under the context that it had."""
    if not target.entries and len(entries) == len(source.entries):
        return source.file.data or b""
    known = {entry.words for entry in target.entries}
    merged = Document(target.name, target.file, target.kind)
    merged.append_with_context([_standalone(e) for e in entries if e.words not in known])
    return merged.encode()[0]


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


def kept_private_notice(name: str, count: int) -> str:
    entries = counted(count, "entry", "entries")
    return (
        f"The team's {name} replaced your private one. Your {entries} from it still apply, from "
        f"{layout.BUNDLE}/private/, which git ignores. `share ID` publishes one."
    )


def _labelled(entry: Entry, loss: Loss) -> Entry:
    source = entry.meta.get("source", "") if loss.file in layout.ENTRY_FILES else loss.file
    became = loss.rewordings[entry].id if entry in loss.rewordings else ""
    return entry.revised(source=source, by=BY_GIT if loss.is_by_git else "", became=became)


def _standalone(entry: Entry) -> Entry:
    """Front matter does not move with the entry, so its scope becomes a field."""
    copy = entry.revised(path=entry.value("path"))
    copy.stored_id = entry.stored_id
    return copy


def _lines_for_entries_put_back(store: Store) -> list[str]:
    if not store.retirements.ids:
        return []
    entries = (entry for name in layout.SHARED_MEMORY for entry in store.put_back_by_hand(name))
    return [line for entry in entries for line in store.retirements.lines_to_restore(entry)]
