"""Changes to a store, gathered in memory and then written together."""

import os

from hotstate import layout
from hotstate.bundle.context import Context
from hotstate.bundle.snapshot import Snapshot
from hotstate.entry import CONFLICT, DUPLICATE, SHARED, Entry
from hotstate.errors import UserError
from hotstate.fields import FIELDS
from hotstate.fs.atomic import Replacement, replace_files
from hotstate.fs.files import TextFile
from hotstate.json_types import JsonObject
from hotstate.markdown.document import Document
from hotstate.markdown.syntax import label_title
from hotstate.memory import journal
from hotstate.memory.store import Store
from hotstate.memory.team import format_team_file, revised_team_file
from hotstate.memory.transfer import document_of, without_secrets
from hotstate.text.dates import today
from hotstate.text.secrets import find_secret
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
        while (new_id := os.urandom(4).hex()) in self._ids:
            pass
        self._ids.add(new_id)
        return new_id

    def new_entry(self, kind: str, text: str, fields: dict[str, str]) -> Entry:
        """An entry with a new id and today's date. It is not yet in any file."""
        meta = {key: value for key, value in fields.items() if value}
        return Entry(kind, text, self.new_id(), today(), meta)

    def log_event(self, what: str, entry: Entry, **details: object) -> None:
        """Put an event in the journal, for `log` and `report`."""
        self.record["events"].append(journal.event_of(what, entry) | details)
        if entry.date == today() and what not in ("forgotten", "replaced", "restored"):
            self.fresh.append(entry)

    def add_event(self, what: str, **details: object) -> None:
        """The same for an event that is not about one entry."""
        self.record["events"].append({"what": what, **details})

    def anchor_anew(self, entry: Entry) -> None:
        """The entry was checked against the project as it is now. `undo` puts its anchors back."""
        self.fresh.append(entry)
        if row := self.anchors.rows.pop(entry.anchor_key, ""):
            self.record.setdefault("anchors", {})[entry.anchor_key] = row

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
        """Replace or remove `old`. For a team entry, that is its file and the private copy."""
        if not old.is_published:
            self._rewrite_own(old, new)
            if SHARED in old.meta:
                self.notices.append(
                    f"The team's file of {old.id} is not on this branch, so only your copy "
                    "changed. Where that file exists, it wins: make the change there too."
                )
            return
        team = [entry for entry in self.entries if entry.is_published and entry.file != old.file]
        if copy := self.copies.get(old.id):
            self._update_copy(copy, new or next((e for e in team if e.id == old.id), None))
        lines = self.document(old.file).lines
        self.write_team_file(old.file, revised_team_file(lines, old, new) if new else [])
        if new and new.text != old.text and "order" in old.meta:
            self._reword_introduction(old, new, team)

    def _update_copy(self, copy: Entry, published: Entry | None) -> None:
        """It keeps its place, unless the team's entry now has another heading."""
        if published and published.heading == copy.heading:
            self._rewrite_own(copy, _as_copy(published, copy))
            return
        self._rewrite_own(copy, None)
        if published:
            moved = _as_copy(published, copy)
            moved.set_context(published.context)
            self.add_all([moved])

    def _reword_introduction(self, old: Entry, new: Entry, team: list[Entry]) -> None:
        """The file of each item that it introduces has its words as a heading."""
        before, after = (label_title(entry.words) for entry in (old, new))
        for item in (e for e in team if e.kind == old.kind and before in e.context):
            item.set_context(tuple(after if title == before else title for title in item.context))
            self.write_team_file(item.file, format_team_file(item))

    def change_kind(self, old: Entry, kind: str) -> Entry:
        """Move a team entry to the folder of another kind. Its file keeps its name."""
        copy, new = self.copies.get(old.id), old.revised(None, kind)
        new.stored_in = f"{layout.TEAM}/{kind}/{old.file.rpartition('/')[2]}"
        if new.file in self.snapshot.team:
            raise UserError(f"{new.file} exists already. Nothing was changed; rename one of them.")
        lines = revised_team_file(self.document(old.file).lines, old, new)
        self.rewrite(old, None)
        self.write_team_file(new.file, lines)
        if copy:
            self.add_all([_as_copy(new, copy.revised(None, kind))])
        return self.current(new)

    def write_team_file(self, name: str, lines: list[str]) -> None:
        """With no lines, the file is removed."""
        if not self.context.may_change_team:
            raise UserError(
                f"This would change the team's file {name}, so nothing was saved. Send it with "
                "the update tool, which the user can approve."
            )
        self.check_writable(name)
        document = self.document(name)
        document.replace_lines(lines)
        self.team.take_in(name, TextFile(document.encode()))
        self.invalidate()

    def _rewrite_own(self, old: Entry, new: Entry | None) -> None:
        """It also drops the lines that only repeat `old`."""
        self.check_writable(old.file)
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
        if is_local and not self.snapshot.team:
            self.swap(stored, new)
        else:
            self.invalidate()

    def archive(self, entry: Entry) -> None:
        """The archive is one file with no headings, so fields hold the kind and the context."""
        fields = {"under": entry.masked(entry.heading), "number": entry.number}
        copy = entry.revised(None, "", **fields, path=entry.value("path"), shared="")
        copy.meta |= {"retired": today(), "kind": entry.kind}
        copy.number = ""
        self._append(layout.ARCHIVE, "Archived entries", copy)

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
        same.sort(key=lambda e: (e.kind != entry.kind, e.withheld_reason == DUPLICATE))
        return same[0] if same else entry

    def contents(self) -> dict[str, tuple[bytes | None, bytes | None]]:
        """Each changed file's old and new bytes, in the order in which to write them."""
        changed = sorted((d for d in self.documents.values() if d.is_changed), key=_write_order)
        return {document.name: (document.file.data, self._encode(document)) for document in changed}

    def commit(self, action: str) -> None:
        contents, context = self.contents(), self.context
        self.invalidate()
        if contents or self.record.keys() & {"undoes", "settles", "anchors", "kept"}:
            files = {n: _reversible(self.documents[n], new) for n, (_, new) in contents.items()}
            replacements = [Replacement(context.path_of(n), *pair) for n, pair in contents.items()]
            if any(_has_typed_secret(self.documents[name]) for name in contents):
                self.notices.append("This can't be undone, because the journal keeps no secret.")
                self.record |= {"events": journal.masked_events(self.record), "final": True}
            else:
                self.record["files"] = files
                if context.is_personal and "undoes" not in self.record:
                    self.notices.append(
                        "This is your personal memory: `undo --personal` reverses it."
                    )
            record = journal.new_record(action) | self.record
            if context.chat:
                record["chat"] = context.caller
            if team := {n: new for n, (_, new) in contents.items() if layout.is_team_file(n)}:
                record["checkout"] = checkout_key(context)
            with journal.recorded(context.bundle, record):
                replace_files(replacements)
            self.notices += _team_notices(team, self.snapshot.team)
            self._replaced = {name: old for name, (old, _) in contents.items()}
            self._adopt({name: new for name, (_, new) in contents.items()})

    def before_changes(self) -> Store:
        """The memory as it was before the commit."""
        snapshot = Snapshot(self.context)
        for name, data in self._replaced.items():
            snapshot.update(name, data)
        store = Store(snapshot)
        store.documents = {n: d for n, d in self.documents.items() if n not in self._replaced}
        return store

    def _choose_file(self, entry: Entry) -> None:
        name = self.snapshot.file_for(entry.kind)
        entry.stored_in = "" if name == layout.KIND_FILES[entry.kind] else name
        entry.owner = "private" if self.snapshot.team else ""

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
        """Returns None if the file has no lines left and is not required, so that it is removed."""
        name = document.name
        self.check_writable(name)
        is_required = name in (*layout.ENTRY_FILES, layout.state_file(layout.DEFAULT_WORKSTREAM))
        if not document.lines and not is_required:
            return None
        data = document.encode()
        if len(data) > layout.MAX_FILE_BYTES or len(document.lines) > layout.MAX_FILE_LINES:
            limit = f"{layout.MAX_FILE_BYTES >> 20} MB or {layout.MAX_FILE_LINES:,} lines"
            raise UserError(
                f"{document.name} would pass the limit of {limit}. "
                "Nothing was saved; move part of it to references/."
            )
        return data

    def _adopt(self, contents: dict[str, bytes | None]) -> None:
        """Update the snapshot with what was just written, so that nothing is parsed again."""
        for name, data in contents.items():
            if name in layout.ENTRY_FILES or name.startswith(("state/", layout.TEAM)):
                self.snapshot.update(name, data)
            elif name != layout.ARCHIVE:  # only `restore` and `undo` write any other file
                self.reload(Snapshot(self.context))
                return
        self.snapshot.read_watched()
        self.invalidate()


def checkout_key(context: Context) -> str:
    """The team's files follow the branch, so a change to them belongs to one checkout."""
    return short_hash(f"{context.workspace} {context.branch}")


def _as_copy(entry: Entry, old_copy: Entry) -> Entry:
    """The private copy of a team entry keeps its place, and the fields that are not published."""
    copy = old_copy.revised(entry.text)
    own = {k: v for k, v in old_copy.meta.items() if k in FIELDS and not FIELDS[k].published}
    copy.meta = {k: v for k, v in entry.meta.items() if k != "order"} | own
    return copy


def _team_notices(written: dict[str, bytes | None], before: dict[str, bytes]) -> list[str]:
    verbs = {name: "changed" if data else "deleted" for name, data in written.items()}
    notices = [f"This {verbs[name]} the team's file {name}." for name in written if name in before]
    commit = f"Nothing was staged. It reaches the team with your next commit of {layout.TEAM}/."
    return [*notices, commit] if written else []


def lines_hash(lines: list[str]) -> str:
    return short_hash("\n".join(lines))


def _reversible(document: Document, data: bytes | None) -> JsonObject:
    before = short_hash(document.text.removesuffix("\n"))
    change = {"before": before, "after": lines_hash(document.lines), "splices": document.splices}
    return change | {"deleted": True} if data is None else change


def _has_typed_secret(document: Document) -> bool:
    """In the lines that a command has changed, which the journal must then not keep."""
    texts = ("\n".join(lines) for _, old, new in document.splices for lines in (old, new))
    if layout.is_team_file(document.name):  # it is one entry
        return any(find_secret(text) and "secret=allowed" not in text for text in texts)
    parts = (document_of(document.name, text.encode()) for text in texts)
    return any(without_secrets(part).lines != part.lines for part in parts)


def _write_order(document: Document) -> tuple[bool, bool]:
    # A crash between two files may leave an entry in both, never in neither.
    return document.name != layout.ARCHIVE, any(old for _, old, _ in document.splices)
