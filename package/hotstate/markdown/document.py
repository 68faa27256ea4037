"""One Markdown file, edited in place: a change touches only the lines that it owns."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property

from hotstate.entry import UNREADABLE, Entry
from hotstate.errors import UserError
from hotstate.fs.files import UNDECODABLE, TextFile, UnreadableFile
from hotstate.layout import MAX_FILE_LINES, TOO_MANY_LINES
from hotstate.markdown.comment import escape, format_comment, split_comment
from hotstate.markdown.reader import NEUTRAL_HEADING, Outline
from hotstate.markdown.record import field_in, fields_of
from hotstate.markdown.sections import IMPORTED_LEAD_IN, LEAD_IN, Heading
from hotstate.markdown.syntax import BULLET, GAP, is_label, is_rule
from hotstate.text.invisible import visible
from hotstate.text.secrets import find_secret

Splice = tuple[int, list[str], list[str]]  # at this line, these lines became those


class Document:
    def __init__(self, name: str, file: TextFile, kind: str) -> None:
        self.name, self.file, self.kind, self.is_text = name, file, kind, file.is_utf8
        self._is_too_long = file.text.count("\n") > MAX_FILE_LINES  # each may become an entry
        self.text = "" if self._is_too_long else file.text  # as it was read
        self.lines = self.text.removesuffix("\n").split("\n") if self.text else []
        self.splices: list[Splice] = []
        self._outline: Outline | None = None
        self._has_invisible = visible(self.text) != self.text

    @property
    def outline(self) -> Outline:
        if self._outline is None:
            self._outline = self._parse(self.lines)
            if not self.is_text:
                for entry in self._outline.entries:
                    if "\ufffd" in f"{entry.full_text}{entry.scope}{entry.meta}":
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

    def may_hold_secret(self) -> bool:
        """Scan the whole file once. If it is clean, no entry needs its own scan."""
        return self._had_secret or any(find_secret("\n".join(new)) for _, _, new in self.splices)

    @cached_property
    def _had_secret(self) -> bool:
        return bool(find_secret(visible(self.text) if self._has_invisible else self.text))

    def splice(self, start: int, end: int, new: list[str]) -> None:
        if not self.splices and self.read_error:
            raise UnreadableFile(self.name, self.read_error)
        self.splices.append((start, self.lines[start:end], new))
        self.lines[start:end] = new
        self._outline = None

    def replace_lines(self, lines: list[str]) -> None:
        self.splice(0, len(self.lines), list(lines))

    def append(self, entry: Entry) -> None:
        """Add `entry` at the end, where nothing of the user's changes its meaning."""
        outline, at = self.outline, len(self.lines)
        lead = self._lines_that_end_context()
        if not lead and self.lines and self.lines[-1].strip() and not self._ends_with_bullet():
            lead = [""]
        is_plain = not lead and (not outline.entries or self._ends_with_bullet())
        entry.set_context(())
        self.splice(at, at, lead + format_entry(entry))
        entry.start, entry.end = at + len(lead), len(self.lines)
        if is_plain:  # nothing above has changed its meaning, so there is no need to parse again
            outline.entries.append(entry)
            self._outline = outline

    def append_with_context(self, entries: list[Entry]) -> None:
        """Add entries at the end, each under headings that spell out its context."""
        lines = self._lines_that_end_context() or [""]
        top = 1 if lines[1:] and lines[1].startswith("# ") else 2
        written: tuple[str, ...] = ()
        for entry in entries:
            # Markdown has six levels of heading, and the last is for lead-ins.
            named = min(4, len(entry.context) - entry.lead_ins)
            context = (*entry.context[:named], *filter(None, [" > ".join(entry.context[named:])]))
            if context != written:
                titles = context or (NEUTRAL_HEADING,)
                for depth, title in enumerate(titles, 1):
                    if depth == len(titles) or titles[:depth] != written[:depth]:
                        level = IMPORTED_LEAD_IN if depth > named > 0 else top + depth - 1
                        lines += ["", f"{'#' * level} {escape(title)}"]
                lines.append("")
                written = context
            lines += format_entry(entry, f"{entry.number or '-'} ")
        is_blank_twice = not any(lines[:2]) or not any([*self.lines[-1:], lines[0]])
        self.splice(len(self.lines), len(self.lines), lines[1:] if is_blank_twice else lines)

    def replace(self, old: Entry, new: Entry | None, keep_context: bool = True) -> None:
        """Replace or remove `old`. Refuses if any other entry would then read differently.

        The context of other entries may change with the text that gives it. They may lose an
        introduction or a status only if `keep_context` is false.
        """
        if self.read_error:
            raise UnreadableFile(self.name, self.read_error)
        if self._replace_in_plain_list(old, new):
            return
        fields, is_only_fields = fields_of(old.text)
        is_dispensable = is_only_fields and not any(field.is_status for field in fields)
        is_reworded = new is not None and new.text != old.text
        may_be_lost = is_dispensable or not keep_context
        may_change_context = old.gives_context and (is_reworded or may_be_lost)
        # A new text can also become a field of its record, as "Status: rejected" does.
        may_change_context |= bool(new and is_reworded and fields_of(new.text)[0])
        if new:
            new.set_context(old.context)
        wanted = [new if entry is old else entry for entry in self.entries]
        for block in self._blocks(old, new):
            outline = self._parse(self.lines[: old.start] + block + self.lines[old.end :])
            if _read_as(outline.entries, wanted, old, ignore_context=may_change_context):
                self.splice(old.start, old.end, block)
                self._outline = outline
                return
        cause = "would change how the lines around it read"
        if old.gives_context:
            cause = "would change the meaning of the entries that it introduces or describes"
        raise UserError(
            f"Changing {self.name} line {old.start + 1} {cause}. "
            "Nothing was changed; edit that file by hand."
        )

    def remove(self, entries: list[Entry], keep_context: bool = True) -> None:
        for entry in sorted(entries, key=lambda entry: -entry.start):
            self.replace(self.entry_at(entry.start), None, keep_context)

    def entry_at(self, start: int) -> Entry:
        return self.entries[self._position(start)]

    def encode(self) -> bytes:
        """In a file with carriage returns, each line keeps its end; new lines get the first."""
        if "\r" not in self.file.raw_text:
            return self.file.encode("\n".join([*self.lines, ""]))
        ends = re.findall(r"\r\n|\r|\n", self.file.raw_text)
        first = ends[0]
        ends.append(first)  # for a last line that has none
        for start, old, new in self.splices:
            ends[start : start + len(old)] = [first] * len(new)
        text = "".join(line + end for line, end in zip(self.lines, ends, strict=False))
        return self.file.encode(text)

    def _parse(self, lines: list[str]) -> Outline:
        return Outline(list(map(visible, lines)) if self._has_invisible else lines, self.kind)

    def _position(self, start: int) -> int:
        return bisect_left(self.entries, start, key=lambda entry: entry.start)

    def _lines_that_end_context(self) -> list[str]:
        """A neutral heading, if what stands at the end of the file would apply to a new entry."""
        outline = self.outline
        levels = [heading.level for heading in outline.open_headings if heading.meaningful]
        last = next((line for line in reversed(self.lines) if line.strip()), "")
        if not (levels or outline.ends_under_front_matter or is_label(last)):
            return []
        level = levels[0] if levels and 0 < levels[0] < LEAD_IN else 2
        return ["", f"{'#' * level} {NEUTRAL_HEADING}", ""]

    def _replace_in_plain_list(self, old: Entry, new: Entry | None) -> bool:
        """Change one bullet among others without parsing the file again, if that is surely safe."""
        outline, position = self.outline, self._position(old.start)
        neighbours = outline.entries[max(0, position - 1) : position + 2]
        lines = self.lines[old.start - 1 : old.end + 1]
        block = format_entry(new) if new else []
        is_list = len(neighbours) == len(lines) == 3 and all(x[:2] == "- " for x in lines + block)
        is_plain = all(e.context == old.context and not e.gives_context for e in neighbours)
        if not (is_list and is_plain) or outline.met_unclosed or old.parse_error:
            return False
        if new and not _reads_alike(old, new):
            return False
        self.splice(old.start, old.end, block)
        self._outline = outline
        if new:
            new.start, new.end, new.scope = old.start, old.end, old.scope
            new.set_context(old.context)
            new.context_givers = old.context_givers
            outline.entries[position] = new
            return True
        del outline.entries[position]
        moved: list[Entry | Heading] = [*outline.entries[position:], *outline.headings]
        for later in moved:
            if later.start > old.start:
                later.start -= 1
                later.end -= 1
        return True

    def _ends_with_bullet(self) -> bool:
        last = self.entries[-1] if self.entries else None
        return bool(last and last.end == len(self.lines) and BULLET.match(self.lines[last.start]))

    def _blocks(self, old: Entry, new: Entry | None) -> Iterator[list[str]]:
        """Ways to write the change, the least intrusive first."""
        own = self.lines[old.start : old.end]
        before = own[0].rstrip().removesuffix(old.text).rstrip()
        if before.endswith("-->") and "<!--" not in before:  # the line also ends a comment
            yield [before, *(format_entry(new) if new else [])]
        if new is None:
            yield from ([], [""], [GAP])
            return
        bullet = BULLET.match(own[0])
        if not bullet and new.text == old.text:  # a paragraph or heading stays one
            kept = [split_comment(line)[0] for line in own]
            yield _with_comment(kept if kept[-1] else kept[:-1], new, "")
        text = " ".join([escape(new.text), *new.remarks])
        if not bullet and old.gives_context:  # only a paragraph goes on introducing its list
            yield _with_comment(text.split("\n"), new, "")
        if not bullet and "\n" not in text:
            hashes = own[0].split()[0] + " " if own[0].startswith("#") else ""
            yield _with_comment([hashes + text], new, "")
        block = format_entry(new, bullet[0] if bullet and bullet[0].endswith(" ") else "- ")
        yield from (block, [*block, GAP], [GAP, *block, GAP])


def _read_as(
    found: list[Entry], wanted: list[Entry | None], old: Entry, ignore_context: bool
) -> bool:
    """`wanted` has the new entry, or None, in the place of `old`."""
    kept = [entry for entry in wanted if entry]
    if [entry.text for entry in found] != [entry.text for entry in kept]:
        return False
    # A record's field is in its own context only while the record has another entry.
    return ignore_context or all(
        actual.heading == expected.heading or (expected.gives_context and old.heading)
        for actual, expected in zip(found, kept, strict=True)
    )


def _reads_alike(old: Entry, new: Entry) -> bool:
    """Whether `new`, in the place of `old`, gives and gets the same context."""
    if new.text.rstrip("*_").endswith((":", "：")) or "```" in new.text or "~~~" in new.text:
        return False
    may_be_in_record = old.heading or not new.added
    if may_be_in_record and (field_in(old.text) or field_in(new.text) or "|" in new.text):
        return False
    return bool(new.added) == bool(old.added)


def format_entry(entry: Entry, marker: str = "- ") -> list[str]:
    first, *rest = "\n".join([escape(entry.text), *entry.remarks]).split("\n")
    marker = "+ " if is_rule(marker + first) else marker
    margin = " " * len(marker)
    lines = [marker + first, *(line and margin + line for line in rest)]
    return _with_comment(lines, entry, margin)


def _with_comment(lines: list[str], entry: Entry, margin: str) -> list[str]:
    if not any(entry.fields().values()):
        return lines
    if len(lines) == 1:
        return [f"{lines[0]} {format_comment(entry.fields())}"]
    return [*lines, margin + format_comment(entry.fields())]
