"""`journal.jsonl`: one line for each change, written before the change itself.

A record's `events` say what happened to entries and tasks. Its `files` have the changed lines, from
which `history/versions.py` knows the last version of each file.
"""

import contextlib
import json
import os
import time
from collections.abc import Callable, Iterator

from hotstate.bundle.manifest import FORMAT
from hotstate.entry import Entry
from hotstate.fs.files import Folder, keep_owner, open_safely
from hotstate.json_types import JsonObject
from hotstate.layout import ARCHIVE, ENTRY_FILES, JOURNAL
from hotstate.text.secrets import mask

MAX_JOURNAL_BYTES = 1 << 30
HAND_EDIT = "hand edit"  # the action of a record that no command made
REMOVED = "removed"  # an event that has all of an entry, so that it can be restored
PURGED = "[purged]"


def event_of(what: str, entry: Entry) -> JsonObject:
    event: JsonObject = {"what": what, "id": entry.id, "kind": entry.kind, "text": entry.text}
    return event | {"context": list(map(entry.masked, entry.context))} if entry.context else event


def removal_of(entry: Entry, file: str) -> JsonObject:
    fields = {"added": entry.added, **entry.meta, "path": entry.value("path")}
    if file not in (*ENTRY_FILES, ARCHIVE, ""):
        fields["source"] = file
    details = {"fields": {k: v for k, v in fields.items() if v}, "number": entry.number}
    return event_of(REMOVED, entry) | details


def masked_events(record: JsonObject) -> list[JsonObject]:
    return [{key: map_texts(mask, value) for key, value in e.items()} for e in record["events"]]


class Journal:
    """The records from byte `start` on."""

    def __init__(self, bundle: Folder, start: int = 0) -> None:
        data = read_bytes(bundle, start)
        self.records = parse_records(data)
        self.damaged = count_lines(data) - len(self.records)
        self.undone = {record.get("undoes") for record in self.records}

    def in_effect(self) -> list[JsonObject]:
        """The changes by commands that were not undone, oldest first."""
        made = (r for r in self.records if r["action"] != HAND_EDIT and "undoes" not in r)
        return [record for record in made if record["id"] not in self.undone]


def read_bytes(bundle: Folder, start: int = 0) -> bytes:
    return bundle.read_part(JOURNAL, start, max(0, bundle.size(JOURNAL) - start))


def count_lines(data: bytes) -> int:
    return sum(1 for line in data.split(b"\n") if line.strip())


def parse_records(data: bytes) -> list[JsonObject]:
    return list(filter(None, map(parse_record, filter(None, data.split(b"\n")))))


def parse_record(line: bytes) -> JsonObject | None:
    try:
        record = json.loads(line)
        texts = [record["id"], record["at"], record["action"], record.get("undoes", "")]
        texts += [event["what"] for event in record["events"]]
    except (ValueError, RecursionError, TypeError, KeyError):
        return None
    return dict(record) if all(isinstance(text, str) for text in texts) else None


def map_texts(change: Callable[[str], object], value: object) -> object:
    """A copy of part of a record, with `change` applied to every string in it."""
    if isinstance(value, dict):
        return {key: map_texts(change, inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [map_texts(change, inner) for inner in value]
    return change(value) if isinstance(value, str) else value


def new_record(action: str) -> JsonObject:
    at = time.strftime("%Y-%m-%dT%H:%M:%S%z")
    return {"id": os.urandom(8).hex(), "at": at, "action": action, "format": FORMAT}


def format_record(record: JsonObject) -> bytes:
    """The id goes last, so that the end of a journal identifies it."""
    ordered = {key: value for key, value in record.items() if key != "id"} | {"id": record["id"]}
    return json.dumps(ordered, ensure_ascii=False).encode(errors="replace") + b"\n"


def append(bundle: Folder, record: JsonObject) -> None:
    with recorded(bundle, record):
        pass


@contextlib.contextmanager
def recorded(bundle: Folder, record: JsonObject) -> Iterator[None]:
    """Append `record`, and remove it again if the `with` block fails. After a crash it stays."""
    with open(bundle.path(JOURNAL), "a+b", buffering=0, opener=open_safely) as file:
        size = file.seek(0, os.SEEK_END)
        keep_owner(bundle.path(JOURNAL))
        file.seek(max(0, size - 1))
        pending = (b"" if file.read(1) in (b"", b"\n") else b"\n") + format_record(record)
        try:
            while pending:
                pending = pending[file.write(pending) :]
            os.fsync(file.fileno())
            yield
        except BaseException:
            with contextlib.suppress(OSError):
                file.truncate(size)
            raise
