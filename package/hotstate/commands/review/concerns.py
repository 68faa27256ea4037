"""What is wrong with entries, or may be. `review` lists these."""

from dataclasses import dataclass

from hotstate.bundle.tasks import choose_workstream
from hotstate.client_table import CLIENTS
from hotstate.commands.common.result import summary
from hotstate.commands.common.scoping import policies_to_scope, scope_command
from hotstate.cues.index import may_be_cued
from hotstate.entry import CONFLICT, DUPLICATE, SECRET, SHARED, UNREADABLE, Entry
from hotstate.fs.files import Folder, TextFile, UnreadableFile
from hotstate.layout import ENTRY_FILES, TEAM
from hotstate.markdown.document import Document
from hotstate.memory.draft import Draft
from hotstate.memory.store import Store
from hotstate.memory.tasks import open_tasks
from hotstate.note.compile import compile_note
from hotstate.note.records import records_in
from hotstate.search.related import Related
from hotstate.search.similar import NEAR_DUPLICATE, Similar, has_negation
from hotstate.text.dates import add_days, today
from hotstate.text.words import statement_key, terms, text_key

# How serious a concern is, worst first.
OUTDATED, CHANGED, WITHHELD, EXPIRED, REPEATED, REVERSED, CANDIDATE, OTHER, OLD, NEW = range(10)
_NEWEST_COMPARED = 500
_PARKED_DAYS = 14
_PUNCTUATION = dict.fromkeys(map(ord, ",.:;!?`*\"'()–—。、：（）「」"), " ")


@dataclass(frozen=True)
class Concern:
    entry: Entry
    rank: int
    why: str


def find_concerns(store: Store) -> list[Concern]:
    concerns = concerns_of_each_entry(store)
    needless = {concern.entry for concern in concerns if concern.rank in (EXPIRED, REPEATED)}
    entries = [entry for entry in store.live() if entry not in needless]
    concerns += _of_pairs(entries) + _against_the_team(entries)
    for entry, glob in policies_to_scope(store, compile_note(store)):
        advice = f"policies crowd the note, so try: {scope_command(entry, glob)}"
        concerns.append(Concern(entry, OTHER, advice))
    return concerns + _in_rule_files(store) + _old_parked_tasks(store)


def concerns_of_each_entry(store: Store) -> list[Concern]:
    """Those that need no comparison of words. `report` lists them too."""
    concerns = _expired_or_repeated(store)
    needless = {concern.entry for concern in concerns}
    concerns += _of_single_entries([entry for entry in store.live() if entry not in needless])
    for entry in store.live():
        concerns += [Concern(entry, OUTDATED, f"outdated: {why}") for why in entry.outdated]
    return concerns


def archive_all(draft: Draft, entries: list[Entry]) -> None:
    """Unlike `forget`, it takes only these lines, and not those that repeat them."""
    for entry in entries:
        draft.log_event("forgotten", entry)
        draft.archive(entry)
        if entry.is_published:
            draft.rewrite(entry, None)
    for name in ENTRY_FILES:
        draft.document(name).remove([entry for entry in entries if entry.file == name])
    draft.invalidate()


def _expired_or_repeated(store: Store) -> list[Concern]:
    found = []
    kept: dict[tuple[str | None, ...], Entry] = {}
    on = today()
    newest_first = store.entries[::-1]
    for entry in sorted(newest_first, key=lambda entry: (not entry.is_published, not entry.pinned)):
        if entry.gives_context:
            continue
        if entry.expired(on):
            found.append((entry, EXPIRED, f"expired on {entry.expires}"))
        elif entry.withheld_reason in ("", DUPLICATE) and not entry.number:  # steps may repeat
            key = (entry.kind, statement_key(entry.text), *entry.duplicate_key()[1:])
            original = kept.setdefault(key, entry)
            if original is not entry:
                found.append(
                    (entry, REPEATED, f"repeated: merges into {original.id}, which says the same")
                )
    return [Concern(*concern) for concern in found]


def _of_single_entries(entries: list[Entry]) -> list[Concern]:
    found = []
    for entry in entries:
        if entry.withheld_reason == CONFLICT:
            found.append(Concern(entry, WITHHELD, "two versions conflict"))
        if entry.withheld_reason in (SECRET, UNREADABLE):
            found.append(Concern(entry, WITHHELD, f"withheld: {entry.withheld_reason}"))
        if entry.changed:
            found.append(
                Concern(entry, CHANGED, entry.masked(f"{', '.join(entry.changed)} changed"))
            )
        if entry.kind in ("lesson", "decision") and not (may_be_cued(entry) or entry.heading):
            advice = "names nothing that a cue could match: add signs with `edit --when`"
            found.append(Concern(entry, NEW, advice))
        if SHARED in entry.meta:
            advice = f"you shared it, but {TEAM} lacks it here: if the team said no, `forget` it"
            found.append(Concern(entry, OTHER, advice))
        if entry.resolved:
            found.append(Concern(entry, OTHER, "a resolved lesson"))
        if entry.kind == "candidate":
            found.append(Concern(entry, CANDIDATE, "a candidate, waiting for `promote`"))
    return found


def _of_pairs(entries: list[Entry]) -> list[Concern]:
    """Of two that disagree, the older one is listed: it may have to go."""
    similar = Similar(entries)
    records = [record for record in records_in(entries, today()) if record.kind == "decision"]
    decisions, record_of = Related(records), {(r.members or [r])[0]: r for r in records}
    found, compared = [], set()
    reversed_by: dict[Entry, Entry] = {}
    newest_first = sorted(entries, key=lambda entry: entry.date)[::-1]
    for entry in newest_first[:_NEWEST_COMPARED]:
        compared.add(entry)
        if entry in record_of and (newer := decisions.later_than(record_of[entry])):
            reversed_by.setdefault(entry, newer)
        for other, relation in similar.to(entry):
            if other not in compared:
                if relation == NEAR_DUPLICATE:
                    why = f"{relation} {other.id}: {summary(other, 60)}"
                    found.append(Concern(entry, REPEATED, why))
                elif other.chain_id != entry.chain_id:
                    reversed_by[other] = entry
                break
    for old, new in reversed_by.items():
        why = f"perhaps reversed by {new.id}: {summary(new, 100)}"
        found.append(Concern(old, REVERSED, why))
    return found


def _against_the_team(entries: list[Entry]) -> list[Concern]:
    """My rules that seem to disagree with one of the team's: by a negation, or on one subject."""
    team = Related([entry for entry in entries if entry.kind == "policy" and entry.is_published])
    mine = [e for e in entries if e.kind in ("policy", "preference") and not e.is_published]
    found = []
    for entry in mine[-_NEWEST_COMPARED:] if team.entries else ():
        for rule in team.on_same_subject(entry, lambda _: True)[:3]:
            is_opposite = has_negation(rule.full_text) != has_negation(entry.full_text)
            if is_opposite or len(terms(rule.text) & terms(entry.text)) > 1:
                why = f"may disagree with the team's {rule.id}: {summary(rule, 300)}"
                found.append(Concern(entry, REVERSED, why))
    return found


def _old_parked_tasks(store: Store) -> list[Concern]:
    oldest_kept = add_days(today(), -_PARKED_DAYS)
    concerns = []
    own = choose_workstream(store.snapshot)
    for name, stamp in open_tasks(store).items():
        if stamp.saved[:10] <= oldest_kept and name != own:
            task = Entry("state", store.state(name).view().subject, "", name, "", {})
            close = f"state --workstream {name} --finish"
            concerns.append(
                Concern(
                    task,
                    OTHER,
                    f"a task that was last saved {stamp.saved[:10]}. To close it: {close}",
                )
            )
    return concerns


def _in_rule_files(store: Store) -> list[Concern]:
    """The entries that only repeat a file which a client loads by itself."""
    workspace, file_of = Folder(store.context.workspace), {}
    for name in dict.fromkeys(name for client in CLIENTS.values() for name in client.rule_files):
        try:
            document = Document(name, TextFile(workspace.read(name)), "reference")
        except UnreadableFile:
            continue
        for rule in document.entries:
            file_of[_wording(rule.full_text)] = name
            if not has_negation(rule.heading):
                file_of[_wording(rule.text)] = name
    concerns = []
    for entry in store.live():
        is_only_text = not (entry.before or entry.paths or has_negation(entry.heading))
        found = file_of.get(_wording(entry.full_text)) or (
            is_only_text and file_of.get(_wording(entry.text))
        )
        if found:
            concerns.append(
                Concern(entry, REPEATED, f"only repeats {found}, which your client loads by itself")
            )
    return concerns


def _wording(text: str) -> str:
    return text_key(text.translate(_PUNCTUATION).replace(" - ", " "))
