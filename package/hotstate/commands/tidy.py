"""Propose what to archive or merge."""

from hotstate.bundle.context import Context
from hotstate.bundle.layout import KIND_FILES
from hotstate.bundle.snapshot import Snapshot
from hotstate.commands.common.render import brief, with_notices
from hotstate.commands.common.transaction import save
from hotstate.json_types import JsonObject
from hotstate.markdown.entry import CONFLICT, DUPLICATE, RETIRED, Entry
from hotstate.memory.draft import Draft
from hotstate.memory.store import Store
from hotstate.search.similar import Similar
from hotstate.text.dates import today
from hotstate.text.strings import counted
from hotstate.text.words import statement_key

_NEWEST_COMPARED = 500


def run(context: Context, apply: bool = False) -> JsonObject:
    if not apply:
        store = Store(Snapshot(context))
        return _report(store, _safe_to_archive(store), applied=False)

    def change(draft: Draft) -> JsonObject:
        proposals = _safe_to_archive(draft)
        data = _report(draft, proposals, applied=True)
        for entry in proposals:
            draft.log_event("forgotten", entry)
            draft.archive(entry)
        for kind, name in KIND_FILES.items():
            draft.document(name).remove([entry for entry in proposals if entry.kind == kind])
        return data

    return save(context, "tidy", change).data


def _safe_to_archive(store: Store) -> dict[Entry, str]:
    """What can go with no judgement: the note shows none of it, or shows the same words."""
    proposals = {}
    kept: dict[tuple[str, ...], Entry] = {}
    on = today()
    newest_first = store.entries[::-1]
    for entry in sorted(newest_first, key=lambda entry: not entry.pinned):
        if entry.withheld_reason == RETIRED:
            proposals[entry] = "retired, and brought back by a merge"
        elif entry.expired(on):
            proposals[entry] = f"expired on {entry.expires}"
        elif entry.withheld_reason in ("", DUPLICATE) and not store.document(
            KIND_FILES[entry.kind]
        ).is_step(entry):
            duplicate = kept.setdefault(
                (entry.kind, entry.heading, entry.expires, statement_key(entry.text)), entry
            )
            if duplicate is not entry:
                proposals[entry] = f"merges into {duplicate.id}, which says the same"
    return proposals


def _report(store: Store, proposals: dict[Entry, str], applied: bool) -> JsonObject:
    entries = [entry for entry in store.live() if entry not in proposals]
    review = [(e, "two versions conflict") for e in entries if e.withheld_reason == CONFLICT]
    review += [(e, f"{', '.join(e.changed)} changed") for e in entries if e.changed]
    review += [(e, "a resolved lesson") for e in entries if e.resolved]
    similar, paired = Similar(entries), set()
    for entry in sorted(entries, key=lambda entry: entry.date)[::-1][:_NEWEST_COMPARED]:
        paired.add(entry)
        for other, relation in [pair for pair in similar.to(entry.text) if pair[0] not in paired][
            :1
        ]:
            review.append((entry, f"{relation} {other.id}: {brief(other.view()['text'], 60)}"))
    return {
        "applied": applied,
        "archive": [entry.view() | {"why": why} for entry, why in proposals.items()],
        "review": [entry.view() | {"why": why} for entry, why in review],
        "unread": store.read_errors(),
    }


def describe(data: JsonObject) -> str:
    count = counted(len(data["archive"]), "entry", "entries")
    titles = {
        "archive": f"Archived {count}:" if data["applied"] else f"`tidy --apply` archives {count}:",
        "review": "For you to judge (`forget`, `edit` or `remember --replaces`):",
    }
    lines = []
    for key, title in titles.items():
        lines += [title] if data[key] else []
        lines += [f"  {e['id']}  {brief(e['text'], 70)}\n{'':12}{e['why']}" for e in data[key]]
    return with_notices(lines or ["Nothing to tidy."], data)
