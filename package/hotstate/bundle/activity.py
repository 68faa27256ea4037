"""What the hooks have counted in each chat. `hooks/chat_record.py` writes these files."""

import re
from collections import Counter

from hotstate.bundle.context import Context
from hotstate.fs.files import Folder
from hotstate.text.strings import counted, short_hash

CHATS_FOLDER = "runtime/chats"
MAX_RECORD_BYTES = 1 << 20
ID_KEY_LENGTH = 10
CALLER = "caller="  # in a chat's record, before the id of a subagent that is running our command
_CALLS_THAT_MEAN_WORK = 3  # the call that saves counts too, and a check often follows it


def parse_record_file(data: bytes) -> dict[str, list[str]]:
    rows = (line.split() for line in data.decode(errors="replace").split("\n"))
    return {row[0]: row[1:] for row in rows if row}


def read_chat_record(context: Context) -> dict[str, list[str]]:
    """That of the chat itself, even for a subagent."""
    return _read(context.bundle, f"{CHATS_FOLDER}/{context.chat_key}")


def _read(bundle: Folder, name: str) -> dict[str, list[str]]:
    return parse_record_file(bundle.read_if_possible(name, MAX_RECORD_BYTES))


def call_words(line: str) -> list[str]:
    """Short hashes, which tell two calls apart and keep none of their text."""
    return sorted({short_hash(word)[:3] for word in re.findall(r"\w+", line[:4000])})


def subagent_calling(context: Context, arguments: list[str]) -> str:
    """Of the calls that are under way, the latest with the most of these words is this one."""
    rows = read_chat_record(context).items()
    calls = {name.removeprefix(CALLER): set(row) for name, row in rows if name.startswith(CALLER)}
    words = set(call_words(" ".join(arguments))) if calls else set()
    return max(reversed(calls), key=lambda agent: len(calls[agent] & words), default="")


def id_key(entry_id: str) -> str:
    """Names an entry in a record, whatever its id holds."""
    return short_hash(entry_id)[:ID_KEY_LENGTH]


class Reach:
    """How many of the recent chats each entry reached. A subagent counts as its parent's chat."""

    def __init__(self, bundle: Folder) -> None:
        by_chat: dict[str, set[str]] = {}
        for name in bundle.listing(CHATS_FOLDER):
            reached = _read(bundle, name).get("reached", ())
            by_chat.setdefault(name.partition("-")[0], set()).update(reached)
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
        if name == f"{CHATS_FOLDER}/{context.chat_key}" or bundle.modified(name) < last_save:
            continue
        try:
            values = _read(bundle, name)
            calls, last_call = int(values["calls"][0]), float(values["last_call"][0])
        except (LookupError, ValueError):
            continue
        if calls >= _CALLS_THAT_MEAN_WORK and last_call > last_save:
            return True
    return False
