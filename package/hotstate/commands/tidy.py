"""Propose what to archive or merge."""

from dataclasses import dataclass

from hotstate.bundle.context import Context
from hotstate.bundle.snapshot import Snapshot
from hotstate.bundle.workstreams import parked_tasks
from hotstate.client_table import CLIENTS
from hotstate.commands.common.render import summary, unread_warnings, with_notices
from hotstate.commands.common.result import Result
from hotstate.commands.common.scoping import policies_to_scope, scope_command
from hotstate.commands.common.transaction import save
from hotstate.fs.files import Folder, UnreadableFile
from hotstate.fs.text_file import TextFile
from hotstate.json_types import JsonObject
from hotstate.layout import ENTRY_FILES
from hotstate.markdown.document import Document
from hotstate.markdown.entry import CONFLICT, DUPLICATE, RETIRED, Entry
from hotstate.memory.draft import Draft
from hotstate.memory.store import Store
from hotstate.note.compile import compile_note
from hotstate.search.similar import Similar, has_negation
from hotstate.text.dates import add_days, today
from hotstate.text.strings import counted
from hotstate.text.words import statement_key, text_key

_NEWEST_COMPARED = 500
_PARKED_DAYS = 14

Proposal = tuple[Entry, str]  # an entry, and why it is listed


@dataclass(frozen=True)
class Tidied(Result):
    applied: bool
    archive: list[Proposal]
    review: list[Proposal]
    unread: dict[str, str]
    notices: list[str]

    def to_json(self) -> JsonObject:
        return {
            "applied": self.applied,
            "archive": [entry.to_json() | {"why": why} for entry, why in self.archive],
            "review": [entry.to_json() | {"why": why} for entry, why in self.review],
            "unread": self.unread,
            "notices": self.notices,
        }

    def describe(self) -> str:
        count = counted(len(self.archive), "entry", "entries")
        sections = {
            f"Archived {count}:"
            if self.applied
            else f"`tidy --apply` archives {count}:": self.archive,
            "For you to judge (`forget`, `edit` or `remember --replaces`):": self.review,
        }
        lines = []
        for title, proposals in sections.items():
            if proposals:
                lines.append(title)
            for entry, why in proposals:
                lines += [f"  {entry.id}  {summary(entry, 70)}", f"{'':12}{why}"]
        return with_notices(
            lines or ["Nothing to tidy."], self.notices + unread_warnings(self.unread)
        )


def run(context: Context, apply: bool = False) -> Tidied:
    if apply:
        return save(context, "tidy", _apply)[0]
    return _propose(Store(Snapshot(context)), applied=False, notices=[])


def _apply(draft: Draft) -> Tidied:
    result = _propose(draft, applied=True, notices=draft.notices)
    entries = [entry for entry, _ in result.archive]
    for entry in entries:
        draft.log_event("forgotten", entry)
        draft.archive(entry)
    for name in ENTRY_FILES:
        draft.document(name).remove([entry for entry in entries if entry.file == name])
    return result


def _propose(store: Store, applied: bool, notices: list[str]) -> Tidied:
    archive = _safe_to_archive(store)
    review = _to_review([entry for entry in store.live() if entry not in archive])
    for entry, glob in policies_to_scope(store, compile_note(store)):
        review.append((entry, f"policies crowd the note, so try: {scope_command(entry, glob)}"))
    review += _in_rule_files(store) + _old_parked_tasks(store)
    return Tidied(applied, list(archive.items()), review, store.read_errors(), notices)


def _safe_to_archive(store: Store) -> dict[Entry, str]:
    """What can go without a decision: the note never shows it, or shows the same words."""
    proposals = {}
    kept: dict[tuple[str | None, ...], Entry] = {}
    on = today()
    newest_first = store.entries[::-1]
    for entry in sorted(newest_first, key=lambda entry: not entry.pinned):
        if entry.gives_context:
            continue
        if entry.withheld_reason == RETIRED:
            proposals[entry] = "retired, and brought back by a merge"
        elif entry.expired(on):
            proposals[entry] = f"expired on {entry.expires}"
        elif entry.withheld_reason in ("", DUPLICATE) and not entry.number:  # steps may repeat
            key = (entry.kind, statement_key(entry.text), *entry.duplicate_key()[1:])
            original = kept.setdefault(key, entry)
            if original is not entry:
                proposals[entry] = f"merges into {original.id}, which says the same"
    return proposals


def _to_review(entries: list[Entry]) -> list[Proposal]:
    review = [(e, "two versions conflict") for e in entries if e.withheld_reason == CONFLICT]
    review += [(e, e.masked(f"{', '.join(e.changed)} changed")) for e in entries if e.changed]
    review += [(e, "a resolved lesson") for e in entries if e.resolved]
    similar = Similar(entries)
    compared = set()
    newest_first = sorted(entries, key=lambda entry: entry.date)[::-1]
    for entry in newest_first[:_NEWEST_COMPARED]:
        compared.add(entry)
        for other, relation in similar.to(entry.text):
            if other not in compared:
                review.append((entry, f"{relation} {other.id}: {summary(other, 60)}"))
                break
    return review


def _old_parked_tasks(store: Store) -> list[Proposal]:
    oldest_kept = add_days(today(), -_PARKED_DAYS)
    proposals = []
    for name, stamp in parked_tasks(store.snapshot).items():
        if stamp.saved[:10] <= oldest_kept:
            task = Entry("state", store.state(name).view().subject, "", name, "", {})
            close = f"state --workstream {name} --finish"
            proposals.append(
                (task, f"parked, and last saved {stamp.saved[:10]}. To close it: {close}")
            )
    return proposals


def _in_rule_files(store: Store) -> list[Proposal]:
    """The entries that only repeat a file which a client loads by itself."""
    workspace, file_of = Folder(store.context.workspace), {}
    for name in dict.fromkeys(name for client in CLIENTS.values() for name in client.rule_files):
        try:
            document = Document(name, TextFile(workspace.read(name)), "reference")
        except UnreadableFile:
            continue
        for rule in document.entries:
            file_of[text_key(rule.full_text)] = name
            if not has_negation(rule.heading):
                file_of[text_key(rule.text)] = name
    proposals = []
    for entry in store.live():
        is_only_text = not (entry.before or entry.paths or has_negation(entry.heading))
        found = file_of.get(entry.match_key) or (is_only_text and file_of.get(text_key(entry.text)))
        if found:
            proposals.append((entry, f"only repeats {found}, which your client loads by itself"))
    return proposals
