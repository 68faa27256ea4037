"""Takes a purged entry's words out of a file's bytes, whatever kind of file it is."""

import json
import re

from hotstate.fs.text_file import TextFile
from hotstate.json_types import JsonObject
from hotstate.markdown.comment import escape
from hotstate.markdown.document import Document
from hotstate.memory import journal
from hotstate.text.secrets import secrets_in

MARK = "[purged]"


class Eraser:
    """`kept` are texts that must stay, because other entries say the same."""

    def __init__(self, ids: set[str], texts: set[str], kept: set[str]) -> None:
        self._ids, self._texts = ids, texts
        quotes = {form for text in texts - kept for form in (text, escape(text))}
        quotes = set(filter(_is_distinctive, quotes))
        longest_first = sorted(quotes, key=len, reverse=True)
        spaced = (r"\s+".join(map(re.escape, quote.split())) for quote in longest_first)
        # "Port 80" is no part of "Port 8080".
        patterns = [rf"{pattern}(?![A-Za-z0-9])" for pattern in spaced]
        patterns += [re.escape(secret) for text in texts for secret in secrets_in(text)]
        self._pattern = re.compile("|".join(patterns) or "(?!)")

    def from_text(self, data: bytes, is_note: bool) -> bytes:
        file = TextFile(data)
        text = file.raw_text if file.encoding else data.decode(errors="surrogateescape")
        erased = self._pattern.sub(MARK, text)
        if is_note:  # a note may show the entry shortened, so look for how it starts
            for own in map(escape, self._texts):
                opening = re.escape(own.partition("\n")[0][:24])
                bullet = rf"(?m)^( *- (?:[\d-]+ )?){opening}.*(?:\n  .*)*"
                erased = re.sub(bullet, rf"\1{MARK}", erased)
        if erased == text:
            return data
        encoded = file.encode(erased) if file.encoding else None
        return encoded or erased.encode(errors="surrogateescape")

    def from_entry_file(self, document: Document) -> bytes:
        """The entry's own lines go, however short its text is."""
        own = [e for e in document.entries if e.id in self._ids or e.text in self._texts]
        document.remove(own, keep_context=False)
        return self.from_text(document.encode()[0] if own else document.file.data or b"", False)

    def from_journal(self, data: bytes) -> bytes:
        return b"".join(map(self._from_record, data.splitlines(keepends=True)))

    def _from_record(self, line: bytes) -> bytes:
        record = journal.parse_record(line)
        if record is None:  # a torn record may hold any part of the text
            starts = (json.dumps(text[:12], ensure_ascii=False)[1:-1] for text in self._texts)
            return b"" if any(start.encode() in line for start in starts) else line
        events = list(map(self._from_event, record["events"]))
        lines: list[str] = []
        journal.map_texts(lines.append, record.get("files"))
        changed_lines = "\n".join(lines)
        holds_it = self._pattern.search(changed_lines) or any(
            f"id={own}" in changed_lines for own in self._ids
        )
        if events == record["events"] and not holds_it:
            return line
        record.pop("files", None)  # it stays in the log, but can no longer be undone
        return journal.format_record(record | {"events": events})

    def _from_event(self, event: JsonObject) -> object:
        if str(event.get("id")) in self._ids:
            return {key: event.get(key) for key in ("what", "id", "kind")} | {"text": MARK}
        return journal.map_texts(lambda text: self._pattern.sub(MARK, text), event)


def _is_distinctive(text: str) -> bool:
    """Whether finding `text` elsewhere means that it was quoted. "Use pnpm" is too common."""
    return len(text.encode()) >= 20 or (len(text) >= 8 and len(text.split()) == 1)
