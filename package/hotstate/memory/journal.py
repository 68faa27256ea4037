"""`journal.jsonl`: one line for each change, written before the change itself."""

import contextlib
import json
import os
import stat
import time
from collections.abc import Callable, Iterator

from hotstate.fs.files import SAFE_OPEN, Folder, UnreadableFile, keep_owner
from hotstate.json_types import JsonObject
from hotstate.layout import JOURNAL
from hotstate.text.secrets import mask

MAX_JOURNAL_BYTES = 1 << 30


def masked_events(record: JsonObject) -> list[JsonObject]:
    events = map_texts(mask, record["events"])
    assert isinstance(events, list)
    return events


class Journal:
    def __init__(self, bundle: Folder) -> None:
        self.records: list[JsonObject] = []
        self.damaged = 0
        for line in filter(bytes.strip, read_bytes(bundle).split(b"\n")):
            if record := parse_record(line):
                self.records.append(record)
            else:
                self.damaged += 1
        self.undone = {record.get("undoes") for record in self.records}

    def in_effect(self) -> list[JsonObject]:
        """The changes that were not undone, oldest first."""
        return [r for r in self.records if r["id"] not in self.undone and "undoes" not in r]


def read_bytes(bundle: Folder) -> bytes:
    return bundle.read(JOURNAL, MAX_JOURNAL_BYTES) or b""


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
    if isinstance(value, list):
        return [map_texts(change, inner) for inner in value]
    return change(value) if isinstance(value, str) else value


def new_record(action: str) -> JsonObject:
    return {"id": os.urandom(4).hex(), "at": time.strftime("%Y-%m-%dT%H:%M:%S%z"), "action": action}


def format_record(record: JsonObject) -> bytes:
    return json.dumps(record, ensure_ascii=False).encode(errors="replace") + b"\n"


@contextlib.contextmanager
def recorded(bundle: Folder, record: JsonObject) -> Iterator[None]:
    """Append `record`, and remove it again if the `with` block fails. After a crash it stays."""
    flags = os.O_RDWR | os.O_CREAT | os.O_APPEND | SAFE_OPEN
    with open(os.open(bundle.path(JOURNAL), flags, 0o666), "r+b", buffering=0) as file:
        info = os.fstat(file.fileno())
        if not stat.S_ISREG(info.st_mode):
            raise UnreadableFile(JOURNAL, "is not a regular file")
        keep_owner(bundle.path(JOURNAL))
        file.seek(max(0, info.st_size - 1))
        pending = (b"" if file.read(1) in (b"", b"\n") else b"\n") + format_record(record)
        try:
            while pending:
                pending = pending[file.write(pending) :]
            os.fsync(file.fileno())
            yield
        except BaseException:
            with contextlib.suppress(OSError):
                file.truncate(info.st_size)
            raise
