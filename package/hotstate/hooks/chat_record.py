"""What the optional hooks know of one chat: counts and entry ids, never text."""

import contextlib
import json
import os

from hotstate.bundle.context import Context
from hotstate.errors import UserError
from hotstate.fs.files import SAFE_OPEN
from hotstate.json_types import JsonObject
from hotstate.text.strings import short_hash

FOLDER = "runtime/chats"
KEPT = 64
RECALLED, CALLS = "recalled", "calls"


class ChatRecord:
    """One file for each chat and purpose, so that hooks that run together can't undo each other."""

    def __init__(self, context: Context, purpose: str) -> None:
        self._bundle = context.bundle
        self._name = f"{FOLDER}/{short_hash(context.chat)}.{purpose}"

    def read(self) -> JsonObject:
        try:
            values = json.loads(self._bundle.read(self._name, 1 << 20) or b"{}")
        except (UserError, ValueError, RecursionError):
            return {}
        return values if isinstance(values, dict) else {}

    def write(self, values: JsonObject) -> None:
        path = self._bundle.path(self._name)
        if not os.path.exists(path):
            for folder in ("runtime", FOLDER):
                with contextlib.suppress(FileExistsError):
                    os.mkdir(self._bundle.path(folder))
            self._prune()
        temporary = f"{path}.{os.getpid()}"  # hooks take no lock: they must never wait
        flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | SAFE_OPEN
        with open(os.open(temporary, flags, 0o666), "wb") as file:
            file.write(json.dumps(values).encode())
        os.replace(temporary, path)

    def erase(self) -> None:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(self._bundle.path(self._name))

    def _prune(self) -> None:
        names = sorted(self._bundle.listing(FOLDER), key=self._bundle.modified)
        for name in names[: 1 - KEPT]:
            with contextlib.suppress(OSError):
                os.unlink(os.path.join(self._bundle.root, name))
