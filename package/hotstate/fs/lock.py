"""One writer at a time. The system frees the lock when its holder dies."""

import contextlib
import os
import sys
import time
from collections.abc import Iterator

from hotstate.errors import UserError
from hotstate.fs.files import SAFE_OPEN, Folder, keep_owner

LOCK = "runtime/lock"
WAIT_SECONDS = 60

if sys.platform == "win32":
    import msvcrt
else:
    import fcntl


def open_locked(path: str, wait_seconds: float) -> int | None:
    """Open or create a file, and lock it until it is closed. Returns None on a timeout."""
    deadline = time.monotonic() + wait_seconds
    while time.monotonic() < deadline:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        keep_owner(os.path.dirname(path))
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT | SAFE_OPEN, 0o666)
        if _try_lock(descriptor, path):
            keep_owner(path)
            return descriptor
        os.close(descriptor)
        time.sleep(0.005 + os.urandom(1)[0] / 10_000)
    return None


class LockTimeout(UserError):
    pass


@contextlib.contextmanager
def write_lock(bundle: Folder, wait_seconds: float | None = None) -> Iterator[None]:
    descriptor = open_locked(bundle.path(LOCK), wait_seconds or WAIT_SECONDS)
    if descriptor is None:
        raise LockTimeout(
            f"Another hotstate command has held {LOCK} for {WAIT_SECONDS} seconds. "
            "Nothing was saved; end that command and try again."
        )
    with open(descriptor, "rb"):  # closing it frees the lock
        yield


def _try_lock(descriptor: int, path: str) -> bool:
    try:
        if sys.platform == "win32":
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return os.path.samestat(os.fstat(descriptor), os.stat(path))  # runtime/ may be deleted
    except (BlockingIOError, PermissionError, FileNotFoundError):
        return False
