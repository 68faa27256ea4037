"""Where one piece of work stands: a state file's four sections, and whatever else it holds."""

import re

from hotstate.bundle.tasks import BLANK_TASK, Stamp, content_hash, stamp_lines
from hotstate.entry import SECRET, Entry
from hotstate.errors import UserError
from hotstate.json_types import JsonObject
from hotstate.markdown.boilerplate import STATE_SECTIONS, is_placeholder
from hotstate.markdown.comment import format_comment
from hotstate.markdown.document import Document, format_entry
from hotstate.markdown.front_matter import front_matter_end
from hotstate.markdown.reader import Outline
from hotstate.markdown.sections import LEAD_IN, Heading
from hotstate.text.secrets import find_secret
from hotstate.text.words import has_fragment, text_key

TITLES = {
    "objective": "Objective",
    "work": "Current work",
    "next": "Next action",
    "todo": "Unresolved",
}
_NOTHING = ("none", "nothing", "n/a", "なし", "特になし")
_TEXT_SECTIONS = ("objective", "work", "next", "notes")
_BOX = r"^\[[ \xa0\u3000xX]\](?!\()\s*"
_BEFORE_BOX = r"^([ \t>]{0,40}(?:(?:[-*+]|\d{1,3}[.)]) +)?)"
_NESTED_BOX = rf"(?m){_BEFORE_BOX}\[[ \xa0\u3000]\]"
_ANY_BOX = rf"{_BEFORE_BOX}\[[ \xa0\u3000xX]\]"


class StateView:
    """A state's texts, with secrets masked."""

    def __init__(self, workstream: str, texts: dict[str, list[str]]) -> None:
        self.workstream = workstream
        self.objective = "\n".join(texts["objective"])
        self.work = "\n".join(texts["work"])
        self.next = "\n".join(texts["next"])
        self.open, self.done, self.notes = texts["open"], texts["done"], texts["notes"]

    @staticmethod
    def from_json(data: JsonObject) -> "StateView":
        """Read a state from the journal, which may have been damaged."""
        texts = {}
        for key in ("objective", "work", "next", "open", "done", "notes"):
            value = data.get(key) or []
            texts[key] = list(map(str, value)) if isinstance(value, list) else [str(value)]
        return StateView(str(data.get("workstream")), texts)

    def to_json(self) -> JsonObject:
        return dict(vars(self))

    @property
    def subject(self) -> str:
        """What the task is about, from whichever text it has."""
        texts = [self.objective, self.next, self.work, *self.open, *self.notes]
        return next(filter(None, texts), "")

    def lines(self) -> list[str]:
        fields = {"objective": self.objective, "work": self.work, "next": self.next}
        lines = [f"{TITLES[field]}: {text}" for field, text in fields.items() if text]
        lines += [f"[ ] {text}" for text in self.open]
        lines += [f"[x] {text}" for text in self.done]
        lines += [f"Note: {text}" for text in self.notes]
        return [line.replace("\n", "\n    ") for line in lines]


class State:
    def __init__(self, workstream: str, document: Document) -> None:
        self.workstream, self.document = workstream, document
        self._sections: dict[str, list[Entry]] = {}
        self._sorted_from: Outline | None = None

    def section(self, field: str) -> list[Entry]:
        """The entries of one section. "notes" stands for everything outside the four sections."""
        if self._sorted_from is not self.document.outline:
            self._sections = {name: [] for name in (*TITLES, "notes")}
            spans = self._spans()
            for entry in self.document.entries:
                section = next((name for name, span in spans if entry.start in span), "notes")
                if entry.stands_for and section in ("todo", "notes"):
                    continue  # it is read out with each of the boxes that it introduces
                if entry.text.lower().strip("().。") not in _NOTHING:
                    self._sections["todo" if _is_item(entry, section) else section].append(entry)
            self._sorted_from = self.document.outline
        return self._sections[field]

    def todos(self, done: bool) -> list[Entry]:
        """An unticked box is open under any heading, even inside the text of another field."""
        items = [entry for entry in self.section("todo") if _is_done(entry) == done]
        if not done:
            texts = (e for field in ("objective", "work", "next") for e in self.section(field))
            items += [entry for entry in texts if _holds_open_box(entry.text)]
        return items

    def is_open(self) -> bool:
        return bool(self.todos(done=False) or any(map(self.section, _TEXT_SECTIONS)))

    def view(self) -> StateView:
        texts = {key: [e.masked(label(e)) for e in self.section(key)] for key in _TEXT_SECTIONS}
        for key, done in (("open", False), ("done", True)):
            texts[key] = [entry.masked(label(entry, boxes=False)) for entry in self.todos(done)]
        return StateView(self.workstream, texts)

    def set(self, field: str, text: str, meta: dict[str, str]) -> None:
        if [label(entry) for entry in self.section(field)] == ([text] if text else []):
            return
        self._keep_introductions(field)
        target = self._span(field)
        lines, outline = self.document.lines, self.document.outline
        items = self.section("todo")  # those under this heading were not named, so they stay
        replaced = [entry for entry in outline.entries if entry not in items]
        owned = {at for entry in replaced for at in range(entry.start, entry.end)}
        titles = {title for entry in items for title in entry.context}
        headings = [heading for heading in outline.headings if heading.title not in titles]
        owned |= {at for heading in headings for at in range(heading.start, heading.end)}
        spans = [span for name, span in self._spans() if name == field]
        for span in reversed(spans):  # if the section is there twice, only one gets the text
            is_target = span.start == target.start
            block = format_entry(Entry("state", text, meta=meta)) if text and is_target else []
            gap = [""] if span.stop < len(self.document.lines) else []
            remarks = [lines[at] for at in span if at not in owned and lines[at].strip()]
            remarks = [line for line in remarks if not is_placeholder(line)]
            has_items = any(entry.start in span for entry in items)
            block = block + remarks if has_items else remarks + block
            self.document.splice(span.start, span.stop, (["", *block] if block else []) + gap)

    def _keep_introductions(self, field: str) -> None:
        """Boxes outlast their section's text. What introduced them stays as their label."""
        for entry in reversed(self.section(field)):
            if entry.gives_context:
                self.document.splice(entry.start, entry.end, [" ".join(entry.text.split()) + ":"])

    def add_todo(self, text: str, meta: dict[str, str]) -> None:
        item = Entry("state", "[ ] " + text, meta=meta)
        if any(unboxed(entry.text) == text for entry in self.todos(done=False)):
            return
        for entry in self.todos(done=True):
            if unboxed(entry.text) == text:
                self.document.replace(entry, item)
                return
        span = self._span("todo")
        outline = self.document.outline
        starts = [heading.start for heading in outline.headings]
        starts += [entry.start for entry in outline.entries if entry.gives_context]
        # Above any heading or introduction of the user's, such as "Done earlier".
        at = min((start for start in starts if start in span), default=span.stop)
        while at > span.start and not self.document.lines[at - 1].strip():
            at -= 1
        lead = [""] if at == span.start else []
        gap = [""] if at < span.stop and self.document.lines[at].strip() else []
        self.document.splice(at, at, lead + format_entry(item) + gap)

    def tick(self, entry: Entry, fragment: str) -> None:
        """Tick the nested item that `fragment` names, or else the item with all that is in it."""
        lines, wanted = entry.text.split("\n"), text_key(re.sub(_ANY_BOX, "", fragment))
        boxes = [at for at, line in enumerate(lines) if at == 0 or re.match(_ANY_BOX, line)]
        keys = {at: text_key(re.sub(_ANY_BOX, "", lines[at])) for at in boxes}
        still_open = [at for at in boxes if at == 0 or _holds_open_box(lines[at])]
        named = [at for at in boxes if keys[at] == wanted]
        for group in (still_open, boxes):
            named = named or [at for at in group if has_fragment(keys[at], wanted)]
        named = [at for at in named if at in still_open] or named[:1] or [0]
        if len(named) > 1:
            listed = "".join(f"\n  {entry.masked(lines[at].strip())[:100]}" for at in named[:8])
            raise UserError(f"{fragment!r} matches {len(named)} items. Name one exactly:{listed}")
        for at in range(1, len(lines)) if named == [0] else named:
            lines[at] = re.sub(_NESTED_BOX, r"\1[x]", lines[at])
        if named == [0] and entry in self.section("todo"):
            lines[0] = "[x] " + unboxed(lines[0])
        self.document.replace(entry, Entry("state", "\n".join(lines), meta=entry.meta))

    def done_next_action(self) -> list[Entry]:
        """The part of the next action that only repeats a ticked item."""
        done = {text_key(unboxed(entry.text)) for entry in self.todos(done=True)}
        return [entry for entry in self.section("next") if text_key(entry.text) in done]

    def clear(self) -> None:
        self.document.replace_lines(BLANK_TASK)

    def write_stamp(self, stamp: Stamp) -> None:
        """Record when, where and by whom this text was saved, under the file's title."""
        lines = self.document.lines
        old = stamp_lines(lines)
        comment = format_comment(stamp.fields() | {"sum": content_hash(lines)})
        if not old:
            at = front_matter_end(lines)
            if at < len(lines) and lines[at].startswith("# "):
                at += 1
            self.document.splice(at, at, [comment])
        elif lines[old.start] != comment:
            self.document.splice(old.start, old.stop, [comment])

    def _span(self, field: str) -> range:
        """The lines of a section, which is added if the file lacks it.

        One that is under a heading such as "Old plan" does not count: new text is not part of that.
        """
        if not self.document.lines:
            self.clear()
        for name, span in self._spans():
            if name == field and not self._titles_above(span.start):
                return span
        end = len(self.document.lines)
        is_under_title = any(title.level == 1 for title in self._titles_above(end))
        title = ["", BLANK_TASK[0]] if is_under_title else []
        self.document.splice(end, end, [*title, "", f"## {TITLES[field]}"])
        return self._spans()[-1][1]

    def _titles_above(self, line: int) -> list[Heading]:
        """The user's own headings that are in force at a line."""
        stack: list[Heading] = []
        for heading in self.document.outline.headings:
            if heading.start < line and heading.level < LEAD_IN:
                stack = [*(outer for outer in stack if outer.level < heading.level), heading]
        return [heading for heading in stack if heading.meaningful]

    def _spans(self) -> list[tuple[str, range]]:
        spans: list[tuple[str, range]] = []
        level = 0
        for heading in self.document.outline.headings:
            field = STATE_SECTIONS.get(heading.title.lower().rstrip(":："))
            if heading.level == LEAD_IN and level:
                continue
            if level and (field or heading.level <= level):
                name, span = spans.pop()
                spans.append((name, range(span.start, heading.start)))
                level = 0
            if field:
                spans.append((field, range(heading.end, len(self.document.lines))))
                level = heading.level
        return spans


def label(entry: Entry, boxes: bool = True) -> str:
    """An entry of a state as it is read out, with its heading."""
    text = entry.text if boxes else unboxed(entry.text)
    return f"{entry.heading}: {text}" if entry.heading else text


def count_open(items: list[str]) -> int:
    """An item with boxes under it counts once for each of those that is open."""
    return sum(len(re.findall(_NESTED_BOX, unboxed(item))) or 1 for item in items)


def without_done_lines(text: str) -> str:
    return re.sub(r"\n[ \t]*(?:[-*+]|\d{1,3}[.)]) \[[xX]\].*(?=\n(?![ \t]{4})|$)", "", text)


def unboxed(text: str) -> str:
    return re.sub(_BOX, "", text) if text.startswith("[") else text


def _holds_open_box(text: str) -> bool:
    return "[" in text and bool(re.search(_NESTED_BOX, text))


def reason_to_withhold(entry: Entry) -> str:
    is_secret = "secret" not in entry.meta and find_secret(label(entry))
    return entry.parse_error or (SECRET if is_secret else "")


def _is_item(entry: Entry, section: str) -> bool:
    return unboxed(entry.text) != entry.text or (section == "notes" and _holds_open_box(entry.text))


def _is_done(entry: Entry) -> bool:
    if _holds_open_box(entry.text):
        return False
    if unboxed(entry.text) != entry.text:
        return not entry.text[1].isspace()
    return without_done_lines(entry.text) != entry.text  # a title over items that are all done
