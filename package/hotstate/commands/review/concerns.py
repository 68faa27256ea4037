"""What is wrong with entries, or may be. `review` lists these."""

from collections.abc import Iterator
from dataclasses import dataclass

from hotstate.bundle.tasks import choose_workstream
from hotstate.client_table import CLIENTS
from hotstate.commands.common.entry_options import missing_folders
from hotstate.commands.common.result import summary
from hotstate.commands.common.saved_entries import policies_to_scope
from hotstate.cues.index import may_be_cued
from hotstate.entry import CONFLICT, DUPLICATE, SECRET, SHARED, UNREADABLE, Entry
from hotstate.fs.files import Folder
from hotstate.layout import TEAM
from hotstate.memory.store import Store
from hotstate.memory.tasks import open_tasks
from hotstate.memory.transfer import document_of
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
    concerns += [*_of_pairs(entries), *_against_the_team(entries)]
    for entry in entries:
        missing = missing_folders(store.context, entry.paths)
        concerns += [Concern(entry, OTHER, entry.masked(why)) for why in missing]
    for entry, command in policies_to_scope(store, compile_note(store)):
        concerns.append(Concern(entry, OTHER, f"policies crowd the note, so try: {command}"))
    return [*concerns, *_in_rule_files(store), *_old_parked_tasks(store)]


def concerns_of_each_entry(store: Store) -> list[Concern]:
    """Those that need no comparison of words. `report` lists them too."""
    concerns = list(_expired_or_repeated(store))
    needless = {concern.entry for concern in concerns}
    for entry in store.live():
        concerns += () if entry in needless else _of_one(entry)
        concerns += [Concern(entry, OUTDATED, f"outdated: {why}") for why in entry.outdated]
    return concerns


def _expired_or_repeated(store: Store) -> Iterator[Concern]:
    kept: dict[tuple[str | None, ...], Entry] = {}
    on, newest_first = today(), [entry for entry in store.entries[::-1] if not entry.gives_context]
    for entry in sorted(newest_first, key=lambda entry: (not entry.is_published, not entry.pinned)):
        if entry.expired(on):
            yield Concern(entry, EXPIRED, f"expired on {entry.expires}")
        elif entry.withheld_reason in ("", DUPLICATE) and not entry.number:  # steps may repeat
            key = (entry.kind, statement_key(entry.text), *entry.duplicate_key()[1:])
            if (original := kept.setdefault(key, entry)) is not entry:
                why = f"repeated: merges into {original.id}, which says the same"
                yield Concern(entry, REPEATED, why)


def _of_one(entry: Entry) -> Iterator[Concern]:
    if entry.withheld_reason == CONFLICT:
        yield Concern(entry, WITHHELD, "two versions conflict")
    if entry.withheld_reason in (SECRET, UNREADABLE):
        yield Concern(entry, WITHHELD, f"withheld: {entry.withheld_reason}")
    if entry.changed:
        yield Concern(entry, CHANGED, entry.masked(f"{', '.join(entry.changed)} changed"))
    if entry.kind in ("lesson", "decision") and not (may_be_cued(entry) or entry.heading):
        advice = "names nothing that a cue could match: add signs with `edit --when`"
        yield Concern(entry, NEW, advice)
    if SHARED in entry.meta:
        advice = f"you shared it, but {TEAM} lacks it here: if the team said no, `forget` it"
        yield Concern(entry, OTHER, advice)
    if entry.resolved:
        yield Concern(entry, OTHER, "a resolved lesson")
    if entry.kind == "candidate":
        yield Concern(entry, CANDIDATE, "a candidate, waiting for `promote`")


def _of_pairs(entries: list[Entry]) -> Iterator[Concern]:
    """Of two that disagree, the older one is listed: it may have to go."""
    similar = Similar(entries)
    records = [record for record in records_in(entries, today()) if record.kind == "decision"]
    decisions, record_of = Related(records), {(r.members or [r])[0]: r for r in records}
    compared = set()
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
                    yield Concern(entry, REPEATED, why)
                elif other.chain_id != entry.chain_id:
                    reversed_by[other] = entry
                break
    for old, new in reversed_by.items():
        yield Concern(old, REVERSED, f"perhaps reversed by {new.id}: {summary(new, 100)}")


def _against_the_team(entries: list[Entry]) -> Iterator[Concern]:
    """My rules that seem to disagree with one of the team's: by a negation, or on one subject."""
    team = Related([entry for entry in entries if entry.kind == "policy" and entry.is_published])
    mine = [e for e in entries if e.kind in ("policy", "preference") and not e.is_published]
    for entry in mine[-_NEWEST_COMPARED:] if team.entries else ():
        for rule in team.on_same_subject(entry, lambda _: True)[:3]:
            is_opposite = has_negation(rule.full_text) != has_negation(entry.full_text)
            if is_opposite or len(terms(rule.text) & terms(entry.text)) > 1:
                why = f"may disagree with the team's {rule.id}: {summary(rule, 300)}"
                yield Concern(entry, REVERSED, why)


def task_as_entry(store: Store, name: str) -> Entry:
    return Entry("state", store.state(name).view().subject, name)


def _old_parked_tasks(store: Store) -> Iterator[Concern]:
    oldest_kept, own = add_days(today(), -_PARKED_DAYS), choose_workstream(store.snapshot)
    for name, stamp in open_tasks(store).items():
        if stamp.saved[:10] <= oldest_kept and name != own:
            why = f"a task that was last saved {stamp.saved[:10]}. To close it:"
            close = f"state --workstream {name} --finish"
            yield Concern(task_as_entry(store, name), OTHER, f"{why} {close}")


def _in_rule_files(store: Store) -> Iterator[Concern]:
    """The entries that only repeat a file which a client loads by itself."""
    workspace, file_of = Folder(store.context.workspace), {}
    for name in dict.fromkeys(name for client in CLIENTS.values() for name in client.rule_files):
        for rule in document_of(name, workspace.read_if_possible(name)).entries:
            file_of[_wording(rule.full_text)] = name
            if not has_negation(rule.heading):
                file_of[_wording(rule.text)] = name
    for entry in store.live():
        is_only_text = not (entry.before or entry.paths or has_negation(entry.heading))
        bare = is_only_text and file_of.get(_wording(entry.text))
        if found := file_of.get(_wording(entry.full_text)) or bare:
            why = f"only repeats {found}, which your client loads by itself"
            yield Concern(entry, REPEATED, why)


def _wording(text: str) -> str:
    return text_key(text.translate(_PUNCTUATION).replace(" - ", " "))
