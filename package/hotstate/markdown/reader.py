"""Markdown, as people and agents write it, read into entries."""

import re

from hotstate.markdown import weave
from hotstate.markdown.boilerplate import carries_meaning, is_placeholder
from hotstate.markdown.comment import split_comment, unescape
from hotstate.markdown.entry import CONFLICT, Entry
from hotstate.markdown.fields import parse_fields
from hotstate.markdown.front_matter import front_matter_end, scope_of
from hotstate.markdown.syntax import (
    BULLET,
    FENCE,
    HEADING,
    conflict_spans,
    cuts_saved_entry,
    dedent,
    indent,
    is_label,
    is_rule,
    is_saved,
    private_key_end,
    without_markers,
)
from hotstate.text.dates import iso_date

# Stands where an entry was, if its neighbours would otherwise be read differently.
GAP = "<!-- retired -->"
NEUTRAL_HEADING = "Other notes"  # ends the headings and the front matter above it
LEAD_IN = 7  # the level of "Never do these:" above a list: below every real heading

_ONE_LINER = re.compile(r"- ([^\s<*_~-][^<]*)(?:<!-- id=(\w+) added=([\d-]{10}) ([^>]*)-->)?")
_DEAD_STATUS = re.compile(
    r"(?i)[*_]*(?:status|状態)[*_:： ]+(rejected|superseded|deprecated|却下|廃止)"
)
_LONGEST_TITLE = 1000  # a heading is repeated with each of its entries
_NO_FIELDS: dict[str, str] = {}
_NOT_META = ("id", "added", weave.FIELD)


class Heading:
    def __init__(self, title: str, level: int, start: int, end: int) -> None:
        self.title, self.level, self.start, self.end = title, level, start, end
        self.status = ""
        self.meaningful = carries_meaning(title)


class Outline:
    """The entries and headings of one file."""

    def __init__(self, lines: list[str], kind: str, keep_all_headings: bool = False) -> None:
        self.entries: list[Entry] = []
        self.headings: list[Heading] = []
        self.open_headings: list[Heading] = []  # those in force at the line being read
        self.conflicts = conflict_spans(lines)
        self._kind, self._keep_all_headings = kind, keep_all_headings
        self._lines = without_markers(lines, self.conflicts)
        self._context = ""
        self._no_closing_before: dict[str, int] = {}
        self.scope = ""  # the `path` field of the front matter in force at the line being read
        self._read(0)
        self._flag_conflicts()

    def _read(self, at: int) -> None:
        lines, entries, kind, last = self._lines, self.entries, self._kind, len(self._lines) - 1
        known_fields = {"": _NO_FIELDS}
        known_dates = {"": ""}
        while at <= last:
            # Nearly every line of a large file is a bullet followed by another: take those fast.
            match = _ONE_LINER.fullmatch(lines[at])
            if match and at < last and lines[at + 1].startswith("- ") and self._is_simple(match):
                text, stored_id, added, rest = match.groups("")
                if rest not in known_fields:
                    known_fields[rest] = parse_fields(rest)
                if added not in known_dates:
                    known_dates[added] = iso_date(added)
                added, meta = known_dates[added], known_fields[rest]
                entry = Entry(
                    kind, text.rstrip(), self._context, stored_id, added, meta, at, at + 1
                )
                if self.scope and not added:
                    entry.scope = self.scope
                entries.append(entry)
                at += 1
            else:
                at = self._read_block(at)

    def _is_simple(self, bullet: re.Match[str]) -> bool:
        """Whether the fast path reads this one-line bullet exactly as `_read_block` would."""
        text = bullet[1]
        if text[0] in "Ss状" and _DEAD_STATUS.match(text):
            return False
        return text[-1] != "`"  # a comment that follows a backtick is code

    def _read_block(self, at: int) -> int:
        """Read whatever starts at line `at`; return where the next block may start."""
        line = self._lines[at]
        if not line.strip():
            return at + 1
        if end := front_matter_end(self._lines, at):
            scope = scope_of(self._lines[at + 1 : end - 1])
            if at == 0 or scope:  # further down, only a pasted rule file's front matter counts
                self._close_headings(1)
                self.scope = scope
                return end
        if line.rstrip() == GAP or is_rule(line):
            self._close_headings(LEAD_IN)
            return at + 1
        if bullet := BULLET.match(line):
            return self._read_entry(at, bullet.end())
        if heading := HEADING.match(line):
            title = line[heading.end() :].strip()
            title = title.rstrip("#").rstrip() if title.rstrip("#").endswith(" ") else title
            return self._read_heading(title, len(heading[1]), at, at + 1)
        if end := self._comment_end(at):
            return end
        if is_placeholder(line):
            return at + 1
        if level := self._underline_level(at):
            return self._read_heading(line.strip(), level, at, at + 2)
        self._close_headings(LEAD_IN)
        if self._is_lead_in(at):
            return self._read_heading(line.strip().strip("*").rstrip(":："), LEAD_IN, at, at + 1)
        return self._read_entry(at, 0)

    def _read_heading(self, title: str, level: int, start: int, end: int) -> int:
        self._close_headings(level)
        title, fields = split_comment(title)
        if title == NEUTRAL_HEADING:
            self.scope = ""
        heading = Heading(title, level, start, end)
        heading.meaningful |= self._keep_all_headings
        following = self._next_filled(end)
        # A state's own title is shown once, not before every one of its fields.
        is_title = self._kind == "state" and level == 1 and not self.headings
        if heading.meaningful and (fields or is_title or self._ends_section(following, level)):
            self._add([title], fields or _NO_FIELDS, start, end)
        heading.meaningful &= not is_title
        self.headings.append(heading)
        self.open_headings.append(heading)
        self._update_context()
        return end

    def _ends_section(self, at: int, level: int) -> bool:
        if at == len(self._lines):
            return True
        heading = HEADING.match(self._lines[at])
        return 0 < (len(heading[1]) if heading else self._underline_level(at)) <= level

    def _close_headings(self, level: int) -> None:
        while self.open_headings and self.open_headings[-1].level >= level:
            self.open_headings.pop()
            self._update_context()

    def _update_context(self) -> None:
        self._context = " > ".join(
            h.title[:_LONGEST_TITLE] + h.status for h in self.open_headings if h.meaningful
        )

    def _read_entry(self, start: int, marker_width: int) -> int:
        """A bullet, or a paragraph if `marker_width` is 0, with all that belongs to it."""
        lines = self._lines
        text: list[str] = []
        comments: list[dict[str, str]] = []
        at = start
        while True:
            line = lines[at][marker_width:] if at == start else dedent(lines[at], marker_width)
            end = self._fence_end(at, line) or private_key_end(lines, at)
            if end:
                text += [line, *(dedent(inner, marker_width) for inner in lines[at + 1 : end])]
            else:
                end = at + 1
                line, fields = split_comment(line)
                if fields is not None:
                    comments.append(fields)
                if line.strip() or fields is None:
                    text.append(line)
            at = self._next_filled(end)
            if not self._continues(start, marker_width, at, at > end, bool(comments)):
                break
            text += [""] * (at - end)
        self._add(text, {k: v for fields in comments for k, v in fields.items()}, start, end)
        if sum("id" in fields for fields in comments) > 1:
            self._flag_interleaved(start, end)
        return end

    def _continues(self, start: int, width: int, at: int, after_blank: bool, closed: bool) -> bool:
        if at == len(self._lines):
            return False
        line = self._lines[at]
        is_bullet = BULLET.match(line)
        if width and indent(line) >= indent(self._lines[start]) + (2 if is_bullet else 1):
            return True
        if closed or is_bullet or HEADING.match(line) or is_rule(line) or is_placeholder(line):
            return False
        if line.startswith("<!--"):
            return not after_blank and split_comment(line)[1] is not None
        if after_blank:
            return bool(FENCE.match(line)) or line.lstrip().startswith("|") or indent(line) >= 4
        return not self._is_lead_in(at)

    def _add(self, lines: list[str], fields: dict[str, str], start: int, end: int) -> None:
        text = unescape("\n".join(line.rstrip() for line in lines).strip())
        if text:
            meta = {key: value for key, value in fields.items() if key not in _NOT_META}
            stored_id, added = fields.get("id", "")[:40], iso_date(fields.get("added", ""))
            entry = Entry(self._kind, text, self._context, stored_id, added, meta, start, end)
            if not added:  # what a command saved was not part of the pasted text
                entry.scope = self.scope
            self.entries.append(entry)
            self._note_status(entry)

    def _note_status(self, entry: Entry) -> None:
        """A rejected decision record says so once, but any one of its paragraphs may be shown."""
        own = self.open_headings[-1].title if self.open_headings else ""
        under_status = own.lower() == "status"
        line = "status: " + entry.text[:60] if under_status else entry.text[:60]
        status = _DEAD_STATUS.match(line) if own else None
        if status and len(self.open_headings) > under_status:
            self.open_headings[-1 - under_status].status = f" ({status[1]})"
            self._update_context()

    def _fence_end(self, at: int, line: str) -> int:
        """The line after the fence that opens at `at`; 0 if none opens there or it never closes."""
        opening = FENCE.match(line)
        if not opening or at < self._no_closing_before.get(opening[1][0], 0):
            return 0
        fence, nested = opening[1], not self._lines[at].startswith(opening[1])
        end = at
        for end in range(at + 1, len(self._lines)):
            other = self._lines[end]
            if other.strip().startswith(fence) and not other.strip().strip(fence[0]):
                if nested or indent(other) < 2:
                    return end + 1
            elif is_saved(other) or (nested and other.startswith(("- ", "+ "))):
                break  # an open fence must not swallow the entries saved after it
        self._no_closing_before[fence[0]] = end
        return 0

    def _comment_end(self, at: int) -> int:
        """The line after a comment that stands alone at `at`, or 0."""
        if self._lines[at].lstrip().startswith("<!--"):
            for end in range(at, len(self._lines)):
                line = self._lines[end].rstrip()
                if end > at and "<!--" in line:
                    break
                if "-->" in line:
                    is_last = line.find("-->") == len(line) - 3
                    return end + 1 if is_last and not cuts_saved_entry(self._lines, at, end) else 0
        return 0

    def _underline_level(self, at: int) -> int:
        under = self._lines[at + 1].rstrip() if at + 1 < len(self._lines) else ""
        if len(under) < 3 or BULLET.match(self._lines[at]) or FENCE.match(self._lines[at]):
            return 0
        return 1 if not under.strip("=") else 2 if not under.strip("-") else 0

    def _is_lead_in(self, at: int) -> bool:
        if not is_label(self._lines[at]):
            return False
        at = self._next_filled(at + 1)
        following = self._lines[at] if at < len(self._lines) else ""
        return following.rstrip() == GAP or bool(BULLET.match(following))

    def _next_filled(self, at: int) -> int:
        while at < len(self._lines) and not self._lines[at].strip():
            at += 1
        return at

    def _flag_interleaved(self, start: int, end: int) -> None:
        """Flag two entries that a merge interleaved. The first may begin in the previous entry."""
        for entry in self.entries[-2:]:
            if entry.end == end or (entry.end == start and not entry.stored_id):
                entry.parse_error = CONFLICT

    def _flag_conflicts(self) -> None:
        if not self.conflicts:
            return
        inside = {line for span in self.conflicts for line in span}
        for entry in self.entries:
            if not inside.isdisjoint(range(entry.start, entry.end)):
                entry.parse_error = CONFLICT
