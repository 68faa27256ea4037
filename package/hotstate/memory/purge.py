"""The only command that erases: an entry and its earlier wordings leave the whole bundle."""

import json
import os
import re

from hotstate import layout
from hotstate.bundle.snapshot import Snapshot
from hotstate.bundle.workstreams import parked_tasks
from hotstate.errors import UserError
from hotstate.fs.atomic import TEMPORARY_SUFFIX, Replacement, replace_files
from hotstate.fs.files import UnreadableFile
from hotstate.fs.lock import LOCK
from hotstate.fs.text_file import UNDECODABLE, TextFile
from hotstate.json_types import JsonObject
from hotstate.markdown.comment import escape
from hotstate.markdown.document import Document
from hotstate.markdown.entry import Entry
from hotstate.memory import journal
from hotstate.memory.draft import Draft
from hotstate.memory.losses import recorded_losses
from hotstate.memory.store import NoSuchEntry, matching, only_match
from hotstate.text.secrets import secrets_in
from hotstate.text.words import statement_key

_NOT_MEMORY = (layout.MANIFEST, layout.INDEX, ".gitignore")
MARK = "[purged]"


class Eraser:
    """`kept` are texts that must stay, because other entries say the same."""

    def __init__(self, ids: set[str], texts: set[str], kept: set[str]) -> None:
        self._ids, self._texts = ids, texts
        quotes = {form for text in texts - kept for form in (text, escape(text))}
        quotes = set(filter(_is_distinctive, quotes))
        longest_first = sorted(quotes, key=len, reverse=True)
        spaced = (r"\s+".join(map(re.escape, quote.split())) for quote in longest_first)
        # "Port 80" is no part of "Port 8080".
        patterns = [rf"{pattern}(?![A-Za-z0-9])" for pattern in spaced]
        patterns += [re.escape(secret) for text in texts for secret in secrets_in(text)]
        self._pattern = re.compile("|".join(patterns) or "(?!)")

    def from_text(self, data: bytes, is_note: bool) -> bytes:
        text = data.decode(errors="surrogateescape")
        erased = self._pattern.sub(MARK, text)
        if is_note:  # a note may show the entry shortened, so look for how it starts
            for own in map(escape, self._texts):
                opening = re.escape(own.partition("\n")[0][:24])
                bullet = rf"(?m)^( *- (?:[\d-]+ )?){opening}.*(?:\n  .*)*"
                erased = re.sub(bullet, rf"\1{MARK}", erased)
        return erased.encode(errors="surrogateescape")

    def from_entry_file(self, document: Document) -> bytes:
        """The entry's own lines go, however short its text is."""
        own = [e for e in document.entries if e.id in self._ids or e.text in self._texts]
        document.remove(own, keep_context=False)
        return self.from_text(document.encode() if own else document.file.data or b"", False)

    def from_journal(self, data: bytes) -> bytes:
        return b"".join(map(self._from_record, data.splitlines(keepends=True)))

    def _from_record(self, line: bytes) -> bytes:
        record = journal.parse_record(line)
        if record is None:  # a torn record may hold any part of the text
            starts = (json.dumps(text[:12], ensure_ascii=False)[1:-1] for text in self._texts)
            return b"" if any(start.encode() in line for start in starts) else line
        events = list(map(self._from_event, record["events"]))
        lines: list[str] = []
        journal.map_texts(lines.append, record.get("files"))
        changed_lines = "\n".join(lines)
        holds_it = self._pattern.search(f"{changed_lines} {[*record.get('files', ())]}") or any(
            f"id={own}" in changed_lines for own in self._ids
        )
        if events == record["events"] and not holds_it:
            return line
        for key in ("files", "anchors"):  # it stays in the log, but can no longer be undone
            record.pop(key, None)
        return journal.format_record(record | {"events": events})

    def _from_event(self, event: JsonObject) -> object:
        if str(event.get("id")) in self._ids:
            return {key: event.get(key) for key in ("what", "id", "kind")} | {"text": MARK}
        return journal.map_texts(lambda text: self._pattern.sub(MARK, text), event)


def _is_distinctive(text: str) -> bool:
    """Whether finding `text` elsewhere means that it was quoted. "Use pnpm" is too common."""
    return len(text.encode()) >= 20 or (len(text) >= 8 and len(text.split()) == 1)


def find_anywhere(draft: Draft, wanted: str) -> Entry:
    """Text that was undone, edited away or deleted by hand is left only in the journal."""
    try:
        return draft.find(wanted, archived=True, whole_conflict=True)
    except NoSuchEntry:
        lost = [entry for loss in recorded_losses(draft) for entry in loss.entries]
        found = list({e.id: e for e in matching(_wordings(draft) + lost, wanted)}.values())
        if not found:
            if not _is_in_a_file(draft, wanted):
                raise
            if not _is_distinctive(wanted):
                raise UserError(
                    "Only a task or a reference has that. Give more of its words."
                ) from None
            return Entry("text", wanted, "", "", "", {})
    entry = only_match(found, wanted, lambda entry: f"{entry.id}  {entry.text}")
    if any(live.id == entry.id for live in draft.entries):
        raise UserError(
            f"Only an earlier wording of entry {entry.id} holds that. Purge {entry.id}, which "
            "erases all its wordings, then save its present text again."
        )
    return entry


def _is_in_a_file(draft: Draft, text: str) -> bool:
    bundle = draft.context.bundle
    names = (name for name in bundle.walk() if name not in _NOT_MEMORY)
    return any(text in TextFile(bundle.read_if_possible(name)).text for name in names)


def erase(draft: Draft, entry: Entry) -> tuple[list[str], Eraser]:
    """Erase `entry`. Returns the names of the files that changed, and the eraser for its words.

    The caller rebuilds the note before, so that a hand-written one is in the archive, and after.
    """
    archived = draft.archived()
    statement = (entry.heading, statement_key(entry.text))
    copies = [
        e for e in draft.entries + archived if (e.heading, statement_key(e.text)) == statement
    ]
    copies += [e for e in archived if e.chain_id == entry.chain_id]
    ids = {entry.id, *(copy.id for copy in copies)}
    while earlier := [e for e in archived if e.meta.get("became") in ids and e.id not in ids]:
        copies += earlier  # wordings of a typed entry, each of which had another id
        ids |= {wording.id for wording in earlier}
    known = (entry, *draft.entries, *draft.copies.values(), *copies, *_wordings(draft))
    texts = {e.text for e in known if e.id in ids}
    for published in [e for e in draft.entries if e.is_published and e.id in ids]:
        draft.write_team_file(published.file, [])
        draft.notices.append(f"This deleted the team's file {published.file}.")
    own_files = [name for name in layout.ENTRY_FILES if name not in draft.snapshot.branch_files]
    for name in (*own_files, layout.ARCHIVE, layout.VANISHED, *draft.snapshot.lost):
        document = draft.document(name)
        is_lost_file = name in draft.snapshot.lost  # a typed entry has another id there
        erased = [e for e in document.entries if e.id in ids or (is_lost_file and e.text in texts)]
        document.remove(erased, keep_context=False)
    draft.invalidate()
    successors = [other.text for other in draft.entries if other.chain_id == entry.chain_id]
    kept = {text for text in texts if any(text in successor for successor in successors)}
    kept |= {other.text for other in draft.entries}
    new_names = _new_task_names(draft, Eraser(ids, texts, kept))
    eraser = Eraser(ids, texts | new_names.keys(), kept)
    replacements = _erase_everywhere(draft, eraser, entry)
    for old, new in new_names.items():
        bundle, file = draft.context.bundle, layout.state_file(old)
        data = replacements[file].new if file in replacements else bundle.read(file)
        replacements[layout.state_file(new)] = Replacement(
            bundle.path(layout.state_file(new)), None, data
        )
        replacements.pop(file, None)
        replacements[file] = Replacement(bundle.path(file), bundle.read(file), None)
    replace_files(list(replacements.values()))
    event = {"what": "purged", "id": entry.id, "kind": entry.kind}
    with journal.recorded(draft.context.bundle, journal.new_record("purge") | {"events": [event]}):
        draft.reload(Snapshot(draft.context))
    return sorted(replacements.keys() - set(map(layout.state_file, new_names))), eraser


def _new_task_names(draft: Draft, eraser: Eraser) -> dict[str, str]:
    """A parked task is named after its objective, which may hold the text."""
    names = {}
    for name in parked_tasks(draft.snapshot):
        subject = draft.state(name).view().subject.encode()
        if eraser.from_text(subject, is_note=False) != subject:
            names[name] = f"task-{draft.new_id()}"
    return names


def _erase_everywhere(draft: Draft, eraser: Eraser, entry: Entry) -> dict[str, Replacement]:
    bundle, edited = draft.context.bundle, draft.contents()
    replacements = {}
    # The entry's own lines go last, so that a purge that was cut short can be run again.
    for name in sorted(set(bundle.walk()) - {LOCK}, key=lambda name: (name in edited, name)):
        try:
            if name.endswith(TEMPORARY_SUFFIX) or name.startswith(
                (layout.INDEX_FOLDER, layout.BASELINE_FOLDER, layout.NOTE_CHECKS, layout.HOT_STATE)
            ):
                os.unlink(bundle.path(name))
                continue
            data = bundle.read(name, journal.MAX_JOURNAL_BYTES) or b""
        except UnreadableFile as error:
            draft.notices.append(f"Not searched: {name} {error.reason}.")
            continue
        old, new = edited.get(name, (data, data))
        assert new is not None  # only a change of tasks removes a file
        if name == layout.JOURNAL:
            new = eraser.from_journal(new)
        elif name == layout.ANCHORS:
            for key in draft.anchors.rows.keys() - {other.anchor_key for other in draft.entries}:
                del draft.anchors.rows[key]
            new = draft.anchors.encode()
        elif name in draft.snapshot.branch_files:
            if entry.text in TextFile(data).text:
                draft.notices.append(f"It stays in {name}, which git tracks on this branch.")
        elif name not in _NOT_MEMORY:
            new, unerased = eraser.from_text(new, is_note="HOT_STATE" in name), new
            if new != unerased and not name.startswith("archive/"):
                place = eraser.from_text(name.encode(), is_note=False).decode()
                draft.notices.append(
                    f"Another text in {place} quoted it, and now says {MARK} there."
                )
            if name.endswith((".md", ".txt")) and not TextFile(new).is_utf8:
                draft.notices.append(f"Not searched in full: {name} {UNDECODABLE}.")
            elif entry.text in TextFile(new).text:
                draft.notices.append(f"The same words stay in {name}, as part of another text.")
        if new != old:
            replacements[name] = Replacement(bundle.path(name), old, new)
    for name, data in draft.snapshot.team.items():
        if name in edited:
            replacements[name] = Replacement(draft.context.path_of(name), *edited[name])
        elif entry.text in TextFile(data).text:
            draft.notices.append(f"The same words stay in the team's file {name}.")
    return replacements


def _wordings(draft: Draft) -> list[Entry]:
    """Every text that the journal knows an entry to have had."""
    return [
        Entry(str(event.get("kind")), event[key], "", str(event.get("id")), "", {})
        for record in journal.Journal(draft.context.bundle).records
        for event in record["events"]
        for key in ("text", "was")
        if isinstance(event.get(key), str) and event[key] not in ("", MARK)
    ]
