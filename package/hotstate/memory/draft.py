"""Changes to a store, gathered in memory and then written together."""

import hashlib
import os

from hotstate import layout
from hotstate.bundle.snapshot import Snapshot
from hotstate.errors import UserError
from hotstate.fs.atomic import Replacement, replace_files
from hotstate.json_types import JsonObject
from hotstate.markdown.document import Document
from hotstate.markdown.entry import CONFLICT, DUPLICATE, RETIRED, Entry
from hotstate.memory import journal
from hotstate.memory.retirements import with_lines
from hotstate.memory.store import Store
from hotstate.text.dates import today
from hotstate.text.strings import short_hash


class Draft(Store):
    def __init__(self, snapshot: Snapshot) -> None:
        super().__init__(snapshot)
        self.record: JsonObject = {"events": []}
        self.notices: list[str] = []
        self.fresh: list[Entry] = []  # those that describe the project as it is now
        self._ids: set[str] = set()
        self._replaced: dict[str, bytes | None] = {}

    def new_id(self) -> str:
        self._ids = self._ids or {entry.stored_id for entry in self.entries}
        new_id = os.urandom(4).hex()
        while new_id in self._ids:
            new_id = os.urandom(4).hex()
        self._ids.add(new_id)
        return new_id

    def new_entry(self, kind: str, text: str, fields: dict[str, str]) -> Entry:
        """An entry with a new id and today's date. It is not yet in any file."""
        meta = {key: value for key, value in fields.items() if value}
        return Entry(kind, text, "", self.new_id(), today(), meta)

    def log_event(self, what: str, entry: Entry, **details: object) -> None:
        """Put an event in the journal, for `log` and `report`."""
        event = {"what": what, "id": entry.id, "kind": entry.kind, "text": entry.text, **details}
        self.record["events"].append(event)
        if entry.date == today() and what not in ("forgotten", "replaced"):
            self.fresh.append(entry)

    def anchor_anew(self, entry: Entry) -> None:
        """The entry was checked against the project as it is now. `undo` puts its anchors back."""
        self.fresh.append(entry)
        if row := self.anchors.rows.pop(entry.anchor_key, ""):
            self.record.setdefault("anchors", {})[entry.anchor_key] = row

    def log_final_change(self, what: str) -> None:
        """Journal a change that was written past this draft. `undo` stops at it."""
        self.record["events"].append({"what": what})
        self.record["final"] = True

    def add(self, entry: Entry) -> None:
        self._choose_file(entry)
        self._append(entry.file, layout.plural(entry.kind).title(), entry)

    def add_all(self, entries: list[Entry]) -> None:
        """Add entries of one kind, under headings that spell out their contexts."""
        if not any(entry.context or entry.number for entry in entries):
            for entry in entries:
                self.add(entry)
            return
        for entry in entries:
            self._choose_file(entry)
        self.check_writable(entries[0].file)
        self.document(entries[0].file).append_with_context(entries)
        self.invalidate()

    def rewrite(self, old: Entry, new: Entry | None) -> None:
        """Replace or remove `old`, and drop the lines that only repeat it."""
        document, key = self.document(old.file), old.duplicate_key()
        outline = document.outline
        same = [e for e in document.entries if e.text == old.text and e.duplicate_key() == key]
        same = [entry for entry in same if entry.start != old.start and not entry.number]
        earlier = [entry for entry in same if entry.start < old.start]
        document.remove([entry for entry in same if entry.start > old.start])
        stored = document.entry_at(old.start)
        document.replace(stored, new)
        document.remove(earlier)
        is_local = document.outline is outline and not same and not stored.withheld_reason
        if is_local:
            self.swap(stored, new)
        else:
            self.invalidate()

    def archive(self, entry: Entry) -> None:
        self._append(layout.ARCHIVE, "Archived entries", archived_copy(entry, "retired"))

    def retire(self, entry: Entry) -> None:
        self.archive(entry)
        self.rewrite(entry, None)

    def resolve_conflict(self, winner: Entry) -> Entry:
        """Archive the versions that conflict with `winner`, and return it as it then stands."""
        if winner.withheld_reason != CONFLICT:
            return winner
        for conflicting in self.live():
            if conflicting.chain_id == winner.chain_id and conflicting.text != winner.text:
                self.log_event("replaced", conflicting)
                self.retire(self.current(conflicting))
        return self.current(winner)

    def current(self, entry: Entry) -> Entry:
        """Find `entry` again after a change, which makes new objects. If it is gone, return it."""
        same = [e for e in self.entries if e.text == entry.text and e.id == entry.id]
        same.sort(key=lambda e: (e.kind != entry.kind, e.withheld_reason in (DUPLICATE, RETIRED)))
        return same[0] if same else entry

    def contents(self) -> dict[str, tuple[bytes | None, bytes | None]]:
        """Each changed file's old and new bytes, in the order in which to write them."""
        changed = sorted((d for d in self.documents.values() if d.is_changed), key=_write_order)
        contents = {
            document.name: (document.file.data, self._encode(document)) for document in changed
        }
        for document in changed:
            if document.file.guess_warning and document.encode()[1]:
                contents = self.copy_of_original(document) | contents
        if retirements := self._retirements_after(changed):
            contents[layout.RETIREMENTS] = (self.snapshot.files[layout.RETIREMENTS], retirements)
        return contents

    def copy_of_original(self, document: Document) -> dict[str, tuple[bytes | None, bytes | None]]:
        """Before a conversion to UTF-8: if the encoding was guessed wrongly, only this is right."""
        data = document.file.data or b""
        stem = document.name.rpartition("/")[2].removesuffix(".md")
        name = f"archive/{stem}-{hashlib.sha256(data).hexdigest()[:12]}.md"
        self.notices.append(f"The original bytes of {document.name} are kept in {name}.")
        return {name: (self.context.bundle.read(name), data)}

    def commit(self, action: str) -> None:
        contents, bundle = self.contents(), self.context.bundle
        self.invalidate()
        if contents or self.record.keys() & {"undoes", "final", "anchors", "kept"}:
            files = {name: _reversible(d) for name, d in self.documents.items() if name in contents}
            replacements = [Replacement(bundle.path(n), *pair) for n, pair in contents.items()]
            record = journal.new_record(action) | self.record | {"files": files}
            with journal.recorded(bundle, record):
                replace_files(replacements)
            if self.snapshot.shares_on_request and (
                team := list(filter(self.is_team_file, contents))
            ):
                self.notices.append(
                    f"This changed the team's {', '.join(team)}. It reaches them with your next "
                    f"commit of {layout.BUNDLE}."
                )
            self._replaced = {name: old for name, (old, _) in contents.items()}
            self._adopt({name: new for name, (_, new) in contents.items()})

    def before_changes(self) -> Store:
        """The memory as it was before the commit."""
        store = Store(self.snapshot.with_files(self._replaced))
        store.documents = {n: d for n, d in self.documents.items() if n not in self._replaced}
        return store

    def _choose_file(self, entry: Entry) -> None:
        """On a branch from before sharing, a new shared file would block the checkout back."""
        is_held_back = self.snapshot.shares_on_request and not entry.is_published
        entry.is_kept_private = entry.kind in layout.SHARED_KINDS and (
            entry.is_kept_private or is_held_back or self.snapshot.is_off_branch
        )
        entry.is_published = self.is_team_file(entry.file)

    def _append(self, name: str, title: str, entry: Entry) -> None:
        self.check_writable(name)
        document = self.document(name)
        if not document.lines:
            document.splice(0, 0, [f"# {title}", ""])
        outline = document.outline
        document.append(entry)
        if name != layout.ARCHIVE and document.outline is outline:
            self.swap(None, entry)
        elif name != layout.ARCHIVE:
            self.invalidate()

    def _encode(self, document: Document) -> bytes | None:
        """Returns None for a workstream with no lines left, whose file is removed."""
        self.check_writable(document.name)
        is_workstream = document.name.startswith("state/")
        if (
            is_workstream
            and not document.lines
            and document.name != layout.state_file(layout.DEFAULT_WORKSTREAM)
        ):
            return None
        data, converted = document.encode()
        if len(data) > layout.MAX_FILE_BYTES or len(document.lines) > layout.MAX_FILE_LINES:
            limit = f"{layout.MAX_FILE_BYTES >> 20} MB or {layout.MAX_FILE_LINES:,} lines"
            raise UserError(
                f"{document.name} would pass the limit of {limit}. "
                "Nothing was saved; move part of it to references/."
            )
        if document.file.guess_warning:
            self.notices.append(f"{document.name} {document.file.guess_warning}.")
        if converted:
            self.notices.append(f"{document.name} is now UTF-8: its encoding can't hold the text.")
        return data

    def _retirements_after(self, changed: list[Document]) -> bytes | None:
        """The new `retired.txt`. Returns None if the bundle is private or nothing was retired."""
        self.check_writable(layout.RETIREMENTS)
        record = self.snapshot.files.get(layout.RETIREMENTS)
        shared = [document for document in changed if document.name in layout.SHARED_MEMORY]
        if record is None or not shared:
            return None
        before = [e for d in shared for e in Document(d.name, d.file, d.kind).entries]
        lines = self.retirements.lines_for(before, [e for d in shared for e in d.entries])
        return with_lines(record, lines) if lines else None

    def _adopt(self, contents: dict[str, bytes | None]) -> None:
        """Update the snapshot with what was just written, so that nothing is parsed again."""
        for name, data in contents.items():
            if not name.startswith("archive/"):
                self.snapshot.update(name, data)
        self.snapshot.read_watched()
        self.read_retirements()
        self.invalidate()


def archived_copy(entry: Entry, date_field: str) -> Entry:
    """The archive has one file for all kinds, and no headings, so fields say what they would."""
    copy = entry.revised(None, "", under=entry.heading, path=entry.value("path"))
    copy.meta |= {date_field: today(), "kind": entry.kind}
    copy.number = ""
    return copy


def lines_hash(lines: list[str]) -> str:
    return short_hash("\n".join(lines))


def _reversible(document: Document) -> JsonObject:
    before = short_hash(document.text.removesuffix("\n"))
    return {"before": before, "after": lines_hash(document.lines), "splices": document.splices}


def _write_order(document: Document) -> tuple[bool, bool]:
    # A crash between two files may leave an entry in both, never in neither.
    return document.name != layout.ARCHIVE, any(old for _, old, _ in document.splices)
