"""Keep the mirror equal to the journal, and join the two when the mirror has more."""

import os

from hotstate.bundle.manifest import FORMAT
from hotstate.bundle.mirror import find_mirror, is_start_of
from hotstate.bundle.snapshot import Snapshot
from hotstate.fs.atomic import write_copy
from hotstate.fs.files import Folder, modified_ns
from hotstate.history.hand_edits import PLAIN_COPY
from hotstate.history.versions import Versions
from hotstate.json_types import JsonObject
from hotstate.layout import JOURNAL
from hotstate.memory import journal
from hotstate.memory.privacy import close_like

COPIES = "files"  # in the mirror: the files whose text the journal does not hold
_MOST_COPIED_BYTES = 100 << 20  # of present files, and again of deleted ones
_PURGE = b'"action": "purge"'


def joined(own: bytes, mirrored: bytes) -> bytes | None:
    """Every record of both, once. None if the mirror has no record that the journal lacks."""
    ours, theirs = _by_id(own), _by_id(mirrored)
    only_theirs = [line for key, line in theirs.items() if key not in ours]
    if not only_theirs:
        return None
    # A purge rewrites earlier records, so the side that has made one is right about those.
    source = theirs if any(_PURGE in line for line in only_theirs) else theirs | ours
    only_ours = journal.parse_records(b"".join(ours[key] for key in ours if key not in theirs))
    kept = map(journal.format_record, map(_without_files, only_ours))
    return b"".join([*(source[key] for key in theirs), *kept])


def _by_id(data: bytes) -> dict[str, bytes]:
    lines = {line + b"\n": journal.parse_record(line) for line in data.split(b"\n")}
    return {record["id"]: line for line, record in lines.items() if record}


def _without_files(record: JsonObject) -> JsonObject:
    """Its changes were to other versions. Comparing with the files brings them in again."""
    return {k: v for k, v in record.items() if k not in ("files", "lost")} | {"final": True}


def refresh(snapshot: Snapshot, versions: Versions) -> None:
    """Raises OSError where git's folder can't be written, as in a sandbox."""
    bundle, mirror = snapshot.context.bundle, find_mirror(snapshot.context)
    if mirror is None or not bundle.size(JOURNAL):
        return
    os.makedirs(mirror.root, exist_ok=True)
    close_like(mirror.root, [bundle.root])
    start = mirror.size(JOURNAL) if is_start_of(mirror, bundle) else 0
    new = journal.read_bytes(bundle, start)
    if start and _PURGE in new:
        start, new = 0, journal.read_bytes(bundle)
    if _PURGE in new and not start:
        _remove_other_mirrors(mirror, new)
    is_purged = not start and new.count(_PURGE) > journal.read_bytes(mirror).count(_PURGE)
    _refresh_copies(bundle, mirror, versions, drop_deleted=is_purged)
    if start and new:
        with open(mirror.path(JOURNAL), "ab") as file:
            file.write(new)
    elif new:
        write_copy(mirror, JOURNAL, new)
    if snapshot.manifest.format == FORMAT:  # the conversion has taken in whatever else is here
        _remove(mirror, [name for name in mirror.listing("") if name not in (JOURNAL, COPIES)])


def _refresh_copies(bundle: Folder, mirror: Folder, versions: Versions, drop_deleted: bool) -> None:
    present = [name for name in versions.names() if versions.starts_with(name, PLAIN_COPY)]
    room = _MOST_COPIED_BYTES
    for name in sorted(present, key=bundle.size):
        copy, room = f"{COPIES}/{name}", room - bundle.size(name)
        changed = modified_ns(bundle.path(name))
        copied = modified_ns(mirror.path(copy))
        is_fresh = (bundle.size(name), changed) == (mirror.size(copy), copied)
        if not is_fresh and room >= 0 and (data := bundle.read_if_possible(name)):
            write_copy(mirror, copy, data)
            os.utime(mirror.path(copy), ns=(changed, changed))
        elif not is_fresh and drop_deleted:
            write_copy(mirror, copy, None)
    deleted = set(mirror.walk(COPIES)) - {f"{COPIES}/{name}" for name in present}
    room = 0 if drop_deleted else _MOST_COPIED_BYTES
    for copy in sorted(deleted, key=mirror.modified, reverse=True):
        room -= mirror.size(copy)
        if room < 0:
            write_copy(mirror, copy, None)


def _remove_other_mirrors(mirror: Folder, records: bytes) -> None:
    """A package that was renamed has left one behind, which starts with the same record."""
    mirrors = Folder(os.path.dirname(mirror.root))
    first = journal.parse_records(records.partition(b"\n")[0])
    for name in mirrors.listing("") if first else ():
        other = Folder(mirrors.path(name))
        if other.root != mirror.root and first[0]["id"].encode() in journal.read_bytes(other):
            _remove(mirrors, [name])


def _remove(folder: Folder, names: list[str]) -> None:
    for path in filter(os.path.isdir, map(folder.path, names)):
        import shutil  # slow to import, and seldom needed

        shutil.rmtree(path)
