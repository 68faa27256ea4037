"""Reading files, as bytes or as text, without following a link or waiting on a pipe."""

import codecs
import errno
import hashlib
import os
import stat
import sys
import time
from collections.abc import Callable, Iterator

from hotstate.errors import NothingChanged
from hotstate.json_types import TYPE_CHECKING
from hotstate.layout import MAX_FILE_BYTES
from hotstate.text.strings import unix_lines

SAFE_OPEN = sum(getattr(os, flag, 0) for flag in ("O_NOFOLLOW", "O_NONBLOCK", "O_BINARY"))
_NAME_SURROGATE = 0x20000000  # links and junctions have this bit; OneDrive's placeholders do not
_RETRY_PAUSES = (0.01, 0.03, 0.1, 0.2, 0.4, 0.8) if os.name == "nt" else ()
if TYPE_CHECKING:
    from typing import BinaryIO
UNDECODABLE = "is not UTF-8 (save it as UTF-8; in PowerShell: Set-Content -Encoding utf8)"


class UnreadableFile(NothingChanged):
    def __init__(self, name: str, reason: str) -> None:
        super().__init__(f"{name} {reason}.", "Fix it and try again.")
        self.reason = reason


def retry_if_locked(action: Callable[[], object]) -> None:
    """Run `action`, waiting a moment if a Windows virus scanner or indexer holds the file."""
    for pause in _RETRY_PAUSES:
        try:
            action()
            return
        except PermissionError:
            time.sleep(pause)
    action()


def is_link(path: str) -> bool:
    try:
        info = os.lstat(path)
    except OSError:
        return False
    return stat.S_ISLNK(info.st_mode) or bool(getattr(info, "st_reparse_tag", 0) & _NAME_SURROGATE)


def is_within(path: str, folder: str) -> bool:
    path, folder = os.path.normcase(path), os.path.normcase(folder)
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def program_outside(project: str, name: str) -> str:
    """The first one on PATH that is not in the project, where an agent could have put it. Or ""."""
    for folder in filter(os.path.isabs, os.get_exec_path()):
        path = os.path.join(folder, f"{name}.exe" if os.name == "nt" else name)
        is_inside = is_within(folder, project) or is_within(os.path.realpath(folder), project)
        if not is_inside and os.path.isfile(path) and os.access(path, os.X_OK):
            return path
    return ""


def modified_ns(path: str) -> int:
    """0 if there is no such file."""
    try:
        return os.lstat(path).st_mtime_ns
    except (OSError, ValueError):
        return 0


def keep_owner(path: str) -> None:
    """Give what root creates to the owner of its folder, who could not change it otherwise."""
    if sys.platform != "win32" and os.geteuid() == 0:
        folder = os.lstat(os.path.dirname(path))
        if folder.st_uid != 0:
            try:
                os.lchown(path, folder.st_uid, folder.st_gid)
            except OSError:  # some file systems have no owners
                return


def open_safely(path: str, flags: int) -> int:
    """An `opener` for `open`, which follows no link and waits on no pipe."""
    opened: list[int] = []
    retry_if_locked(lambda: opened.append(os.open(path, flags | SAFE_OPEN, 0o666)))
    if not stat.S_ISREG(os.fstat(opened[0]).st_mode):
        os.close(opened[0])
        raise UnreadableFile(os.path.basename(path), "is not a regular file")
    return opened[0]


def read_file(path: str, name: str, limit: int = MAX_FILE_BYTES) -> bytes | None:
    """The bytes of a regular file, or None if it does not exist. Errors call it `name`."""
    try:
        with open(path, "rb", buffering=0, opener=open_safely) as file:
            if os.fstat(file.fileno()).st_size <= limit:
                return file.readall()
        reason = f"is over the limit of {limit >> 20} MB"
    except FileNotFoundError:
        return None
    except (OSError, UnreadableFile) as error:
        reason = reason_of(error)
    raise UnreadableFile(name, reason)


def reason_of(error: OSError | UnreadableFile) -> str:
    return f"can't be read ({error.strerror})" if isinstance(error, OSError) else error.reason


def read_text(path: str) -> str:
    """A file of the user's or of a client, which may be a link. Empty if there is none."""
    return TextFile(read_file(os.path.realpath(path), path)).text


class Folder:
    """Files under `root`, by names with forward slashes. No part of a name may be a link."""

    def __init__(self, root: str) -> None:
        self.root = root

    def path(self, name: str) -> str:
        path = self.root
        if is_link(path):
            raise UnreadableFile(name, f"is behind the link {os.path.basename(path)}, not followed")
        for part in name.split("/"):
            if part in ("", ".", "..") or (os.name == "nt" and ("\\" in part or ":" in part)):
                raise UnreadableFile(name, "is not a plain path inside the project")
            path = f"{path}{os.sep}{part}"
            if "\0" in part or is_link(path):
                raise UnreadableFile(name, "is a link or behind one, and links are not followed")
        return path

    def read(self, name: str, limit: int = MAX_FILE_BYTES) -> bytes | None:
        return read_file(self.path(name), name, limit)

    def read_if_possible(self, name: str, limit: int = MAX_FILE_BYTES) -> bytes:
        """For files that we can do without. Empty if it is missing or unreadable."""
        try:
            return self.read(name, limit) or b""
        except UnreadableFile:
            return b""

    def read_part(self, name: str, start: int, length: int) -> bytes:
        """Empty if there is no such file."""
        path = self.path(name)
        if not os.path.lexists(path):
            return b""
        with open(path, "rb", opener=open_safely) as file:
            file.seek(start)
            return file.read(length)

    def size(self, name: str) -> int:
        try:
            return os.lstat(os.path.join(self.root, name)).st_size
        except OSError:
            return 0

    def modified(self, name: str) -> float:
        return modified_ns(os.path.join(self.root, name)) / 1e9

    def listing(self, folder: str) -> list[str]:
        """The names directly in `folder`; none if it is missing or a link."""
        try:
            found = os.listdir(self.path(folder) if folder else self.root)
        except (OSError, UnreadableFile):
            return []
        return sorted(f"{folder}/{name}" if folder else name for name in found)

    def walk(self, folder: str = "") -> Iterator[str]:
        """Every name at any depth that is not a real folder."""
        pending = self.listing(folder)[::-1]
        while pending:
            name = pending.pop()
            path = os.path.join(self.root, name)
            if os.path.isdir(path) and not is_link(path):
                pending += self.listing(name)[::-1]
            else:
                yield name


def write_line(line: bytes, stream: "BinaryIO") -> None:
    """Write and flush one line. A closed pipe raises BrokenPipeError on every system."""
    try:
        stream.write(line + b"\n")
        stream.flush()
    except OSError as error:
        if os.name == "nt" and error.errno == errno.EINVAL:  # how Windows reports a closed pipe
            raise BrokenPipeError from error
        raise


class TextFile:
    """A file's bytes (None if it is missing), decoded.

    `raw_text` has the file's own line ends; `text` has line feeds only. If the file is not UTF-8,
    they have U+FFFD where it can't be read. Nothing with that character is then delivered.
    """

    def __init__(self, data: bytes | None) -> None:
        self.data = data
        data = data or b""
        self.has_bom = data.startswith(codecs.BOM_UTF8)
        text = data.decode("utf-8-sig", "replace")
        self.raw_text = text.replace("\0", "\ufffd")  # UTF-16 has a NUL beside each ASCII letter
        marks = self.raw_text.count("\ufffd")
        self.is_utf8 = not marks or marks == data.count("\ufffd".encode())
        self.text = unix_lines(self.raw_text)

    @property
    def line_end(self) -> str:
        return "\r\n" if "\r\n" in self.raw_text else "\n"

    def encode(self, text: str) -> bytes:
        """It keeps its BOM, without which Windows PowerShell would misread it."""
        return text.encode("utf-8-sig" if self.has_bom else "utf-8")


def normalize_line_ends(data: bytes) -> bytes:
    """Give the same bytes, for hashing, whichever line ends and BOM git or an editor chose."""
    data = data.removeprefix(codecs.BOM_UTF8)
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def digest_of(data: bytes) -> str:
    """Equal for files that differ only in their line ends or BOM."""
    return hashlib.sha256(normalize_line_ends(data)).hexdigest()
