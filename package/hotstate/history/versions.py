"""The journal's last version of each file. A checkpoint in `runtime/` spares replaying it all."""

import json

from hotstate.bundle.mirror import end_of
from hotstate.fs.atomic import write_copy
from hotstate.fs.files import Folder
from hotstate.json_types import JsonObject
from hotstate.layout import CHECKPOINT, JOURNAL, is_team_file
from hotstate.memory import journal

_MOST_REPLAYED_BYTES = 1 << 14


class LostFile:
    """A file as it was before an accident, and the first line of each entry that it lost."""

    def __init__(self, name: str, data: bytes, lines: list[int], was_deleted: bool) -> None:
        self.name, self.data, self.lines, self.was_deleted = name, data, lines, was_deleted


class Versions:
    """Versions have line feeds only, and no BOM."""

    def __init__(self) -> None:
        self._files: dict[str, bytes | list[str]] = {}  # a file is split when a record changes it
        self.accidents: dict[str, list[LostFile]] = {}  # by record: those that are not settled
        self.checkpoint_size = 0  # how much of the journal the checkpoint covers

    def names(self) -> list[str]:
        return list(self._files)

    def data(self, name: str) -> bytes | None:
        found = self._files.get(name)
        return "\n".join([*found, ""]).encode() if isinstance(found, list) else found

    def starts_with(self, name: str, start: bytes) -> bool:
        found = self._files[name]
        first = found if isinstance(found, bytes) else "".join(found[:1]).encode()
        return first.startswith(start)

    def lines(self, name: str) -> list[str]:
        found = self._files.get(name, [])
        return found if isinstance(found, list) else found.decode().split("\n")[:-1]

    def replay(self, records: list[JsonObject]) -> None:
        undone = {record.get("undoes") for record in records}
        for record in records:
            if "format" not in record:  # an older record does not say what it started from
                continue
            try:
                self._apply(record, is_undone=record["id"] in undone)
            except (AttributeError, KeyError, TypeError, ValueError):
                continue  # it is damaged. The next comparison with the files makes up for it.

    def _apply(self, record: JsonObject, is_undone: bool) -> None:
        files = record.get("files", {})
        if lost := record.get("lost"):
            self.accidents[record["id"]] = [
                LostFile(name, self.data(name) or b"", lines, "deleted" in files[name])
                for name, lines in lost.items()
            ]
        for name, change in files.items():
            if is_team_file(name):  # git keeps their history
                continue
            lines = self._files[name] = self.lines(name)
            for start, old, new in change["splices"]:  # `old` is the lines, or their number
                lines[start : start + (old if isinstance(old, int) else len(old))] = map(str, new)
            if "deleted" in change:
                del self._files[name]
        for accident in record.get("settles", ()) if not is_undone else ():
            self.accidents.pop(accident, None)

    def write_checkpoint(self, bundle: Folder) -> None:
        """The caller holds the lock, and these are the versions at the journal's end."""
        size = bundle.size(JOURNAL)
        if self.checkpoint_size and size - self.checkpoint_size <= _MOST_REPLAYED_BYTES:
            return
        contents = {name: self.data(name) or b"" for name in self._files}
        lost = [(record, file) for record, files in self.accidents.items() for file in files]
        header = {
            "journal": [size, end_of(bundle, size).hex()],
            "files": {name: len(data) for name, data in contents.items()},
            "lost": [(r, f.name, len(f.data), f.lines, f.was_deleted) for r, f in lost],
        }
        parts = [json.dumps(header).encode(), b"\n", *contents.values(), *(f.data for _, f in lost)]
        write_copy(bundle, CHECKPOINT, b"".join(parts))
        self.checkpoint_size = size

    def read_checkpoint(self, bundle: Folder) -> None:
        """Raises ValueError unless it is whole, and of this journal."""
        stored = bundle.read_if_possible(CHECKPOINT, journal.MAX_JOURNAL_BYTES)
        at = stored.index(b"\n") + 1
        header = json.loads(stored[:at])
        self.checkpoint_size, end = header["journal"]
        for name, length in header["files"].items():
            self._files[name], at = stored[at : at + length], at + length
        for record, name, length, lines, was_deleted in header["lost"]:
            file, at = LostFile(name, stored[at : at + length], lines, was_deleted), at + length
            self.accidents.setdefault(record, []).append(file)
        if at != len(stored) or end != end_of(bundle, self.checkpoint_size).hex():
            raise ValueError("the checkpoint is not of this journal")


def last_versions(bundle: Folder) -> Versions:
    versions = Versions()
    try:
        versions.read_checkpoint(bundle)
    except (KeyError, TypeError, ValueError):
        versions = Versions()
    records = journal.parse_records(journal.read_bytes(bundle, versions.checkpoint_size))
    if versions.checkpoint_size and any("reopens" in record for record in records):
        versions, records = Versions(), journal.parse_records(journal.read_bytes(bundle))
    versions.replay(records)
    return versions
