"""What the hooks know about one chat: counts, times and hashes, never any text.

Each chat, and each subagent, has one small file. Hooks of parallel tool calls run at the same time,
so the file is locked while it is in use. Losing it costs at most a repeated entry.
"""

import contextlib
import os

from hotstate.bundle import activity
from hotstate.bundle.activity import CHATS_FOLDER
from hotstate.bundle.context import Context, find_root
from hotstate.fs.files import keep_owner
from hotstate.fs.lock import open_locked
from hotstate.memory.privacy import guard_private_files
from hotstate.text.strings import short_hash

KEPT = 64
_WAIT_SECONDS = 5


class ChatRecord:
    """Lists of words, by name. Use it in a `with` block, which saves it at the end."""

    def __init__(
        self, context: Context, subagent: str = "", transcript: str = "", rewind: str = ""
    ) -> None:
        """After the user goes back to an earlier prompt, one of the last two is new."""
        self._context, self._transcript, self._rewind = context, transcript, rewind
        self._name = f"{CHATS_FOLDER}/{short_hash(context.chat)}"
        self._name += f"-{short_hash(subagent)}" if subagent else ""
        self.values: dict[str, list[str]] = {}

    def __enter__(self) -> "ChatRecord":
        path = self._context.bundle.path(self._name)
        if not os.path.exists(path):
            make_runtime_folder(self._context, CHATS_FOLDER, KEPT)
        descriptor = open_locked(path, _WAIT_SECONDS)
        if descriptor is None:
            raise TimeoutError(f"{self._name} stayed locked")
        self._file = open(descriptor, "r+b", buffering=0)
        self._before = self._file.read(activity.MAX_RECORD_BYTES)
        self.values = activity.parse_record_file(self._before)
        had_transcript = bool(self.words("transcript"))
        is_new_file = self.is_new("transcript", self._transcript) and had_transcript
        if self.is_new("rewind", self._rewind) or is_new_file:  # the model lost what followed
            self.forget_deliveries()
            self.values.pop("held", None)
        return self

    def is_new(self, name: str, value: str) -> bool:
        """Whether it differs from the last value with this name, whose place it then takes."""
        if not value or self.words(name) == [short_hash(value)]:
            return False
        self.values[name] = [short_hash(value)]
        return True

    def __exit__(self, error_type: object, *_: object) -> None:
        with self._file:
            lines = (" ".join([name, *words]) + "\n" for name, words in self.values.items())
            data = "".join(lines).encode(errors="replace")
            if error_type is None and data != self._before:
                self._file.seek(0)
                self._file.write(data)
                self._file.truncate()

    def words(self, name: str) -> list[str]:
        """The list with this name. Changes to it are saved."""
        return self.values.setdefault(name, [])

    def forget_deliveries(self) -> None:
        for name in ("delivered", "note", "pending", "guessed"):
            self.values.pop(name, None)

    def add_reached(self, delivery_keys: list[str]) -> None:
        """Unlike the list of what was delivered, this one outlasts a compaction."""
        keys = self.words("reached") + [key[: activity.ID_KEY_LENGTH] for key in delivery_keys]
        self.values["reached"] = list(dict.fromkeys(keys))

    def number(self, name: str) -> int:
        word = "".join(self.words(name))
        return int(word) if word.isdecimal() else 0

    def set_number(self, name: str, number: int) -> None:
        self.values[name] = [str(number)]


def make_runtime_folder(context: Context, folder: str, kept: int) -> None:
    """Make room for one more file in a folder of `runtime/`, by deleting the oldest ones."""
    if not find_root(context.cwd):  # a team's folder is enough, and the bundle is then created
        raise FileNotFoundError(f"{context.bundle.root} is missing")
    bundle = context.bundle
    guard_private_files(bundle)
    os.makedirs(bundle.path(folder), exist_ok=True)
    for name in ("runtime", folder):
        keep_owner(bundle.path(name))
    oldest_first = sorted(bundle.listing(folder), key=bundle.modified)
    for name in oldest_first[: 1 - kept]:
        with contextlib.suppress(OSError):  # another hook was first, or has it open
            os.unlink(os.path.join(bundle.root, name))
