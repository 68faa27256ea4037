"""Where the top-level blocks of a file begin and end.

This follows CommonMark, with two kinds of exception. What belongs together for a reader stays one
block, such as a paragraph and its table. And a fence or comment that is never closed does not
swallow the entries that were saved after it.
"""

import re
from functools import cached_property

from hotstate.markdown import syntax
from hotstate.markdown.boilerplate import is_placeholder
from hotstate.markdown.comment import join_wrapped, split_comment, split_hidden, unescape
from hotstate.markdown.front_matter import starts_front_matter

PARAGRAPH, ITEM, TITLE = "paragraph", "item", "title"
OPENING_TAG, CLOSING_TAG = "opening tag", "closing tag"
BREAK = "break"  # a rule, or the mark where an entry was removed
IGNORED = "ignored"  # a comment, or a placeholder line of a template
_TAG = r"\s*<(/?)(\w[\w.:-]*)(?:\s[^<>]*)?>\s*"


class Block:
    """`kind` is one of the constants above. `text` has no marker and no comments."""

    def __init__(self, kind: str, start: int, end: int, text: str = "", level: int = 0) -> None:
        self.kind, self.start, self.end, self.text = kind, start, end, text
        self.level = level  # of a title
        self.number = ""  # of an item in a numbered list, as in "3."
        self.comments: list[dict[str, str]] = []  # ours
        self.remarks: list[str] = []  # the user's comments

    def set_text(self, written: str) -> None:
        shown, self.remarks = split_hidden(written)
        self.text = unescape(shown)

    @property
    def fields(self) -> dict[str, str]:
        return {key: value for fields in self.comments for key, value in fields.items()}


class Scanner:
    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        self.met_unclosed = False  # a fence or a comment
        self._no_closing_before: dict[str, int] = {}

    def next_filled(self, at: int) -> int:
        while at < len(self.lines) and not self.lines[at].strip():
            at += 1
        return at

    def line(self, at: int) -> str:
        return self.lines[at] if at < len(self.lines) else ""

    def block_at(self, at: int) -> Block:
        """Line `at` must not be blank."""
        line = self.lines[at]
        if line.rstrip() == syntax.GAP or syntax.is_rule(line):
            return Block(BREAK, at, at + 1, line.strip())
        if bullet := syntax.BULLET.match(line):
            block = self._text_block(ITEM, at, bullet.end())
            block.number = bullet[1] or ""
            return block
        if heading := syntax.HEADING.match(line):
            return self._title(at, heading)
        if end := self._comment_end(at):
            return self._comment(at, end)
        if is_placeholder(line):
            return Block(IGNORED, at, at + 1)
        if tag := self._section_tag(line):
            return Block(CLOSING_TAG if tag[1] else OPENING_TAG, at, at + 1, line.strip())
        return self._paragraph(at)

    def _title(self, at: int, heading: re.Match[str]) -> Block:
        rest, end = join_wrapped(self.lines, at)
        text, fields = split_comment(self.lines[at][heading.end() :].strip() + rest)
        if text.rstrip("#").endswith(" "):
            text = text.rstrip("#").rstrip()
        block = Block(TITLE, at, end, level=len(heading[1]))
        block.set_text(text)
        block.comments = [fields] if fields else []
        return block

    def _comment(self, at: int, end: int) -> Block:
        after = self.lines[end - 1].rpartition("-->")[2].strip()
        return Block(PARAGRAPH, end - 1, end, after) if after else Block(IGNORED, at, end)

    def _paragraph(self, at: int) -> Block:
        block = self._text_block(PARAGRAPH, at, 0)
        has_code = any(map(syntax.FENCE.match, block.text.split("\n")))
        is_plain = "\n\n" not in block.text and not has_code
        level = _underline_level(self.line(block.end))
        if level and starts_front_matter(self.lines, block.end):
            return block  # two files were joined
        is_saved_entry = "added" in block.fields
        if level and is_plain and not is_saved_entry and not block.text.startswith((">", "|")):
            block.kind, block.level, block.end = TITLE, level, block.end + 1
        return block

    def _text_block(self, kind: str, start: int, width: int) -> Block:
        """An item or a paragraph, with all that belongs to it. `width` is that of its marker."""
        lines, block = self.lines, Block(kind, start, start)
        text: list[str] = []
        at = start
        while True:
            line = lines[at][width:] if at == start else syntax.dedent(lines[at], width)
            end = self._fence_end(at, line) or syntax.private_key_end(lines, at)
            if end:
                text += [line, *(syntax.dedent(inner, width) for inner in lines[at + 1 : end])]
            else:
                rest, end = join_wrapped(lines, at)
                line, fields = split_comment(line + rest)
                if fields is not None:
                    block.comments.append(fields)
                if line.strip() or fields is None:
                    text.append(line)
            block.end, at = end, self.next_filled(end)
            if at == len(lines) or not self._continues(block, at):
                break
            text += [""] * (at - end)
        block.set_text("\n".join(line.rstrip() for line in text).strip())
        return block

    def _continues(self, block: Block, at: int) -> bool:
        line, after_blank = self.lines[at], at > block.end
        is_bullet = syntax.BULLET.match(line)
        if block.kind == ITEM:
            depth = syntax.indent(line) - syntax.indent(self.lines[block.start])
            if is_bullet or depth >= 1:
                return depth >= 2 or not is_bullet
        starts_block = syntax.HEADING.match(line) or syntax.is_rule(line) or is_placeholder(line)
        if block.comments or starts_block:
            return False
        if line.lstrip().startswith("<!--") and syntax.indent(line) < 4:
            is_ours = split_comment(line + join_wrapped(self.lines, at)[0])[1] is not None
            return is_ours and not after_blank
        if self._section_tag(line):
            return False
        if after_blank:
            is_code = syntax.FENCE.match(line) or syntax.indent(line) >= 4
            return bool(is_code or line.lstrip().startswith("|")) and not is_bullet
        if block.kind == PARAGRAPH:
            ends_here = syntax.interrupts_paragraph(line) or _underline_level(line)
            return not ends_here and not (at == block.start + 1 and self._is_inner_label(at))
        # CommonMark would add a label to the item above it, but it is meant for the list below.
        following = self.line(self.next_filled(at + 1))
        is_before_list = following.rstrip() == syntax.GAP or syntax.BULLET.match(following)
        return not (is_before_list and syntax.is_label(line))

    def _is_inner_label(self, at: int) -> bool:
        """Whether the line is the label of a list, directly under a title of another style."""
        outer, inner = self.lines[at - 1], self.lines[at]
        if syntax.label_style(outer) in ("", syntax.label_style(inner)):
            return False
        is_before_list = syntax.BULLET.match(self.line(self.next_filled(at + 1)))
        return bool(is_before_list) and syntax.is_label(outer) and syntax.is_label(inner)

    def _section_tag(self, line: str) -> re.Match[str] | None:
        """A tag that is alone on its line, if the file closes it on a line of its own."""
        tag = re.fullmatch(_TAG, line) if line.rstrip().endswith(">") and "<" in line[:9] else None
        return tag if tag and tag[2] in self._closed_tags else None

    @cached_property
    def _closed_tags(self) -> set[str]:
        closings = (re.fullmatch(_TAG, line) for line in self.lines if "</" in line)
        return {closing[2] for closing in closings if closing}

    def _fence_end(self, at: int, line: str) -> int:
        """The line after the fence that opens at `at`; 0 if none opens there or it never closes."""
        opening = syntax.FENCE.match(line)
        if not opening or at < self._no_closing_before.get(opening[1][0], 0):
            return 0
        fence, nested = opening[1], not self.lines[at].startswith(opening[1])
        end = at
        for end in range(at + 1, len(self.lines)):
            other = self.lines[end]
            if other.strip().startswith(fence) and not other.strip().strip(fence[0]):
                if nested or syntax.indent(other) < 2:
                    return end + 1
                if syntax.indent(other) < 4 and not syntax.cuts_saved_entry(self.lines, at, end):
                    return end + 1
            elif syntax.is_saved(other) or (nested and other.startswith(("- ", "+ "))):
                break
        self._no_closing_before[fence[0]] = end
        self.met_unclosed = True
        return 0

    def _comment_end(self, at: int) -> int:
        """The line after a comment that opens at the start of line `at`, or 0."""
        lines = self.lines
        if not lines[at].lstrip().startswith("<!--"):
            return 0
        if "-->" in lines[at]:  # text after it on the same line is an entry
            return at + 1 if lines[at].rstrip().partition("-->")[2] == "" else 0
        holds_saved_entries = False
        for end in range(at + 1, len(lines)):
            before, closes, after = lines[end].partition("-->")
            if "<!--" in before and closes:
                holds_saved_entries = True  # they were commented out, if a bare --> follows
            elif "<!--" in lines[end]:
                break
            elif closes and (not holds_saved_entries or not before + after.strip()):
                if syntax.cuts_saved_entry(lines, at, end):
                    break
                return end + 1
        self.met_unclosed = True
        return 0


def tag_name(block: Block) -> str:
    return block.text.strip("</>").split()[0]


def _underline_level(line: str) -> int:
    marks = line.strip()
    if not marks or syntax.indent(line) > 3:
        return 0
    return 1 if not marks.strip("=") else 2 if not marks.strip("-") else 0
