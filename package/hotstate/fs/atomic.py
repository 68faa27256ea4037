"""Replace several files, all or none. Every write to the memory goes through here."""

import contextlib
import os
from collections.abc import Mapping, Sequence

from hotstate.errors import NothingChanged, UserError
from hotstate.fs.files import SAFE_OPEN, Folder, keep_owner, read_file, retry_if_locked

TEMPORARY_SUFFIX = ".hotstate-tmp"
_ANY_SIZE = 1 << 62


class ConcurrentEdit(UserError):
    """An editor, which does not use our lock, saved a file after we read it."""


class Replacement:
    """`path` goes from `old` to `new`, where None means that there is no file."""

    def __init__(self, path: str, old: bytes | None, new: bytes | None) -> None:
        self.path, self.old, self.new = path, old, new


def replace_files(replacements: Sequence[Replacement], durable: bool = True) -> None:
    """Prepare every file beside its target, then rename each in order; on failure, roll back."""
    made_folders: list[str] = []
    done: list[Replacement] = []
    try:
        for item in replacements:
            if item.new is not None:
                _make_folders(os.path.dirname(item.path), made_folders)
                _prepare(item.path, item.new, durable)
        for item in replacements:
            if read_file(item.path, item.path, _ANY_SIZE) != item.old:
                raise ConcurrentEdit(f"{item.path} keeps changing. Nothing was saved; try again.")
            _swap(item.path, item.new)
            done.append(item)
    except BaseException:
        _roll_back(replacements, done, made_folders)
        raise
    if durable:
        for folder in {os.path.dirname(item.path) for item in replacements}:
            _flush_folder(folder)


def write_files(folder: Folder, writes: Mapping[str, bytes | None]) -> None:
    """All or none. None removes a file."""
    changes = [Replacement(folder.path(n), folder.read(n), new) for n, new in writes.items()]
    replace_files([change for change in changes if change.old != change.new])


def write_copy(folder: Folder, name: str, data: bytes | None) -> None:
    """Replace or remove one file that only we write, and that holds nothing of its own."""
    path = folder.path(name)
    if data is not None:
        _make_folders(os.path.dirname(path), [])
        _prepare(path, data, durable=False)
    if data is not None or os.path.lexists(path):
        _swap(path, data)


def _make_folders(folder: str, made: list[str]) -> None:
    if not os.path.isdir(folder):
        _make_folders(os.path.dirname(folder), made)
        os.mkdir(folder)
        keep_owner(folder)
        made.append(folder)


def _prepare(path: str, data: bytes, durable: bool) -> None:
    mode = None
    with contextlib.suppress(FileNotFoundError):
        mode = os.stat(path).st_mode & 0o777
    if mode is not None and not mode & 0o200:
        raise NothingChanged(f"{path} is read-only.", "Make it writable and try again.")
    temporary = path + TEMPORARY_SUFFIX
    with contextlib.suppress(FileNotFoundError):
        os.unlink(temporary)
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | SAFE_OPEN
    with open(os.open(temporary, flags, 0o666 if mode is None else mode), "wb") as file:
        file.write(data)
        file.flush()
        if durable:
            os.fsync(file.fileno())
    if mode is not None:
        os.chmod(temporary, mode)
    keep_owner(temporary)


def _swap(path: str, data: bytes | None) -> None:
    if data is None:
        retry_if_locked(lambda: os.unlink(path))
    else:
        retry_if_locked(lambda: os.replace(path + TEMPORARY_SUFFIX, path))


def _roll_back(planned: Sequence[Replacement], done: list[Replacement], made: list[str]) -> None:
    for item in planned:
        with contextlib.suppress(OSError):
            os.unlink(item.path + TEMPORARY_SUFFIX)
    # Stop at the first failure: an earlier file may hold the only copy of what a later one lost.
    with contextlib.suppress(OSError, UserError):
        for item in reversed(done):
            if read_file(item.path, item.path, _ANY_SIZE) == item.new:
                if item.old is not None:
                    _prepare(item.path, item.old, durable=True)
                _swap(item.path, item.old)
    for folder in reversed(made):
        with contextlib.suppress(OSError):
            os.rmdir(folder)


def _flush_folder(folder: str) -> None:
    with contextlib.suppress(OSError):  # Windows can't open a folder, and does not need to
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
