"""The project's own tracked Markdown, ranked by section where it is. Nothing is copied."""

import re

from hotstate import git
from hotstate.bundle.context import Context
from hotstate.fs.files import Folder, TextFile
from hotstate.json_types import JsonObject
from hotstate.layout import BUNDLE, TEAM
from hotstate.search.rank import Ranking
from hotstate.text.invisible import visible
from hotstate.text.secrets import mask
from hotstate.text.strings import clip

MOST_BYTES = 4 << 20  # of all documents together
_SHOWN = 3
_EXCERPT_BYTES = 240
_OURS = rf"(?:^|/)(?:{BUNDLE}|{TEAM}|skills/supplementary-memory)/"
_FENCE_OR_HEADING = re.compile(r" {0,3}(?:(`{3,}|~{3,})|(#{1,6}) +(.*))")

_BLOCK_COMMENT = r"(?ms)^ {0,3}<!--.{0,20000}?-->"


class Section:
    def __init__(self, file: str, line: int, heading: str, lines: list[str]) -> None:
        self.file, self.line, self.heading = file, line, heading
        self.text = "\n".join(lines)
        self.excerpt = ""  # the line that is most like the query

    def to_json(self) -> JsonObject:
        place = {"file": self.file, "line": self.line}
        return place | {"heading": mask(self.heading), "excerpt": self.excerpt}


def search_documents(context: Context, query: str) -> tuple[list[Section], dict[str, list[str]]]:
    """The best section of each of the best few files; and by the reason, the skipped files."""
    sections, skipped = _read_sections(context.workspace) if context.checkout else ([], {})
    texts = [f"{section.file} {section.heading}\n{section.text}" for section in sections]
    best: dict[str, Section] = {}
    covered: set[tuple[str, str]] = set()  # their sections: another file with one is a copy
    for position in Ranking(query, texts).hits:
        section = sections[position]
        if len(best) == _SHOWN:
            break
        if section.file not in best and (section.heading, section.text) not in covered:
            best[section.file] = section
            covered |= {(s.heading, s.text) for s in sections if s.file == section.file}
    for section in best.values():
        shown = re.sub(r"(?s)<!--.*?-->", "", mask(visible(section.text)))
        lines = list(filter(None, map(str.strip, shown.split("\n")))) or [""]
        section.excerpt = clip(lines[(Ranking(query, lines).hits or [0])[0]], _EXCERPT_BYTES)
    return list(best.values()), skipped


def tracked_documents(workspace: str) -> list[str]:
    names = dict.fromkeys(git.names(workspace, "ls-files", "--", "*.md", "*.mdx", "*.markdown"))
    return [name for name in names if not re.search(_OURS, name)]


def _read_sections(workspace: str) -> tuple[list[Section], dict[str, list[str]]]:
    """Over the limit, the largest files are skipped: they are mostly logs or generated."""
    folder = Folder(workspace)
    sizes = {name: folder.size(name) for name in tracked_documents(workspace)}
    sections, total = [], 0
    skipped: dict[str, list[str]] = {}
    for name in sorted(sizes, key=sizes.__getitem__):
        total += sizes[name]
        if total > MOST_BYTES:
            skipped.setdefault(f"only {MOST_BYTES >> 20} MB are searched", []).insert(0, name)
        elif (file := TextFile(folder.read_if_possible(name))).is_utf8:  # a link is not read
            sections += _split(name, file.text)
        else:
            skipped.setdefault("only UTF-8 is read", []).append(name)
    return sections, skipped


def _split(name: str, text: str) -> list[Section]:
    """A block comment is blanked first, because it may hold headings."""
    text = re.sub(_BLOCK_COMMENT, lambda comment: "\n" * comment[0].count("\n"), text)
    sections, lines = [], text.split("\n")
    trail: list[tuple[int, str]] = []
    heading_at, start, fence = 0, 0, ""
    for at, line in enumerate([*lines, None]):
        match = _FENCE_OR_HEADING.match(line or "")
        if match and match[1]:
            fence = "" if fence and match[1].startswith(fence) else fence or match[1]
        elif line is None or (match and not fence):
            level = len(match[2]) if match else 0
            is_lone_heading = trail and level <= trail[-1][0]  # it says all that there is
            if is_lone_heading or any(map(str.strip, lines[start:at])):
                heading = " > ".join(title for _, title in trail)
                sections.append(Section(name, heading_at + 1, heading, lines[start:at]))
            if match:
                trail = [*(part for part in trail if part[0] < level), (level, match[3].strip())]
            heading_at, start = at, at + 1
    return sections
