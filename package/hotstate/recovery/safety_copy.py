"""Keep the safety copy equal to the bundle. The caller holds the bundle's lock."""

import os

from hotstate.bundle.copy_location import SYNCED, CopyLocation
from hotstate.bundle.snapshot import Snapshot
from hotstate.fs.atomic import TEMPORARY_SUFFIX, write_copy
from hotstate.fs.files import Folder, is_link
from hotstate.fs.text_file import TextFile
from hotstate.json_types import TYPE_CHECKING
from hotstate.layout import COPY_ID, ENTRY_FILES, JOURNAL, MAX_FILE_BYTES
from hotstate.markdown.document import Document
from hotstate.memory.baseline import POSITION
from hotstate.memory.journal import MAX_JOURNAL_BYTES
from hotstate.memory.privacy import close_like

if TYPE_CHECKING:
    from hotstate.memory.purge import Eraser

_MOST_REFERENCE_BYTES = 100 << 20
_OWN_FILES = (COPY_ID, SYNCED, POSITION)


def refresh_safety_copy(snapshot: Snapshot) -> None:
    """Raises OSError where git's folder can't be written, as in a sandbox."""
    copy, bundle = snapshot.copy.folder, snapshot.context.bundle
    if copy is None or snapshot.was_wiped:
        return
    copy_id, bundle_id = copy.read(COPY_ID), bundle.read(COPY_ID)
    if copy_id is None:
        os.makedirs(copy.root, exist_ok=True)
    close_like(copy.root, [bundle.root])
    if bundle_id is None:
        bundle_id = os.urandom(8).hex().encode() + b"\n"
        write_copy(bundle, COPY_ID, bundle_id)
    after_purge = copy_id != bundle_id
    names = [name for name in _names_to_copy(bundle) if name not in snapshot.branch_files]
    for name in names:
        if after_purge or _signature(bundle, name) != _signature(copy, name):
            _copy_file(bundle, copy, name)
    for name in set(copy.walk()) - {*names, *_OWN_FILES}:
        if after_purge or not name.startswith("references/"):  # nothing else has a large one
            write_copy(copy, name, None)
    _limit_deleted_references(copy, names)
    own = {COPY_ID: bundle_id, SYNCED: snapshot.sync_mark()}
    for name, data in own.items():
        if copy.read(name) != data:
            write_copy(copy, name, data)


def note_purge(bundle: Folder) -> None:
    """Make the next refresh rewrite every file of the copy, and drop those that only it has."""
    if old := bundle.read(COPY_ID):
        write_copy(bundle, COPY_ID, b"%s %s\n" % (old.split()[0], os.urandom(4).hex().encode()))


def copies_without_a_bundle(location: CopyLocation) -> list[Folder]:
    """Nothing else would ever rewrite these."""
    wiped = [location.folder] if location.folder and location.bundle_was_wiped() else []
    return wiped + location.of_worktrees() + location.of_earlier_places()


def erase_in_copy(copy: Folder, eraser: "Eraser") -> None:
    for name in set(copy.walk()) - set(_OWN_FILES):
        data = copy.read_if_possible(name) or b""
        if name == JOURNAL:
            erased = eraser.from_journal(data)
        elif name in ENTRY_FILES or name.startswith("archive/"):
            kind = ENTRY_FILES.get(name, "state")
            erased = eraser.from_entry_file(Document(name, TextFile(data), kind))
        else:
            erased = eraser.from_text(data, is_note=False)
        if erased != data:
            write_copy(copy, name, erased)


def is_fresh(snapshot: Snapshot) -> bool:
    """A commit alone changes the mark, but not what the copy holds."""
    copy = snapshot.copy
    is_same_bundle = copy.read(COPY_ID) == snapshot.context.bundle.read_if_possible(COPY_ID)
    return is_same_bundle and (copy.read(SYNCED) or b"").startswith(snapshot.content_mark())


def _names_to_copy(bundle: Folder) -> list[str]:
    """All that a user could miss. References count only up to a total size."""
    names, room = [], _MOST_REFERENCE_BYTES
    for top in bundle.listing(""):
        if top in ("runtime", COPY_ID):
            continue
        for name in list(bundle.walk(top)) or [top]:
            path = os.path.join(bundle.root, name)
            if name.endswith(TEMPORARY_SUFFIX) or is_link(path) or not os.path.isfile(path):
                continue
            is_memory = name in ENTRY_FILES or name == JOURNAL
            is_memory |= name.startswith(("state/", "archive/"))
            if not is_memory:
                room -= min(os.path.getsize(path), MAX_FILE_BYTES)
            if is_memory or room >= 0:
                names.append(name)
    return names


def _signature(folder: Folder, name: str) -> tuple[int, int] | None:
    try:
        info = os.lstat(os.path.join(folder.root, name))
    except OSError:
        return None
    return info.st_size, info.st_mtime_ns


def _copy_file(bundle: Folder, copy: Folder, name: str) -> None:
    signature = _signature(bundle, name)
    data = bundle.read_if_possible(name, MAX_JOURNAL_BYTES if name == JOURNAL else MAX_FILE_BYTES)
    if data is not None and signature:
        write_copy(copy, name, data)
        os.utime(copy.path(name), ns=(signature[1], signature[1]))


def _limit_deleted_references(copy: Folder, current: list[str]) -> None:
    room = _MOST_REFERENCE_BYTES
    deleted = set(copy.walk("references")) - set(current)
    for name in sorted(deleted, key=copy.modified, reverse=True):
        room -= os.path.getsize(copy.path(name))
        if room < 0:
            write_copy(copy, name, None)
