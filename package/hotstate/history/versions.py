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

    def __init__(self, name: str, text: str, lines: list[int], was_deleted: bool) -> None:
        self.name, self.text, self.lines, self.was_deleted = name, text, lines, was_deleted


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
                LostFile(name, (self.data(name) or b"").decode(), lines, "deleted" in files[name])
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
        stored: JsonObject = {"size": size, "end": end_of(bundle, size).hex()}
        stored["files"] = {name: (self.data(name) or b"").decode() for name in self._files}
        stored["lost"] = {own: list(map(vars, files)) for own, files in self.accidents.items()}
        write_copy(bundle, CHECKPOINT, json.dumps(stored, ensure_ascii=False).encode())
        self.checkpoint_size = size

    def read_checkpoint(self, bundle: Folder) -> None:
        """Raises ValueError unless it is whole, and of this journal."""
        stored = json.loads(bundle.read_if_possible(CHECKPOINT, journal.MAX_JOURNAL_BYTES))
        if stored["end"] != end_of(bundle, stored["size"]).hex():
            raise ValueError("the checkpoint is not of this journal")
        self.checkpoint_size = stored["size"]
        self._files = {name: text.encode() for name, text in stored["files"].items()}
        self.accidents = {r: [LostFile(**f) for f in files] for r, files in stored["lost"].items()}


def last_versions(bundle: Folder) -> Versions:
    versions = Versions()
    try:
        versions.read_checkpoint(bundle)
    except (AttributeError, KeyError, TypeError, ValueError):
        versions = Versions()
    records = journal.parse_records(journal.read_bytes(bundle, versions.checkpoint_size))
    if versions.checkpoint_size and any("reopens" in record for record in records):
        versions, records = Versions(), journal.parse_records(journal.read_bytes(bundle))
    versions.replay(records)
    return versions
