"""The team's entries. Each is one file, with its headings, its text and a comment of fields."""

import re
from collections import Counter

from hotstate.entry import CONFLICT, Entry
from hotstate.fields import parse_fields
from hotstate.fs.files import UNDECODABLE, TextFile
from hotstate.layout import TEAM, TEAM_README
from hotstate.markdown import comment, syntax
from hotstate.markdown.comment import escape, parts_of, unescape
from hotstate.markdown.front_matter import context_of, front_matter_end, front_matter_of, scope_of
from hotstate.markdown.reader import Outline
from hotstate.text.invisible import visible
from hotstate.text.names import plain_words
from hotstate.text.strings import short_hash
from hotstate.text.words import normalize_letters

CONFLICT_MARKERS = "has git conflict markers, so it is not obeyed (resolve the conflict)"
_CONDITION_ON_ONE_ITEM = (
    "is not obeyed: a file is one entry, but one item has its own path or expiry (split the file)"
)
_WORDS_IN_A_NAME = 5
_LONGEST_WORDS = 40
_ONE_LINE = r"([^\W\d_][^<\n]*)\n\n<!-- (id=[^>\n]*)-->\n"


class Team:
    def __init__(self, files: dict[str, bytes]) -> None:
        self.read_errors: dict[str, str] = {}
        self._by_file: dict[str, Entry] = {}
        for name, data in files.items():
            self.take_in(name, TextFile(data))

    def take_in(self, name: str, file: TextFile) -> None:
        """Read one file, in the place of what it held before."""
        self._by_file.pop(name, None)
        if name == TEAM_README:
            return
        text = visible(file.text)
        if not file.is_utf8:
            self.read_errors[name] = UNDECODABLE
        elif ("<<<" in text or ">>>" in text) and has_conflict_markers(text.split("\n")):
            self.read_errors[name] = CONFLICT_MARKERS
        elif _has_condition_on_one_item(text):
            self.read_errors[name] = _CONDITION_ON_ONE_ITEM
        elif entry := parse_team_file(name.split("/")[1], text):
            entry.stored_in = name
            self._by_file[name] = entry

    def entries(self) -> list[Entry]:
        """Oldest first. A file that was written or copied by hand gets an id from its name."""
        named = {entry for entry in self._by_file.values() if entry.stored_id == id_in(entry.file)}
        # Two branches may have shared one entry in different words, and so under two names.
        wordings = Counter(own for own, _ in {(entry.id, entry.text) for entry in named})
        ids: set[str] = set()
        for entry in sorted(self._by_file.values(), key=lambda entry: entry not in named):
            entry.parse_error = CONFLICT if entry in named and wordings[entry.id] > 1 else ""
            if not entry.stored_id or (entry.stored_id in ids and not entry.parse_error):
                entry.stored_id = short_hash(entry.file)[:8]
            ids.add(entry.stored_id)
        return sorted(self._by_file.values(), key=lambda entry: entry.place)


def id_in(file: str) -> str:
    """The id that ends the name of a file that a command made."""
    return file[-11:-3]


def file_name_for(entry: Entry) -> str:
    """A few words and the id, in ASCII. An entry keeps the name that it first got."""
    words = plain_words(normalize_letters(entry.text[:400]))[:_WORDS_IN_A_NAME]
    start = "-".join(words)[:_LONGEST_WORDS].rstrip("-")
    end = entry.id if re.fullmatch("[0-9a-f]{8}", entry.id) else short_hash(entry.id)[:8]
    return f"{TEAM}/{entry.kind}/{start}-{end}.md" if start else f"{TEAM}/{entry.kind}/{end}.md"


def format_team_file(entry: Entry) -> list[str]:
    """The text is a paragraph. If it would then read differently, it is a list item."""
    titles = [f"{'#' * min(n, 6)} {escape(title)}" for n, title in enumerate(entry.context, 1)]
    headings = [line for title in titles for line in (title, "")]
    lines = "\n".join([escape(entry.text), *entry.remarks]).split("\n")
    plain = [*headings, *lines]
    read = parse_team_file(entry.kind, "\n".join(plain))
    if entry.number or not read or read.text != entry.text or has_conflict_markers(plain):
        marker = f"{entry.number or '-'} "
        indented = (line and " " * len(marker) + line for line in lines[1:])
        plain = [*headings, marker + lines[0], *indented]
    fields = {"id": entry.id, "added": entry.added, **entry.meta, "path": entry.value("path")}
    return [*plain, "", comment.format_comment(fields)]


def revised_team_file(lines: list[str], old: Entry, new: Entry) -> list[str]:
    """What a person wrote above the text stays as it is, unless it would then read differently."""
    kept = _without_our_comments(lines)[0].rstrip().split("\n")
    if new.text != old.text:
        start, alone = front_matter_end(kept), new.revised()
        while start < len(kept) and _is_above_the_text(kept[start]):
            start += 1
        alone.set_context(())
        alone.remarks = tuple(remark for remark in new.remarks if remark not in kept[:start])
        kept[start:] = format_team_file(alone)[:-2]  # without its comment
    kept += ["", comment.format_comment(new.fields())]
    read = parse_team_file(new.kind, "\n".join(kept))
    return kept if read and read.full_text == new.full_text else format_team_file(new)


def _is_above_the_text(line: str) -> bool:
    return not comment.split_hidden(line)[0].strip() or bool(syntax.HEADING.match(line))


def has_conflict_markers(lines: list[str]) -> bool:
    return any(line[:8].rstrip() in ("<<<<<<<", ">>>>>>>") for line in lines)


def _has_condition_on_one_item(text: str) -> bool:
    """It would hide the other items too. A comment at the start of a line is the whole file's."""
    if not re.search(r"[^\n]<!--", text):
        return False
    lines = [line for line in text.split("\n") if not line.startswith("<!--")]
    items = [entry for entry in Outline(lines, "policy").entries if not entry.is_paragraph]
    return len({(item.value("path"), item.expires) for item in items}) > 1


def parse_team_file(kind: str, text: str) -> Entry | None:
    """None if the file has no text."""
    if one_line := re.fullmatch(_ONE_LINE, text):  # as nearly all are, so take those fast
        return Entry(kind, one_line[1].rstrip(), *parts_of(parse_fields(one_line[2])))
    lines = text.split("\n")
    front_matter = front_matter_of(lines)
    body, fields = _without_our_comments(lines[front_matter_end(lines) :])
    body, remarks = comment.split_hidden(body)
    lines = body.split("\n")
    titles = [f"({about})"] if (about := context_of(front_matter)) else []
    while lines and (not lines[0].strip() or syntax.HEADING.match(lines[0])):
        titles += filter(None, [unescape(lines.pop(0).strip().lstrip("#").strip())])
    number = ""
    bullet = syntax.BULLET.match(lines[0]) if lines else None
    if bullet and all(syntax.indent(line) or not line.strip() for line in lines[1:]):
        number, width = bullet[1] or "", bullet.end()
        lines = [lines[0][width:], *(syntax.dedent(line, width) for line in lines[1:])]
    own_text = unescape("\n".join(lines).strip()) or (titles.pop() if titles else "")
    if not own_text:
        return None
    entry = Entry(kind, own_text, *parts_of(fields))
    entry.set_context(tuple(titles))
    entry.number, entry.remarks, entry.scope = number, tuple(remarks), scope_of(front_matter)
    return entry


def _without_our_comments(lines: list[str]) -> tuple[str, dict[str, str]]:
    kept: list[str] = []
    fields: dict[str, str] = {}
    at, is_code = 0, False
    while at < len(lines):
        rest, end = comment.join_wrapped(lines, at)
        line, found = comment.split_comment(lines[at] + rest)
        is_code ^= bool(syntax.FENCE.match(line))
        if found is not None and is_code and any(map(syntax.FENCE.match, lines[end:])):
            line, found, end = lines[at], None, at + 1  # it is part of an example
        fields |= found or {}
        if line.strip() or found is None:
            kept.append(line.rstrip())
        at = end
    return "\n".join(kept), fields
