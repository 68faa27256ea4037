"""Tests for what kind of Markdown a line is."""

import re
from itertools import pairwise

# Japanese text has no space after a list marker. Group 1 is the marker of a numbered item.
_NUMBER = r"[0-9]{1,9}[.)](?=\s|$)|\d{1,3}[\uff0e\uff09](?!\d)|[①-⑳]"
BULLET = re.compile(rf"[ \t]*(?:[-*+](?:\s+|$)|({_NUMBER})\s*|[・•●]\s?)")
FENCE = re.compile(r"[ \t]*(`{3,}(?=[^`]*$)|~{3,})")
HEADING = re.compile(r" {0,3}(#{1,6})(?:\s|$)")
# Stands where an entry was, if its neighbours would otherwise be read differently.
GAP = "<!-- retired -->"


def private_key_end(lines: list[str], start: int) -> int:
    """The line after a key that begins at `start`, or 0. A key must stay in one entry."""
    if "-----BEGIN " in lines[start] and "PRIVATE KEY" in lines[start]:
        for end, line in enumerate(lines[start : start + 200], start + 1):
            if is_saved(line) or (end > start + 1 and line.startswith("- ")):
                break
            if "-----END " in line:
                return end
    return 0


def conflict_spans(lines: list[str]) -> list[range]:
    """The lines of each git conflict. One that is not closed ends where the next begins."""
    marked = (at for at, line in enumerate(lines) if "<<<<<<<" in line)
    starts = [at for at in marked if lines[at][:8] in ("<<<<<<< ", "<<<<<<<")]
    spans = []
    for start, limit in pairwise([*starts, len(lines)]):
        ends = (at + 1 for at in range(start, limit) if lines[at].startswith(">>>>>>>"))
        spans.append(range(start, next(ends, limit)))
    return spans


def without_markers(lines: list[str], conflicts: list[range]) -> list[str]:
    lines = list(lines) if conflicts else lines
    for at in (at for span in conflicts for at in span):
        if lines[at][:7] in ("<<<<<<<", "|||||||", "=======", ">>>>>>>"):
            lines[at] = ""
    return lines


def is_saved(line: str) -> bool:
    """Whether a command wrote this line's comment. An example in a code block seldom has a date."""
    return "<!-- id=" in line and (" added=" in line or line.lstrip().startswith("<!--"))


def cuts_saved_entry(lines: list[str], start: int, end: int) -> bool:
    """Whether a block on these lines would swallow the head of a long entry saved after it."""
    if any(line.startswith(("- ", "+ ")) for line in lines[start : end + 1]):
        for at in range(end + 1, len(lines)):
            if lines[at][:1].strip() or is_saved(lines[at]):
                return lines[at].startswith("  ")
    return False


def is_label(line: str) -> bool:
    """Whether a line only introduces what follows: it ends in a colon, or is a marked title."""
    line = line.strip().lstrip("> ")
    is_japanese_title = line.startswith(("■", "◆")) or (
        line.startswith("【") and line.endswith("】")
    )
    is_title = is_bold(line) or (is_japanese_title and len(line) <= 30)
    last = line.rstrip("*_")[-1:]
    return not BULLET.match(line) and (last in (":", "：") or (is_title and last not in ".。!"))


def label_style(line: str) -> str:
    """The mark of a title, or "" for a label that only ends in a colon."""
    return next((mark for mark in ("**", "■", "◆", "【") if line.lstrip("> ").startswith(mark)), "")


def is_bold(text: str) -> bool:
    return text.startswith("**") and text.endswith("**") and text.count("**") == 2


def continues_numbering(line: str) -> bool:
    """Whether a numbered item starts here that is not the first of its list."""
    bullet = BULLET.match(line)
    number = bullet[1] if bullet else None
    return bool(number) and number != "①" and not re.fullmatch(r"0*[1\uff11]\D", number or "")


def interrupts_paragraph(line: str) -> bool:
    """In CommonMark, a list can start inside a paragraph only with text, and at number 1."""
    bullet = BULLET.match(line)
    if not bullet or not line[bullet.end() :].strip():
        return False
    is_commonmark = (bullet[1] or "").isascii()
    return not (is_commonmark and continues_numbering(line))


def is_rule(line: str) -> bool:
    marks = line.replace(" ", "").replace("\t", "")
    return len(marks) >= 3 and marks[0] in "-*_" and not marks.strip(marks[0])


def indent(line: str) -> int:
    margin = line[: len(line) - len(line.lstrip(" \t\xa0\u3000"))]
    return len(margin.replace("\u3000", "  ").expandtabs(4))


def dedent(line: str, width: int) -> str:
    if width and line.startswith(("\t", "\u3000")):
        return line[1:]
    return line[min(width, len(line) - len(line.lstrip(" "))) :]


def label_title(text: str) -> str:
    """Without the quote mark, the bold type around it and the final colon."""
    text = text.lstrip("> ").rstrip(":： ")
    if is_bold(text):
        text = text[2:-2]
    return text.rstrip(":： ")
