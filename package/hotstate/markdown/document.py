"""One Markdown file, edited in place: a change touches only the lines that it owns."""

import re
from collections.abc import Iterator

from hotstate.errors import UserError
from hotstate.fs.files import UnreadableFile
from hotstate.fs.text_file import UNDECODABLE, TextFile
from hotstate.limits import MAX_FILE_LINES, TOO_MANY_LINES
from hotstate.markdown import weave
from hotstate.markdown.comment import escape, format_comment, split_comment
from hotstate.markdown.entry import UNREADABLE, Entry
from hotstate.markdown.reader import GAP, LEAD_IN, NEUTRAL_HEADING, Outline
from hotstate.markdown.syntax import BULLET, is_label, is_rule
from hotstate.text.secrets import find_secret

Splice = tuple[int, list[str], list[str]]  # at this line, these lines became those


class Document:
    def __init__(self, name: str, file: TextFile, kind: str) -> None:
        self.name, self.file, self.kind = name, file, kind
        self._is_too_long = file.text.count("\n") > MAX_FILE_LINES  # each may become an entry
        self.text = "" if self._is_too_long else file.text  # as it was read
        self.lines = self.text.removesuffix("\n").split("\n") if self.text else []
        if weave.is_woven(self.text):
            self.lines = weave.unweave(self.lines)
            self.text = "\n".join([*self.lines, ""])
        self.splices: list[Splice] = []
        self._outline: Outline | None = None
        self._had_secret: bool | None = None
        # In a file with carriage returns, each line keeps its own end; new lines get the first.
        self._ends: list[str] = []
        if self.lines and "\r" in file.raw_text:
            ends = re.findall(r"\r\n|\r|\n", file.raw_text)
            padding = ends[:1] * len(self.lines)
            self._ends = (ends + padding)[: len(self.lines)]
        self._new_end = self._ends[:1]

    @property
    def outline(self) -> Outline:
        if self._outline is None:
            self._outline = Outline(self.lines, self.kind)
            if not self.is_text:
                for entry in self._outline.entries:
                    if "\ufffd" in entry.full_text:
                        entry.parse_error = UNREADABLE
        return self._outline

    @property
    def entries(self) -> list[Entry]:
        return self.outline.entries

    @property
    def read_error(self) -> str:
        """What keeps this file from being read whole, and so from being written."""
        if not self.is_text:
            return UNDECODABLE
        if self._is_too_long:
            return TOO_MANY_LINES
        if self.outline.conflicts:
            return f"has git conflict markers at line {self.outline.conflicts[0].start + 1}"
        return ""

    @property
    def is_changed(self) -> bool:
        return bool(self.splices) and "\n".join(self.lines) != self.text.removesuffix("\n")

    @property
    def is_text(self) -> bool:
        return bool(self.file.encoding)

    @property
    def is_utf8(self) -> bool:
        return self.file.encoding == "utf-8"

    def may_hold_secret(self) -> bool:
        """Scan the whole file once. If it is clean, no entry needs its own scan."""
        if self._had_secret is None:
            self._had_secret = bool(find_secret(self.text))
        return self._had_secret or any(find_secret("\n".join(new)) for _, _, new in self.splices)

    def is_step(self, entry: Entry) -> bool:
        """Whether `entry` is in a numbered list, where a repeated line is not a duplicate."""
        return self.lines[entry.start].lstrip()[0].isdigit()

    def splice(self, start: int, end: int, new: list[str]) -> None:
        if not self.splices and self.read_error:
            raise UnreadableFile(self.name, self.read_error)
        self.splices.append((start, self.lines[start:end], new))
        self.lines[start:end] = new
        self._ends[start:end] = self._new_end * len(new)
        self._outline = None

    def append(self, entry: Entry) -> None:
        """Add `entry` at the end, where no heading of the user's changes its meaning."""
        outline, at = self.outline, len(self.lines)
        levels = [heading.level for heading in outline.open_headings if heading.meaningful]
        last = next((line for line in reversed(self.lines) if line.strip()), "")
        if levels or outline.scope or is_label(last):
            level = levels[0] if levels and levels[0] != LEAD_IN else 2
            lead = ["", f"{'#' * level} {NEUTRAL_HEADING}", ""]
        elif not self.lines or not self.lines[-1].strip() or self._ends_with_bullet():
            lead = []
        else:
            lead = [""]
        block = format_entry(entry)
        self.splice(at, at, lead + block)
        entry.heading, entry.start, entry.end = "", at + len(lead), len(self.lines)
        if not lead:  # nothing above has changed its meaning, so there is no need to parse again
            outline.entries.append(entry)
            self._outline = outline

    def replace(self, old: Entry, new: Entry | None) -> None:
        """Replace or remove `old`. Refuses if any other entry would then read differently."""
        wanted = [
            (entry.heading, new.text if new and entry is old else entry.text)
            for entry in self.entries
            if new or entry is not old
        ]
        if self.read_error:
            raise UnreadableFile(self.name, self.read_error)
        for block in self._blocks(old, new):
            outline = Outline(self.lines[: old.start] + block + self.lines[old.end :], self.kind)
            if [(entry.heading, entry.text) for entry in outline.entries] == wanted:
                self.splice(old.start, old.end, block)
                self._outline = outline
                return
        raise UserError(
            f"Changing {self.name} line {old.start + 1} would change how the lines around it "
            "read. Nothing was changed; edit that file by hand."
        )

    def remove(self, entries: list[Entry]) -> None:
        """Remove many entries, parsing again only where a neighbour might read differently."""
        for entry in sorted(entries, key=lambda entry: -entry.start):
            after = self.lines[entry.end : entry.end + 1]
            if self.lines[entry.start].startswith("- ") and after and after[0].startswith("- "):
                self.splice(entry.start, entry.end, [])
            else:
                self.replace(next(e for e in self.entries if e.start == entry.start), None)

    def encode(self) -> tuple[bytes, bool]:
        """The file's bytes, and whether it had to become UTF-8 to hold its text."""
        if self._new_end:
            text = "".join(line + end for line, end in zip(self.lines, self._ends, strict=True))
        else:
            text = "\n".join([*self.lines, ""])
        data = self.file.encode(text)
        return (text.encode(), True) if data is None else (data, False)

    def _ends_with_bullet(self) -> bool:
        last = self.entries[-1] if self.entries else None
        return bool(last and last.end == len(self.lines) and BULLET.match(self.lines[last.start]))

    def _blocks(self, old: Entry, new: Entry | None) -> Iterator[list[str]]:
        """Ways to write the change, the least intrusive first."""
        if new is None:
            yield from ([], [""], [GAP])
            return
        own = self.lines[old.start : old.end]
        bullet = BULLET.match(own[0])
        if not bullet and new.text == old.text:  # a paragraph or heading stays one
            kept = [split_comment(line)[0] for line in own]
            yield _with_comment(kept if kept[-1] else kept[:-1], new, "")
        if not bullet and "\n" not in new.text:
            hashes = own[0].split()[0] + " " if own[0].startswith("#") else ""
            yield _with_comment([hashes + escape(new.text)], new, "")
        block = format_entry(new, bullet[0] if bullet and bullet[0].endswith(" ") else "- ")
        yield from (block, [*block, GAP], [GAP, *block, GAP])


def format_entry(entry: Entry, marker: str = "- ") -> list[str]:
    first, *rest = escape(entry.text).split("\n")
    marker = "+ " if is_rule(marker + first) else marker
    margin = " " * len(marker)
    return _with_comment(
        [marker + first, *(line and margin + line for line in rest)], entry, margin
    )


def _with_comment(lines: list[str], entry: Entry, margin: str) -> list[str]:
    if not any(entry.fields().values()):
        return lines
    if len(lines) == 1:
        return [f"{lines[0]} {format_comment(entry.fields())}"]
    # Git's union merge drops last lines that both sides share, such as a closing fence.
    # The comment is unique, so it goes last.
    return [*lines, margin + format_comment(entry.fields() | {weave.FIELD: weave.signature(lines)})]
