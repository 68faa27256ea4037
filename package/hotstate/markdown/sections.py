"""The context of an entry: the headings, tags and introductions that are in force above it."""

from hotstate.markdown.entry import Entry
from hotstate.markdown.record import Field, banner_as_field, fields_of, section_as_field, summarize

# Levels below the six of Markdown's headings.
LEAD_IN = 7  # a label, such as "Never do these:"
INTRODUCTION = 8  # a paragraph or an item that a list follows; it is also an entry
TAG = -1  # only its closing tag ends it
_LONGEST_TITLE = 1000  # a title is repeated with each of its entries
_RECORD_KINDS = ("decision", "candidate", "reference")
_ENTRIES_SEARCHED = 40
_STATUS_LINES = 3  # "Superseded by ..." is often added below "Accepted"


class Heading:
    def __init__(self, title: str, level: int, start: int, end: int, meaningful: bool) -> None:
        self.title, self.level, self.start, self.end = title[:_LONGEST_TITLE], level, start, end
        self.meaningful = meaningful  # it is part of its entries' context
        self.closed_by = ""  # a tag's name; or for an item, the marker of its own list
        self.takes_paragraphs = False  # a label that introduces paragraphs, not a list
        self.first_entry = 0
        self.own_entries_end = -1  # where the entries of its first subsection begin
        self.fields: list[Field] = []  # those that its subsections stand for
        self.subsections = 0


class Sections:
    """A stack of headings. Closing one adds its record's fields to the context of its entries."""

    def __init__(self, entries: list[Entry], kind: str) -> None:
        self._entries, self._kind = entries, kind
        self.open: list[Heading] = []
        self.context: tuple[str, ...] = ()
        self.heading = ""  # the context, as one text
        self._file = Heading("", 0, 0, 0, meaningful=False)

    @property
    def innermost_level(self) -> int:
        return self.open[-1].level if self.open else 0

    def push(self, heading: Heading) -> None:
        heading.first_entry = len(self._entries)
        if 0 < heading.level < LEAD_IN:
            parent = self._record()
            parent.subsections += 1
            if parent.own_entries_end < 0:
                parent.own_entries_end = len(self._entries)
        self.open.append(heading)
        self._update()

    def close(self, level: int) -> None:
        """Close the headings of this level and below it, but none outside the innermost tag."""
        while self.open and self.open[-1].level >= level:
            self._pop()

    def close_innermost(self) -> None:
        self._pop()

    def close_tag(self, name: str) -> None:
        while any(heading.level == TAG and heading.closed_by == name for heading in self.open):
            if self._pop().closed_by == name:
                return

    def close_all(self) -> None:
        while self.open:
            self._pop()
        self._add_fields(self._file, 0)

    def _record(self) -> Heading:
        return next((h for h in reversed(self.open) if 0 < h.level < LEAD_IN), self._file)

    def _pop(self) -> Heading:
        heading = self.open.pop()
        self._update()
        if 0 < heading.level < LEAD_IN and self._kind != "state":
            self._add_fields(heading, len(self.context))
            self._offer_as_field(heading)
        return heading

    def _update(self) -> None:
        self.context = tuple(heading.title for heading in self.open if heading.meaningful)
        self.heading = " > ".join(self.context)

    def _offer_as_field(self, section: Heading) -> None:
        """`## Status` with "Rejected" under it is a field of the record above it."""
        count, record = len(self._entries) - section.first_entry, self._record()
        if not count or section.subsections:
            return
        entries = self._entries[section.first_entry : section.first_entry + _STATUS_LINES]
        entries = entries[:1] + [entry for entry in entries[1:] if not entry.added]
        field = section_as_field(section.title, "; ".join(entry.text for entry in entries))
        is_early = count == 1 and record.subsections <= 2 and record.meaningful
        if field and (field.is_status or (is_early and self._kind in _RECORD_KINDS)):
            record.fields.append(field)
            for entry in entries:
                entry.gives_context = True

    def _add_fields(self, record: Heading, depth: int) -> None:
        if len(self._entries) - record.first_entry < 2 or self._kind == "state":
            return
        end = len(self._entries) if record.own_entries_end < 0 else record.own_entries_end
        own = self._entries[record.first_entry : min(end, record.first_entry + _ENTRIES_SEARCHED)]
        found = {entry: self._fields_in(entry, record) for entry in own}
        summary = summarize([*record.fields, *(f for fields in found.values() for f in fields)])
        if not summary or record.title.endswith(f"({summary})"):
            return
        title = f"{record.title} ({summary})" if record.meaningful else f"({summary})"
        for entry in self._entries[record.first_entry :]:
            if record.meaningful or not entry.added:  # a command saved the others, to stand alone
                rest = depth + record.meaningful
                entry.set_context((*entry.context[:depth], title, *entry.context[rest:]))
        for entry, fields in found.items():
            is_whole = fields_of(entry.text)[1] and all(f.value in summary for f in fields)
            if fields and is_whole and not entry.stands_for:
                entry.stands_for = entry.context
            entry.gives_context |= bool(fields)

    def _fields_in(self, entry: Entry, record: Heading) -> list[Field]:
        """`Port: 80` in a list of facts is a fact, and says nothing about the others."""
        if entry.added and not record.meaningful:
            return []
        fields, has_nothing_else = fields_of(entry.text)
        is_record = record.meaningful and self._kind in _RECORD_KINDS
        banner = banner_as_field(entry.text) if is_record and record.subsections else None
        if banner and not fields and not entry.added:
            return [banner]
        if has_nothing_else and is_record:
            may_be_plain = self._kind == "decision" or record.level == 1
            return [field for field in fields if field.is_marked or field.is_status or may_be_plain]
        is_about_itself = not has_nothing_else and not record.meaningful
        return [] if is_about_itself else [field for field in fields if field.is_status]
