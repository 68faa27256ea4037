"""One writer at a time. The system frees the lock when its holder dies."""

import contextlib
import os
import sys
import time
from collections.abc import Iterator

from hotstate.errors import UserError
from hotstate.fs.files import SAFE_OPEN, Folder

LOCK = "runtime/lock"
WAIT_SECONDS = 60

if sys.platform == "win32":
    import msvcrt

    def _acquire(descriptor: int) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)

else:
    import fcntl

    def _acquire(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)


@contextlib.contextmanager
def locked(bundle: Folder) -> Iterator[None]:
    deadline = time.monotonic() + WAIT_SECONDS
    while time.monotonic() < deadline:
        path = bundle.path(LOCK)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT | SAFE_OPEN, 0o666)
        try:
            if _holds(descriptor, path):
                yield
                return
        finally:
            os.close(descriptor)
        time.sleep(0.005 + os.urandom(1)[0] / 10_000)
    raise UserError(
        f"Another hotstate command has held {LOCK} for {WAIT_SECONDS} seconds. "
        "Nothing was saved; end that command and try again."
    )


def _holds(descriptor: int, path: str) -> bool:
    try:
        _acquire(descriptor)
        return os.path.samestat(os.fstat(descriptor), os.stat(path))  # runtime/ may be deleted
    except (BlockingIOError, PermissionError, FileNotFoundError):
        return False
