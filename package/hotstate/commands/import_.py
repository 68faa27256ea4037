"""Bring another tool's notes in, as candidates."""

import os
from dataclasses import dataclass

from hotstate.bundle.context import Context
from hotstate.commands.common.input_file import read_input
from hotstate.commands.common.render import entries_json, with_notices
from hotstate.commands.common.result import Result
from hotstate.commands.common.transaction import save
from hotstate.commands.common.validation import checked_text, secret_field
from hotstate.errors import UserError
from hotstate.json_types import JsonObject
from hotstate.limits import MAX_ENTRY_BYTES, MAX_FILE_BYTES, MAX_FILE_LINES, TOO_MANY_LINES
from hotstate.markdown.entry import Entry
from hotstate.markdown.reader import Outline
from hotstate.memory.draft import Draft
from hotstate.text.secrets import secret_lines
from hotstate.text.strings import counted
from hotstate.text.words import statement_key


@dataclass(frozen=True)
class Imported(Result):
    entries: list[Entry]
    known: int  # how many were in the memory already
    notices: list[str]

    def to_json(self) -> JsonObject:
        return {"entries": entries_json(self.entries), "known": self.known, "notices": self.notices}

    def describe(self) -> str:
        known = f" ({self.known} known already)" if self.known else ""
        lines = [f"Imported {counted(len(self.entries), 'candidate')}{known}."]
        if self.entries:
            lines.append("See them with `list candidate`; adopt one with `promote ENTRY KIND`.")
        return with_notices(lines, self.notices)


def run(context: Context, file: str, allow_secret: bool = False) -> Imported:
    text = read_input(file, MAX_FILE_BYTES).text
    if text.count("\n") > MAX_FILE_LINES:
        raise UserError(f"{file} {TOO_MANY_LINES}. Split it.")
    if not allow_secret and (lines := secret_lines(text)):
        raise UserError(
            f"Line {lines[0]} of {file} seems to hold a secret, so nothing was imported. "
            "Take it out; if it is no secret, add --allow-secret."
        )
    pieces = [
        (part, scope) for piece, scope in _pieces(text.split("\n")) for part in _within_limit(piece)
    ]
    origin = "import:" + ("stdin" if file == "-" else os.path.basename(file))

    def change(draft: Draft) -> list[Entry]:
        known = {statement_key(entry.full_text) for entry in draft.live()}
        added = []
        for piece, scope in pieces:
            if statement_key(piece) not in known:
                known.add(statement_key(piece))
                piece = checked_text(draft, piece, allow_secret)
                fields = {"source": origin, "path": scope, **secret_field(piece)}
                added.append(draft.new_entry("candidate", piece, fields))
                draft.log_event("imported", added[-1])
                draft.add(added[-1])
        return added

    entries, saved = save(context, "import", change)
    return Imported(entries, len(pieces) - len(entries), saved.notices)


def _pieces(lines: list[str]) -> list[tuple[str, str]]:
    """The entries, each under its headings, and then whatever other words the file holds."""
    outline = Outline(lines, "candidate", keep_all_headings=True)
    pieces = []
    rest = dict(enumerate(lines))
    for entry in outline.entries:
        joint = "\n" if "\n" in entry.text else " "
        text = f"{entry.heading}:{joint}{entry.text}" if entry.heading else entry.text
        pieces.append((text, "|".join(entry.paths)))
    spans = [range(entry.start, entry.end) for entry in outline.entries]
    spans += [range(heading.start, heading.end) for heading in outline.headings]
    for at in (at for span in spans for at in span):
        rest.pop(at, None)
    used = {part for e in outline.entries for part in (e.text, *e.heading.split(" > "))}
    others = [line for line in rest.values() if any(map(str.isalnum, line))]
    others += [heading.title for heading in outline.headings if heading.title not in used]
    if others:
        pieces.append(("\n".join(others).strip(), ""))
    return pieces


def _within_limit(text: str) -> list[str]:
    parts = []
    data = text.encode()
    while len(data) > MAX_ENTRY_BYTES:
        head = data[:MAX_ENTRY_BYTES].decode(errors="ignore")
        cut = max(head.rfind("\n"), head.rfind(" "))
        parts.append(head[:cut] if cut > len(head) // 2 else head)
        data = data[len(parts[-1].encode()) :]
    return [part for part in (*parts, data.decode()) if part.strip()]
