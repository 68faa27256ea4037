"""Add entries from an older file to the private memory."""

from hotstate.bundle.context import Context
from hotstate.bundle.snapshot import Snapshot
from hotstate.entry import Entry
from hotstate.fs.atomic import write_files
from hotstate.markdown.document import Document
from hotstate.memory.transfer import document_of, with_entries_of


def add_private(context: Context, source: Document, entries: list[Entry]) -> None:
    if entries:
        name = Snapshot(context).file_for(source.kind)
        target = document_of(name, context.bundle.read(name))
        write_files(context.bundle, {name: with_entries_of(target, source, entries)})
