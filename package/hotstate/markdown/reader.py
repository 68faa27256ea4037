"""Markdown, as people and agents write it, read into entries with their context."""

import re
from functools import cache
from itertools import pairwise

from hotstate.entry import CONFLICT, Entry
from hotstate.fields import parse_fields
from hotstate.markdown import blocks, front_matter, syntax
from hotstate.markdown.blocks import Block, Scanner
from hotstate.markdown.boilerplate import carries_meaning
from hotstate.markdown.comment import parts_of
from hotstate.markdown.record import field_in, fields_of
from hotstate.markdown.sections import INTRODUCTION, LEAD_IN, TAG, Heading, Sections
from hotstate.text.dates import iso_date
from hotstate.text.secrets import mask

NEUTRAL_HEADING = "Other notes"  # ends the headings and the front matter above it
_ONE_LINER = re.compile(r"- ([^\s<*_~-][^<]*)(?:<!-- id=(\w+) added=([\d-]{10}) ([^>]*)-->)?")
_LONGEST_INTRODUCTION = 400
_BOX_ITEM = r"\s*\S+ +\[[ xX\xa0\u3000]\]"
_DEEPEST = 20


class Outline:
    """The entries and headings of one file."""

    def __init__(self, lines: list[str], kind: str, keep_all_headings: bool = False) -> None:
        self.entries: list[Entry] = []
        self.headings: list[Heading] = []  # titles and labels
        self.conflicts = syntax.conflict_spans(lines)
        self._kind, self._keep_all_headings = kind, keep_all_headings
        self._scanner = Scanner(syntax.without_markers(lines, self.conflicts))
        self._sections = Sections(self.entries, kind)
        self._front_matters: list[tuple[int, list[str]]] = []  # the first entry and lines of each
        self._last_paragraph: Entry | None = None  # if nothing has come after it
        self._read()
        self.open_headings = list(self._sections.open)  # those in force at the end of the file
        self.met_unclosed = self._scanner.met_unclosed
        self.ends_under_front_matter = False
        self._sections.close_all()
        self._add_front_matter()
        self._flag_conflicts()

    def _read(self) -> None:
        lines, kind = self._scanner.lines, self._kind
        sections, at, last = self._sections, 0, len(lines) - 1
        meta_of = cache(parse_fields)  # most entries have the same fields
        is_in_list = False  # the block before was an item, and no introduction is in force
        while at <= last:
            # Nearly every line of a large file is a bullet between two others: take those fast.
            match = _ONE_LINER.fullmatch(lines[at]) if is_in_list else None
            text, stored_id, added, rest = match.groups("") if match else ("", "", "", "")
            if text and at < last and lines[at + 1].startswith("- ") and _is_simple(text, added):
                entry = Entry(kind, text.rstrip(), stored_id, iso_date(added), meta_of(rest))
                entry.start, entry.end = at, at + 1
                sections.add(entry)
                at += 1
            elif lines[at].strip():
                is_item = lines[at].startswith("- ")
                at = self._read_block(at)
                is_in_list = is_item and sections.innermost_level != INTRODUCTION
            else:
                at += 1

    def _read_block(self, at: int) -> int:
        """Read whatever starts at line `at`; return where the next block may start."""
        previous, self._last_paragraph = self._last_paragraph, None
        if end := self._read_front_matter(at):
            return end
        block = self._scanner.block_at(at)
        if block.kind == blocks.TITLE:
            self._read_title(block)
        elif block.kind == blocks.ITEM:
            self._read_item(block)
        elif block.kind == blocks.PARAGRAPH and block.text:
            self._read_paragraph(block, previous)
        elif block.kind == blocks.CLOSING_TAG:
            self._sections.close_tag(blocks.tag_name(block))
        elif block.kind == blocks.BREAK:
            self._read_break(block)
        elif block.kind == blocks.OPENING_TAG and len(self._sections.open) < _DEEPEST:
            self._sections.close(INTRODUCTION)
            tag = Heading(block.text, TAG, block.start, block.end, meaningful=True)
            tag.closed_by = blocks.tag_name(block)
            self._sections.push(tag)
        return block.end

    def _read_break(self, block: Block) -> None:
        """A rule ends every label. The mark of a removed entry ends only the nearest one."""
        self._sections.close(INTRODUCTION if block.text == syntax.GAP else LEAD_IN)
        if self._sections.innermost_level == LEAD_IN:
            self._sections.close_innermost()

    def _read_front_matter(self, at: int) -> int:
        if not front_matter.starts_front_matter(self._scanner.lines, at):
            return 0
        end = front_matter.front_matter_end(self._scanner.lines, at)
        self._sections.close(1)
        self._front_matters.append((len(self.entries), self._scanner.lines[at + 1 : end - 1]))
        return end

    def _read_title(self, block: Block) -> None:
        title, level = " ".join(block.text.split("\n")), block.level
        self._sections.close(level)
        if title == NEUTRAL_HEADING:
            self._front_matters.append((len(self.entries), []))
        is_first = level == 1 and not self.headings
        meaningful = self._keep_all_headings or carries_meaning(title, self._kind, is_first)
        # A state's own title is shown once, not before every one of its fields.
        is_state_title = self._kind == "state" and is_first
        is_a_statement = block.comments or "\n" in block.text or self._is_empty_section(block)
        heading = Heading(title, level, block.start, block.end, meaningful and not is_state_title)
        if meaningful and (is_state_title or is_a_statement) and (entry := self._add(block)):
            heading.givers = [entry]
        self._open(heading)

    def _is_empty_section(self, title: Block) -> bool:
        at = self._scanner.next_filled(title.end)
        while syntax.is_rule(self._scanner.line(at)):
            at = self._scanner.next_filled(at + 1)
        if at == len(self._scanner.lines):
            return True
        if self._marker_at(at):
            return False
        following = self._scanner.block_at(at)
        return following.kind == blocks.CLOSING_TAG or 0 < following.level <= title.level

    def _read_item(self, block: Block) -> None:
        sections, marker = self._sections, self._marker_at(block.start)
        if sections.innermost_level == INTRODUCTION:
            # A command adds entries at the end of any list, and they are meant to stand alone.
            is_saved_entry = "added" in block.fields and sections.open[-1].end != block.start
            if is_saved_entry or sections.open[-1].closed_by == marker:
                sections.close(INTRODUCTION)
        following = self._marker_at(self._scanner.next_filled(block.end))
        is_label_item = "\n" not in block.text and block.text.rstrip("*_").endswith((":", "："))
        if marker == "●" and sections.innermost_level != INTRODUCTION:  # it also marks titles
            is_label_item |= following != marker
        introduces = is_label_item and following and "added" not in block.fields
        is_next_label = sections.open and self._marker_at(sections.open[-1].start)
        if introduces and is_next_label:
            sections.close(INTRODUCTION)
        entry = self._add(block)
        if entry and introduces:
            self._introduce(entry, closed_by=marker if marker != following else "")

    def _read_paragraph(self, block: Block, previous: Entry | None) -> None:
        sections, at = self._sections, self._scanner.next_filled(block.end)
        is_before_list = bool(self._marker_at(at))
        is_a_label = "\n" not in block.text and syntax.is_label(block.text) and not block.comments
        is_a_list = block.text.startswith("◆") and self._scanner.line(at).startswith("◆")
        if is_a_label and not is_a_list and self._can_be_introduced(at):
            sections.close(INTRODUCTION)
            self._read_label(block, takes_paragraphs=not is_before_list)
            return
        is_saved_entry = "added" in block.fields
        is_inside_list = syntax.continues_numbering(self._scanner.line(at)) and not is_saved_entry
        if is_inside_list and len(sections.open) < _DEEPEST:
            self._close_earlier_remark()
        else:
            self._close_list(is_saved_entry)
        entry = previous if previous and self._explains(block, previous) else None
        if entry:
            entry.text, entry.end = f"{entry.text}\n\n{block.text}", block.end
            entry.stored_id, entry.added, entry.meta = parts_of(block.fields)
            entry.remarks += tuple(block.remarks)
        else:
            entry = self._add(block)
        if entry and is_before_list and not is_saved_entry and _is_prose(entry.text):
            self._introduce(entry)
        elif entry and not block.comments:
            self._last_paragraph = entry

    def _close_earlier_remark(self) -> None:
        """What introduced a numbered list outlasts the paragraphs between its items."""
        if self._sections.innermost_level == INTRODUCTION:
            first_item = self._scanner.next_filled(self._sections.open[-1].end)
            if syntax.continues_numbering(self._scanner.line(first_item)):
                self._sections.close_innermost()

    def _close_list(self, is_saved_entry: bool) -> None:
        sections = self._sections
        sections.close(INTRODUCTION)
        while sections.innermost_level == LEAD_IN and (
            is_saved_entry or not sections.open[-1].takes_paragraphs
        ):
            sections.close_innermost()

    def _explains(self, block: Block, previous: Entry) -> bool:
        """A paragraph such as "Why: ..." is part of the one before it."""
        if self._kind == "state" or "added" in block.fields or len(previous.text) > 4000:
            return False
        first_lines = (text.partition("\n")[0] for text in (block.text, previous.text))
        own, earlier = map(field_in, first_lines)
        return own is not None and earlier is None

    def _can_be_introduced(self, at: int) -> bool:
        line = self._scanner.line(at)
        if line.rstrip() == syntax.GAP or self._marker_at(at):
            return True
        return bool(line) and self._scanner.block_at(at).kind in (
            blocks.PARAGRAPH,
            blocks.OPENING_TAG,
        )

    def _read_label(self, block: Block, takes_paragraphs: bool) -> None:
        sections = self._sections
        last = sections.open[-1] if sections.innermost_level == LEAD_IN else None
        # A label directly under another is inside it, and so are the labels that follow.
        is_nested = last and last.takes_paragraphs and last.first_entry == len(self.entries)
        if last and (not is_nested or len(sections.open) > _DEEPEST):
            sections.close_innermost()
        style = syntax.label_style(block.text)
        if style and last and not is_nested and style != last.style:  # it may end an outer title
            sections.close_title(style)
        title = syntax.label_title(block.text)
        meaningful = self._keep_all_headings or carries_meaning(title, self._kind, False)
        label = Heading(title, LEAD_IN, block.start, block.end, meaningful)
        label.takes_paragraphs, label.style = takes_paragraphs, style
        self._open(label)

    def _introduce(self, entry: Entry, closed_by: str = "") -> None:
        """A text may change the meaning of the list below it, so it goes along with each item."""
        following = self._scanner.line(self._scanner.next_filled(entry.end))
        is_paragraph = not self._marker_at(entry.start)
        if self._kind == "state" and not (is_paragraph and re.match(_BOX_ITEM, following)):
            return  # a state is read out in order, except for its boxes
        whole = syntax.label_title(" ".join(entry.text.split()))
        title = mask(whole)  # a secret in it must not withhold the whole list
        if len(title) > _LONGEST_INTRODUCTION:
            half = _LONGEST_INTRODUCTION // 2
            title = f"{title[:half]} … {title[-half:]}"
        introduction = Heading(title, INTRODUCTION, entry.start, entry.end, meaningful=True)
        introduction.closed_by, introduction.givers = closed_by, [entry]
        self._sections.push(introduction)
        entry.gives_context = True
        if title == whole and "\n\n" not in entry.text:
            entry.stands_for = self._sections.context

    def _open(self, heading: Heading) -> None:
        self.headings.append(heading)
        self._sections.push(heading)

    def _marker_at(self, at: int) -> str:
        """The last character of a list item's marker, or "" if no item starts on that line."""
        line = self._scanner.line(at)
        bullet = syntax.BULLET.match(line)
        return bullet[0].strip()[-1] if bullet and not syntax.is_rule(line) else ""

    def _add(self, block: Block) -> Entry | None:
        if not block.text:
            return None
        entry = Entry(self._kind, block.text, *parts_of(block.fields))
        entry.start, entry.end, entry.number = block.start, block.end, block.number
        entry.remarks, entry.is_paragraph = tuple(block.remarks), block.kind == blocks.PARAGRAPH
        self._sections.add(entry)
        if sum("id" in fields for fields in block.comments) > 1:
            self._flag_interleaved(block.start, block.end)
        return entry

    def _add_front_matter(self) -> None:
        """What a command saved was not part of the pasted text, so it gets none."""
        for (start, lines), (end, _) in pairwise([*self._front_matters, (len(self.entries), [])]):
            scope, context = front_matter.scope_of(lines), front_matter.context_of(lines)
            self.ends_under_front_matter = bool(scope or context)
            for entry in (entry for entry in self.entries[start:end] if not entry.added):
                entry.scope = scope
                if context and self._kind != "state":
                    entry.set_context((f"({context})", *entry.context))

    def _flag_interleaved(self, start: int, end: int) -> None:
        """Flag two entries that a merge interleaved. The first may begin in the previous entry."""
        for entry in self.entries[-2:]:
            if entry.end == end or (entry.end == start and not entry.stored_id):
                entry.parse_error = CONFLICT

    def _flag_conflicts(self) -> None:
        inside = {line for span in self.conflicts for line in span}
        for entry in self.entries if inside else ():
            if not inside.isdisjoint(range(entry.start, entry.end)):
                entry.parse_error = CONFLICT


def _is_simple(text: str, added: str) -> bool:
    """Whether the fast path reads this one-line bullet exactly as `_read_block` would."""
    if not added and text.rstrip("*_ ").endswith((":", "：")):
        return False  # it may introduce the items below it
    return text[-1] != "`"  # a comment that follows a backtick is code


def _is_prose(text: str) -> bool:
    """Code, tables and the fields of a record introduce nothing."""
    lines = text.split("\n")
    is_code = syntax.FENCE.match(lines[0]) or syntax.FENCE.match(lines[-1])
    if is_code or text.startswith(("<!--", "-----")) or lines[-1].lstrip().startswith("|"):
        return False
    fields, has_nothing_else = fields_of(text)
    return not (has_nothing_else and all(f.is_status or len(f.value) <= 100 for f in fields))
