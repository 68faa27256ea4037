"""Copies of a file's entries: in another file, under the context that they had, or masked."""

from hotstate.entry import Entry
from hotstate.fs.files import TextFile
from hotstate.layout import ENTRY_FILES
from hotstate.markdown.document import Document
from hotstate.text.secrets import find_secret, mask


def document_of(name: str, data: bytes | None) -> Document:
    other = "state" if name.startswith("state/") else "reference"
    return Document(name, TextFile(data), ENTRY_FILES.get(name, other))


def with_entries_of(target: Document, source: Document, entries: list[Entry]) -> bytes:
    """The bytes of `target` with these entries of `source`, unless it has them already."""
    if not target.entries and len(entries) == len(source.entries):
        return source.file.data or b""
    known = {entry.duplicate_key() for entry in target.entries}
    new = [_standalone(entry) for entry in entries if entry.duplicate_key() not in known]
    merged = Document(target.name, target.file, target.kind)
    if new:
        merged.append_with_context(new)
    return merged.encode()


def _standalone(entry: Entry) -> Entry:
    """Front matter does not move with the entry, so its scope becomes a field."""
    copy = entry.revised(path=entry.value("path"))
    copy.stored_id = entry.stored_id
    return copy


def without_secrets(document: Document) -> Document:
    """A secret that is typed, and later deleted, must not stay in the history."""
    if not document.may_hold_secret():
        return document
    allowed = {at for e in document.entries if "secret" in e.meta for at in range(e.start, e.end)}
    lines, is_in_key = [], False
    for at, line in enumerate(document.lines):
        is_in_key |= "-----BEGIN " in line and find_secret(line) == "a private key"
        lines.append(line if at in allowed else "[secret]" if is_in_key else mask(line))
        is_in_key &= "-----END " not in line and bool(line.strip())
    return document_of(document.name, "\n".join([*lines, ""]).encode())
