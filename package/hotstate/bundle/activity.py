"""What the hooks have counted in each chat. `hooks/chat_record.py` writes these files."""

from collections import Counter

from hotstate.bundle.context import Context
from hotstate.bundle.workstreams import chat_key
from hotstate.fs.files import Folder, UnreadableFile
from hotstate.text.strings import counted, short_hash

CHATS_FOLDER = "runtime/chats"
MAX_RECORD_BYTES = 1 << 20
ID_KEY_LENGTH = 10
_CALLS_THAT_MEAN_WORK = 3  # the call that saves counts too, and a check often follows it


def parse_record_file(data: bytes) -> dict[str, list[str]]:
    rows = (line.split() for line in data.decode(errors="replace").split("\n"))
    return {row[0]: row[1:] for row in rows if row}


def id_key(entry_id: str) -> str:
    """Names an entry in a record, whatever its id holds."""
    return short_hash(entry_id)[:ID_KEY_LENGTH]


class Reach:
    """How many of the recent chats each entry reached. A subagent counts as its parent's chat."""

    def __init__(self, bundle: Folder) -> None:
        by_chat: dict[str, set[str]] = {}
        for name in bundle.listing(CHATS_FOLDER):
            values = parse_record_file(bundle.read_if_possible(name, MAX_RECORD_BYTES) or b"")
            by_chat.setdefault(name.partition("-")[0], set()).update(values.get("reached", ()))
        self.chats = len(by_chat)
        self._counts = Counter(key for keys in by_chat.values() for key in keys)

    def of(self, entry_id: str) -> int:
        return self._counts[id_key(entry_id)]

    def describe(self, entry_id: str) -> str:
        return f"{self.of(entry_id)} of {counted(self.chats, 'recent chat')}"


def has_unsaved_work(context: Context, last_save: float) -> bool:
    """Whether another chat went on calling tools after the last save."""
    bundle = context.bundle
    for name in bundle.listing(CHATS_FOLDER):
        if name == f"{CHATS_FOLDER}/{chat_key(context.chat)}" or bundle.modified(name) < last_save:
            continue
        try:
            values = parse_record_file(bundle.read(name, MAX_RECORD_BYTES) or b"")
            calls, last_call = int(values["calls"][0]), float(values["last_call"][0])
        except (UnreadableFile, LookupError, ValueError):
            continue
        if calls >= _CALLS_THAT_MEAN_WORK and last_call > last_save:
            return True
    return False
