"""The only code that erases: an entry and its earlier wordings leave every file of the bundle."""

import json
import os
import re

from hotstate.base import Data
from hotstate.memory import journal
from hotstate.memory.atomic import TEMPORARY_SUFFIX, Replacement, replace_files
from hotstate.memory.comment import escape
from hotstate.memory.draft import Draft
from hotstate.memory.encoding import decode
from hotstate.memory.entry import Entry
from hotstate.memory.files import Unreadable
from hotstate.memory.layout import (
    ARCHIVE,
    HOT_STATE,
    INDEX,
    JOURNAL,
    KIND_FILES,
    MANIFEST,
    RETIREMENTS,
)
from hotstate.memory.lock import LOCK
from hotstate.memory.secrets import secrets_in
from hotstate.memory.sources import Sources

MARK = "[purged]"
_SHORTEST_QUOTE = 8  # bytes; a shorter text inside another is a word of it, not a copy
_NOT_MEMORY = (LOCK, MANIFEST, INDEX, RETIREMENTS, ".gitignore", ".gitattributes")


def purge(draft: Draft, entry: Entry) -> list[str]:
    """Erase `entry`, write the files, and return their names. `draft` then holds the result."""
    bundle = draft.place.bundle
    eraser = _Eraser(entry, journal.Journal(bundle).records)
    for name in (*KIND_FILES.values(), ARCHIVE):
        document = draft.document(name)
        while copy := next((e for e in document.entries if eraser.is_copy(e)), None):
            document.replace(copy, None)
    edited = draft.contents()
    replacements = {}
    for name in bundle.walk():
        try:
            old = None if name == LOCK else bundle.read(name, journal.MAX_JOURNAL_BYTES)
        except Unreadable as error:
            draft.notices.append(f"Not searched: {name} {error.reason}.")
            continue
        if old is not None:
            old, new = edited.get(name, (old, old))
            erased = new if name in _NOT_MEMORY else eraser.erase(name, new)
            if erased != old:
                replacements[name] = Replacement(bundle.path(name), old, erased)
    # The entry's own lines go last, so that a purge that was cut short can be run again.
    names = sorted(replacements, key=lambda name: name in edited)
    for name in [name for name in names if name.endswith(TEMPORARY_SUFFIX)]:
        os.unlink(replacements.pop(name).path)
    replace_files([replacements[name] for name in names if name in replacements])
    event = {"what": "purged", "id": entry.id, "kind": entry.kind}
    with journal.recorded(bundle, journal.new_record("purge") | {"events": [event]}):
        draft.reload(Sources(draft.place))
    return sorted(names)


class _Eraser:
    def __init__(self, entry: Entry, records: list[Data]) -> None:
        self._id = entry.id
        events = [event for r in records for event in r["events"] if event.get("id") == entry.id]
        earlier = [event.get(key) for event in events for key in ("text", "was")]
        self._texts = {entry.text, *(text for text in earlier if text and isinstance(text, str))}
        quotes = {form for text in self._texts for form in (text, escape(text), *secrets_in(text))}
        patterns = [
            r"\s+".join(map(re.escape, quote.split()))
            for quote in sorted(quotes, key=len, reverse=True)
            if len(quote.encode()) >= _SHORTEST_QUOTE
        ]
        self._pattern = re.compile("|".join(patterns) or "(?!)")

    def is_copy(self, entry: Entry) -> bool:
        return entry.id == self._id or entry.text in self._texts

    def erase(self, name: str, data: bytes) -> bytes | None:
        """The file without the text; None if the whole file should go."""
        if name.endswith(TEMPORARY_SUFFIX):
            return None
        if name == JOURNAL:
            return b"".join(map(self._erase_record, data.splitlines(keepends=True)))
        decoded = decode(data)
        text = decoded.text if decoded.codec else data.decode(errors="surrogateescape")
        erased = self._pattern.sub(MARK, text)
        if "HOT_STATE" in name:  # a note may hold the text cut short
            if name == HOT_STATE and "\nBODY_SHA256 = " in text and erased != text:
                return None
            for opening in {escape(own).split("\n")[0][:24] for own in self._texts}:
                erased = re.sub(re.escape(opening) + r".*(?:\n  .*)*… \(cut.*", MARK, erased)
        if erased == text:
            return data
        return decoded.encode(erased) if decoded.codec else erased.encode(errors="surrogateescape")

    def _erase_record(self, line: bytes) -> bytes:
        record = journal.parse_record(line)
        if record is None:  # a torn record may hold any part of the text
            starts = (json.dumps(text[:12], ensure_ascii=False)[1:-1] for text in self._texts)
            return b"" if any(start.encode() in line for start in starts) else line
        files = json.dumps(record.get("files"), ensure_ascii=False)
        blocks = "\n".join(_strings(record.get("files")))
        events = [
            {"what": event["what"], "id": event.get("id"), "kind": event.get("kind"), "text": MARK}
            if event.get("id") == self._id or event.get("text") in list(self._texts)
            else self._erase_value(event)
            for event in record["events"]
        ]
        if (
            events == record["events"]
            and self._id not in files
            and not self._pattern.search(blocks)
        ):
            return line
        # Its lines held the text, so the record goes on without them and can't be undone.
        record.pop("files", None)
        return journal.format_record(record | {"events": events})

    def _erase_value(self, value: object) -> object:
        if isinstance(value, dict):
            return {key: self._erase_value(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return list(map(self._erase_value, value))
        return self._pattern.sub(MARK, value) if isinstance(value, str) else value


def _strings(value: object) -> list[str]:
    if isinstance(value, dict | list):
        values = value.values() if isinstance(value, dict) else value
        return [text for inner in values for text in _strings(inner)]
    return [value] if isinstance(value, str) else []
