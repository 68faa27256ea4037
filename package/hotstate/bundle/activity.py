"""What the tool hook has counted in each chat. `hooks/chat_record.py` writes these files."""

from hotstate.bundle.context import Context
from hotstate.bundle.workstreams import chat_key
from hotstate.fs.files import UnreadableFile

CHATS_FOLDER = "runtime/chats"
MAX_RECORD_BYTES = 1 << 20
_CALLS_THAT_MEAN_WORK = 3  # the call that saves counts too, and a check often follows it


def parse_record_file(data: bytes) -> dict[str, list[str]]:
    rows = (line.split() for line in data.decode(errors="replace").split("\n"))
    return {row[0]: row[1:] for row in rows if row}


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
