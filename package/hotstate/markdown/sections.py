"""The context of an entry: the headings, tags and introductions that are in force above it."""

from itertools import takewhile

from hotstate.entry import Entry
from hotstate.markdown.record import Field, banner_as_field, fields_of, summarize

IMPORTED_LEAD_IN = 6  # `import` writes a lead-in as a heading of this level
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
        self.style = ""  # of a label; see `syntax.label_style`
        self.first_entry = 0
        self.fields: list[Field] = []  # those that its subsections stand for
        self.subsections: list[Heading] = []
        self.givers: list[Entry] = []  # the entries whose text is in the title
        self.field_givers: list[Entry] = []  # and those whose text is in `fields`


class Sections:
    """A stack of headings. Closing one adds its record's fields to the context of its entries."""

    def __init__(self, entries: list[Entry], kind: str) -> None:
        self._entries, self._kind = entries, kind
        self.open: list[Heading] = []
        self.context: tuple[str, ...] = ()
        self._lead_ins = 0
        self._givers: tuple[Entry, ...] = ()
        self._file = Heading("", 0, 0, 0, meaningful=False)

    @property
    def innermost_level(self) -> int:
        return self.open[-1].level if self.open else 0

    def add(self, entry: Entry) -> None:
        if self.context:
            entry.set_context(self.context)
            entry.lead_ins, entry.context_givers = self._lead_ins, self._givers
        self._entries.append(entry)

    def push(self, heading: Heading) -> None:
        heading.first_entry = len(self._entries)
        if 0 < heading.level < LEAD_IN:
            self._record().subsections.append(heading)
        self.open.append(heading)
        self._update()

    def close(self, level: int) -> None:
        """Close the headings of this level and below it, but none outside the innermost tag."""
        while self.open and self.open[-1].level >= level:
            self.close_innermost()

    def close_tag(self, name: str) -> None:
        while any(heading.level == TAG and heading.closed_by == name for heading in self.open):
            if self.close_innermost().closed_by == name:
                return

    def close_title(self, style: str) -> None:
        """Close the nearest label of this style, with the labels inside it."""
        labels = list(takewhile(lambda heading: heading.level == LEAD_IN, reversed(self.open)))
        styles = [label.style for label in labels]
        for _ in range(styles.index(style) + 1 if style in styles else 0):
            self.close_innermost()

    def close_all(self) -> None:
        while self.open:
            self.close_innermost()
        self._add_fields(self._file, 0)

    def _record(self) -> Heading:
        return next((h for h in reversed(self.open) if 0 < h.level < LEAD_IN), self._file)

    def close_innermost(self) -> Heading:
        heading = self.open.pop()
        self._update()
        if 0 < heading.level < LEAD_IN and self._kind != "state":
            self._add_fields(heading, len(self.context))
            self._offer_as_field(heading)
        return heading

    def _update(self) -> None:
        self.context = tuple(heading.title for heading in self.open if heading.meaningful)
        self._givers = tuple(entry for heading in self.open for entry in heading.givers)
        self._lead_ins = sum(h.meaningful and h.level >= IMPORTED_LEAD_IN for h in self.open)

    def _offer_as_field(self, section: Heading) -> None:
        """`## Status` with "Rejected" under it is a field of the record above it."""
        if section.subsections:
            return
        entries = self._entries[section.first_entry : section.first_entry + _STATUS_LINES]
        entries = entries[:1] + [entry for entry in entries[1:] if not entry.added]
        field = Field(section.title, "; ".join(entry.text for entry in entries))
        if entries and self._carries_over(field):
            self._record().fields.append(field)
            self._record().field_givers += entries
            for entry in entries:
                entry.gives_context = True

    def _carries_over(self, field: Field) -> bool:
        if self._kind in _RECORD_KINDS:
            return field.is_status or field.is_date
        return field.suspends  # "Status: green" in a list of facts says nothing about the others

    def _add_fields(self, record: Heading, depth: int) -> None:
        if len(self._entries) - record.first_entry < 2 or self._kind == "state":
            return
        end = record.subsections[0].first_entry if record.subsections else len(self._entries)
        own = self._entries[record.first_entry : min(end, record.first_entry + _ENTRIES_SEARCHED)]
        found = {entry: self._fields_in(entry, record) for entry in own}
        summary = summarize([*record.fields, *(f for fields in found.values() for f in fields)])
        if not summary or record.title.endswith(f"({summary})"):
            return
        title = f"{record.title} ({summary})" if record.meaningful else f"({summary})"
        givers = (*record.field_givers, *(entry for entry, fields in found.items() if fields))
        for entry in self._entries[record.first_entry :]:
            if record.meaningful or not entry.added:  # a command saved the others, to stand alone
                rest = depth + record.meaningful
                entry.set_context((*entry.context[:depth], title, *entry.context[rest:]))
                entry.context_givers += givers
        for entry, fields in found.items():
            written, has_nothing_else = fields_of(entry.text)
            is_whole = has_nothing_else and all(field.value in summary for field in written)
            if fields and is_whole and not entry.stands_for:
                entry.stands_for = entry.context
            entry.gives_context |= bool(fields)

    def _fields_in(self, entry: Entry, record: Heading) -> list[Field]:
        if entry.added and not record.meaningful:
            return []
        fields, has_nothing_else = fields_of(entry.text)
        is_record = record.meaningful and self._kind in _RECORD_KINDS
        if is_record and record.subsections and not fields and not entry.added:
            return list(filter(None, [banner_as_field(entry.text)]))
        if not has_nothing_else and not (entry.is_paragraph and record.meaningful):
            return []  # they are about this entry alone
        return [f for f in fields if self._carries_over(f) and (is_record or f.is_status)]
