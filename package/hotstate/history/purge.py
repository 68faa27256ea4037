"""The only command that erases: an entry and its earlier wordings leave the whole bundle."""

import json
import os
import re

from hotstate import layout
from hotstate.bundle.snapshot import Snapshot
from hotstate.bundle.tasks import new_task_name
from hotstate.entry import ARCHIVED, Entry
from hotstate.errors import UserError
from hotstate.fs.atomic import TEMPORARY_SUFFIX, Replacement, replace_files
from hotstate.fs.files import UNDECODABLE, TextFile, UnreadableFile
from hotstate.fs.lock import LOCK
from hotstate.history.current import History
from hotstate.history.restore import entries_in, past_entries
from hotstate.json_types import JsonObject
from hotstate.markdown.comment import escape, split_comment
from hotstate.markdown.syntax import BULLET
from hotstate.memory import journal
from hotstate.memory.draft import Draft
from hotstate.memory.state import StateView
from hotstate.memory.store import NoSuchEntry, matching, only_match
from hotstate.memory.team import id_in
from hotstate.text.secrets import mask, secrets_in
from hotstate.text.words import statement_key

_NOT_MEMORY = (*layout.MANIFESTS, *layout.INDEXES, ".gitignore")
_CACHES = (layout.INDEX_FOLDER, layout.CHECKPOINT, layout.NOTE_CHECKS, layout.HOT_STATE)
MARK = journal.PURGED
_TOO_SHORT = (
    "Only a task or a reference has that, and it is too short to erase everywhere. "
    "Give 20 bytes or more of the text, or one word of 8 letters or more."
)


class Eraser:
    """`kept` must stay, because entries say the same. So must each line of the `unrelated`."""

    def __init__(self, ids: set[str], texts: set[str], kept: set[str], unrelated: set[str]) -> None:
        self._ids, self._texts = ids, texts
        self.new_names: dict[str, str] = {}  # for the files that are named after its words
        own = {_bare(line) for text in texts for line in text.split("\n")}
        others = {_bare(line) for text in kept | unrelated for line in text.split("\n")}
        self._lines = {line for line in own - others if any(map(str.isalnum, line))} | {MARK}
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

    def from_journal(self, data: bytes) -> bytes:
        return b"".join(map(self._from_record, data.splitlines(keepends=True)))

    def _from_record(self, line: bytes) -> bytes:
        record = journal.parse_record(line)
        if record is None:  # a torn record may hold any part of the text
            starts = (json.dumps(text[:12], ensure_ascii=False)[1:-1] for text in self._texts)
            return b"" if any(start.encode() in line for start in starts) else line
        erased = record | {"events": list(map(self._from_event, record["events"]))}
        if isinstance(record.get("files"), dict):
            files = record["files"].items()
            erased["files"] = {name: self._from_change(change) for name, change in files}
        text = journal.format_record(erased).decode()
        for old, new in self.new_names.items():
            text = text.replace(json.dumps(old, ensure_ascii=False), json.dumps(new))
        if json.loads(text) == record:
            return line
        return journal.format_record(json.loads(text) | {"final": True})  # it can't be undone

    def _from_change(self, change: object) -> object:
        """Every list of lines keeps its length, because later records count from it."""
        if isinstance(change, dict):
            return {key: self._from_change(value) for key, value in change.items()}
        if not isinstance(change, list):
            return change
        if not change or not all(isinstance(line, str) for line in change):
            return list(map(self._from_change, change))
        text = self._pattern.sub(lambda m: MARK + "\n" * m[0].count("\n"), "\n".join(change))
        return ["" if self._is_own_line(line) else line for line in text.split("\n")]

    def _is_own_line(self, line: str) -> bool:
        return (split_comment(line)[1] or {}).get("id") in self._ids or _bare(line) in self._lines

    def _from_event(self, event: JsonObject) -> object:
        text = _bare(str(event.get("text")))
        if str(event.get("id")) in self._ids or (text in self._lines and text != MARK):
            return {key: event.get(key) for key in ("what", "id", "kind")} | {"text": MARK}
        return journal.map_texts(lambda text: self._pattern.sub(MARK, text), event)


def _bare(line: str) -> str:
    """Without its list marker and our comment."""
    line = split_comment(line)[0]
    return line[bullet.end() :].strip() if (bullet := BULLET.match(line)) else line.strip()


def _is_distinctive(text: str) -> bool:
    """Whether finding `text` elsewhere means that it was quoted. "Use pnpm" is too common."""
    return len(text.encode()) >= 20 or (len(text) >= 8 and len(text.split()) == 1)


def find_anywhere(draft: Draft, wanted: str) -> Entry:
    """Text that was undone, edited away or deleted by hand is left only in the journal."""
    try:
        entry = draft.find(wanted, archived=True, whole_conflict=True)
    except NoSuchEntry:
        if found := list({e.id: e for e in matching(_wordings(draft), wanted)}.values()):
            entry = only_match(found, wanted, lambda entry: f"{entry.id}  {entry.text}")
        else:  # `search --all` gives the past texts of a task ids too
            text = next((e.text for e in past_entries(draft) if e.id == wanted), wanted)
            if not files_with(draft, text):
                raise
            if not _is_distinctive(text):
                raise UserError(_TOO_SHORT) from None
            return Entry("text", text)
    if entry not in draft.entries and any(live.id == entry.id for live in draft.entries):
        raise UserError(
            f"Only an earlier wording of entry {entry.id} holds that. Purge {entry.id}, which "
            "erases all its wordings, then save its present text again."
        )
    return entry


def files_with(draft: Draft, text: str) -> list[str]:
    """The journal has the text in JSON."""
    bundle, forms = draft.context.bundle, (text, json.dumps(text, ensure_ascii=False)[1:-1])
    names = (name for name in bundle.walk() if name not in _NOT_MEMORY)
    texts = ((name, TextFile(bundle.read_if_possible(name)).text) for name in names)
    return [name for name, stored in texts if any(form in stored for form in forms)]


def erase(draft: Draft, entry: Entry) -> list[str]:
    """Erase `entry`. Returns the names of the files that changed.

    The caller rebuilds the note before, so that a hand-written one is in the archive, and after.
    """
    records = journal.Journal(draft.context.bundle).records
    events = _events(records)
    past = [*draft.archived(), *(found for event in events for found in entries_in(event))]
    ids = _ids_of_wordings(draft, entry, past, records)
    known = [entry, *draft.entries, *draft.copies.values(), *past]
    # The journal has a typed secret in its masked form.
    texts = {form for e in known if e.id in ids for form in (e.text, mask(e.text))}
    for published in [e for e in draft.entries if e.is_published and e.id in ids]:
        draft.write_team_file(published.file, [])
        draft.notices.append(f"This deleted the team's file {published.file}.")
    own_files = [name for name in layout.ENTRY_FILES if name not in draft.snapshot.branch_files]
    for name in (*own_files, layout.ARCHIVE):
        document = draft.document(name)
        found = [other for other in document.entries if other.id in ids]
        if name != layout.ARCHIVE:  # an earlier wording that was typed again has the same id
            found = [e for e in found if _is_alike(e, entry) or (e.stored_id and entry.stored_id)]
        document.remove(found, keep_context=False)
    draft.invalidate()
    successors = [other.text for other in draft.entries if other.chain_id == entry.chain_id]
    kept = {text for text in texts if any(text in successor for successor in successors)}
    kept |= {other.text for other in draft.entries}
    eraser = Eraser(ids, texts, kept, {other.text for other in known} - texts)
    tasks = _new_task_names(draft, eraser, events)
    files = {layout.state_file(old): layout.state_file(new) for old, new in tasks.items()}
    eraser.new_names = tasks | files | _new_team_names(records, ids)
    replacements, bundle = _erase_everywhere(draft, eraser, entry), draft.context.bundle
    for old, new in files.items():
        if (data := bundle.read(old)) is not None:
            erased = replacements.pop(old).new if old in replacements else data
            replacements[new] = Replacement(bundle.path(new), None, erased)
            replacements[old] = Replacement(bundle.path(old), data, None)
    replace_files(list(replacements.values()))
    event = {"what": "purged", "id": entry.id, "kind": entry.kind}
    chat = {"chat": draft.context.caller} if draft.context.chat else {}
    journal.append(bundle, journal.new_record("purge") | {"events": [event], "final": True} | chat)
    draft.reload(Snapshot(draft.context))
    History(draft, quiet=True).save()
    return sorted(replacements.keys() - files.keys())


def _ids_of_wordings(
    draft: Draft, entry: Entry, past: list[Entry], records: list[JsonObject]
) -> set[str]:
    """The entry's id, and those of its repeats and of its earlier wordings."""
    archived, events = draft.archived(), _events(records)
    ids = {entry.id} | {e.id for e in draft.entries + archived if _is_alike(e, entry)}
    live = {other.id for other in draft.entries}
    added = list(dict.fromkeys(str(e.get("id")) for e in events if e["what"] == "added"))
    added_since = set(added[added.index(entry.id) :] if entry.id in added else ())
    by_hand = _events([record for record in records if record["action"] == journal.HAND_EDIT])
    deleted = {str(event.get("id")) for event in by_hand if event["what"] == journal.REMOVED}
    later = live | (deleted & added_since)
    if entry.withheld_reason == ARCHIVED:  # the archive is in the order of time
        later |= {other.id for other in archived if other.start > entry.start}
    elif entry.id == entry.chain_id:  # it was restored, or a correction of it was undone
        later |= {other.id for other in archived}
    else:
        later |= {other.id for other in archived} & added_since
    if entry.id != entry.chain_id or entry.id in live:
        ids |= {other.id for other in past if other.chain_id == entry.chain_id} - later
    became = {(str(event.get("id")), str(event["became"])) for event in events if "became" in event}
    while earlier := {old for old, new in became if new in ids} - ids - live:
        ids |= earlier  # wordings of a typed entry, each of which had another id
    return ids


def _is_alike(one: Entry, other: Entry) -> bool:
    return (one.heading, statement_key(one.text)) == (other.heading, statement_key(other.text))


def _new_task_names(draft: Draft, eraser: Eraser, events: list[JsonObject]) -> dict[str, str]:
    """A task is named after its first objective, which may hold the text."""
    tasks = [draft.state(name).view() for name in draft.task_names()]
    tasks += [StateView.from_json(e["state"]) for e in events if isinstance(e.get("state"), dict)]
    names = {}
    for task in tasks:
        subject = task.subject.encode()
        is_erased = eraser.from_text(subject, is_note=False) != subject
        if is_erased and task.workstream.startswith(new_task_name([], task.subject)):
            names[task.workstream] = f"task-{draft.new_id()}"
    return names


def _new_team_names(records: list[JsonObject], ids: set[str]) -> dict[str, str]:
    """The journal names the team's files that commands changed, and those start with its words."""
    names = {name for r in records for name in r.get("files", ()) if layout.is_team_file(name)}
    return {name: f"{layout.TEAM}/{id_in(name)}.md" for name in names if id_in(name) in ids}


def _erase_everywhere(draft: Draft, eraser: Eraser, entry: Entry) -> dict[str, Replacement]:
    bundle, edited = draft.context.bundle, draft.contents()
    replacements = {}
    # The entry's own lines go last, so that a purge that was cut short can be run again.
    for name in sorted(set(bundle.walk()) - {LOCK}, key=lambda name: (name in edited, name)):
        try:
            if name.endswith(TEMPORARY_SUFFIX) or name.startswith(_CACHES):
                os.unlink(bundle.path(name))
                continue
            data = bundle.read(name, journal.MAX_JOURNAL_BYTES) or b""
        except UnreadableFile as error:
            draft.notices.append(f"Not searched: {name} {error.reason}.")
            continue
        old, new = edited.get(name, (data, data))
        new = new or b""  # None for an archive that has no line left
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
                draft.notices.append(f"Another text in {place} quoted it, and now says {MARK}.")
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


def _events(records: list[JsonObject]) -> list[JsonObject]:
    return [event for record in records for event in record["events"]]


def _wordings(draft: Draft) -> list[Entry]:
    """Every text that the journal knows an entry to have had."""
    events = _events(journal.Journal(draft.context.bundle).records)
    found = (entry for event in events for entry in entries_in(event))
    return [entry for entry in found if entry.kind in layout.KIND_FILES]
