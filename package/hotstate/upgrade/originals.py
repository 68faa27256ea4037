"""Where a conversion keeps things: replaced files in the archive, and entries in private memory."""

import hashlib
import os

from hotstate.bundle.context import Context
from hotstate.bundle.snapshot import Snapshot
from hotstate.entry import Entry
from hotstate.fs.atomic import write_files
from hotstate.fs.files import Folder
from hotstate.markdown.document import Document
from hotstate.memory.transfer import document_of, with_entries_of

ORIGINALS = "archive/format-1"


def keep_original(bundle: Folder, name: str, data: bytes) -> None:
    write_files(bundle, {free_name(bundle, name, data): data})


def free_name(bundle: Folder, name: str, data: bytes) -> str:
    """`name`, unless a file with other contents has it."""
    if bundle.read(name) in (None, data):
        return name
    stem, extension = os.path.splitext(name)
    return f"{stem}-{hashlib.sha256(data).hexdigest()[:8]}{extension}"


def add_private(context: Context, source: Document, entries: list[Entry]) -> None:
    if entries:
        name = Snapshot(context).file_for(source.kind)
        target = document_of(name, context.bundle.read(name))
        write_files(context.bundle, {name: with_entries_of(target, source, entries)})
