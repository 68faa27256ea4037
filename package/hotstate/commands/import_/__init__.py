"""Bring another tool's notes in: as candidates, or with `--as` as the user's own entries."""

from dataclasses import dataclass

from hotstate.bundle.context import Context
from hotstate.commands.common.render import entries_json, with_notices
from hotstate.commands.common.result import Result
from hotstate.commands.common.transaction import save
from hotstate.commands.common.validation import checked_kind, checked_text, secret_field
from hotstate.commands.import_.sources import Source, read_sources
from hotstate.json_types import JsonObject
from hotstate.layout import plural
from hotstate.markdown.entry import Entry
from hotstate.markdown.field_table import FIELDS
from hotstate.memory.draft import Draft
from hotstate.text.strings import counted
from hotstate.text.words import statement_key


@dataclass(frozen=True)
class Imported(Result):
    kind: str
    entries: list[Entry]
    known: int  # how many were in the memory already
    notices: list[str]

    def to_json(self) -> JsonObject:
        return {"entries": entries_json(self.entries), "known": self.known, "notices": self.notices}

    def describe(self) -> str:
        known = f" ({self.known} known already)" if self.known else ""
        lines = [f"Imported {counted(len(self.entries), self.kind, plural(self.kind))}{known}."]
        if self.entries and self.kind == "candidate":
            lines.append("See them with `list candidate`; adopt some with `promote ENTRY... KIND`.")
        return with_notices(lines, self.notices)


def run(
    context: Context, file: str, kind: str = "candidate", allow_secret: bool = False
) -> Imported:
    kind = checked_kind(kind)
    sources = read_sources(file, kind, allow_secret)
    entries, saved = save(context, "import", lambda draft: _add(draft, sources, kind, allow_secret))
    total = sum(len(source.entries) for source in sources)
    warnings = [source.warning for source in sources if source.warning]
    return Imported(kind, entries, total - len(entries), warnings + saved.notices)


def _add(draft: Draft, sources: list[Source], kind: str, allow_secret: bool) -> list[Entry]:
    # What was only a candidate is not yet known as the user's own.
    others = [e for e in draft.live() if kind == "candidate" or e.kind != "candidate"]
    known = set(map(_identity, others))
    added = []
    for source in sources:
        for found in source.entries:
            if _identity(found) in known:
                continue
            known.add(_identity(found))
            # A candidate is promoted alone, so its context goes into its text.
            text = found.full_text if kind == "candidate" else found.text
            fields = {key: found.value(key) for key, field in FIELDS.items() if field.imported}
            fields["source"] = f"import:{source.name}"
            fields |= secret_field(found.full_text, *fields.values()) if allow_secret else {}
            entry = draft.new_entry(kind, checked_text(draft, text, allow_secret), fields)
            if kind != "candidate":
                entry.number = found.number
                entry.set_context(found.context)
            draft.log_event("imported", entry)
            added.append(entry)
    draft.add_all(added)
    return added


def _identity(entry: Entry) -> tuple[str, ...]:
    return statement_key(entry.full_text), *entry.paths
