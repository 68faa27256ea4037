"""The files that a conversion replaces are kept in the archive, byte for byte."""

import hashlib
import os

from hotstate.fs.atomic import write_files
from hotstate.fs.files import Folder

ORIGINALS = "archive/format-1"


def keep_original(bundle: Folder, name: str, data: bytes) -> None:
    write_files(bundle, {free_name(bundle, name, data): data})


def is_kept(bundle: Folder, name: str, data: bytes) -> bool:
    return bundle.read(free_name(bundle, name, data)) == data


def free_name(bundle: Folder, name: str, data: bytes) -> str:
    """`name`, unless a file with other contents has it."""
    if bundle.read(name) in (None, data):
        return name
    stem, extension = os.path.splitext(name)
    return f"{stem}-{hashlib.sha256(data).hexdigest()[:8]}{extension}"
