"""Save one entry."""

from hotstate.bundle.context import Context
from hotstate.commands.common.render import brief, flags_of, with_notices
from hotstate.commands.common.transaction import Saved, save
from hotstate.commands.common.validation import (
    checked_kind,
    checked_text,
    given_fields,
    secret_field,
)
from hotstate.errors import UserError
from hotstate.json_types import JsonObject
from hotstate.markdown.entry import CONFLICT, Entry
from hotstate.memory.draft import Draft
from hotstate.note.compile import compile_note
from hotstate.search.similar import Similar, denied
from hotstate.text.dates import today
from hotstate.text.words import statement_key

LOOP_COUNT = 3


def run(context: Context, **options: object) -> JsonObject:
    """The options are those of `apply`."""

    def change(draft: Draft) -> JsonObject:
        return {"shown": shown_in_note(draft), "saved": [apply(draft, **JsonObject(options))]}

    saved = save(context, "remember", change)
    explain(saved)
    return {**saved.data.pop("saved")[0], **saved.data}


def apply(
    draft: Draft,
    kind: str,
    text: str,
    source: str | None = None,
    pin: bool = False,
    replaces: str | None = None,
    expires: str | None = None,
    watch: list[str] | None = None,
    evidence: str | None = None,
    allow_secret: bool = False,
    count_again: bool = True,
) -> JsonObject:
    kind, text = checked_kind(kind), checked_text(draft, text, allow_secret)
    fields = given_fields(draft, source, expires, watch, allow_secret) | secret_field(text, source)
    fields |= {"pin": "true"} if pin else {}
    fields |= {"evidence": _verified(evidence)} if evidence else {}
    duplicate = find_duplicate(draft, kind, text)
    old = _replaced(draft, replaces, duplicate)
    if old is not None and duplicate is not None and duplicate.heading != old.heading:
        duplicate = None  # what holds for Staging does not correct Production
    fields |= {"pin": "true"} if old is not None and old.pinned else {}
    if old is not None and old is duplicate:
        entry, outcome = _update(draft, old, old.revised(text, **fields)), "updated"
    elif duplicate is not None:
        entry, outcome = _save_again(draft, duplicate, fields, count_again)
    else:
        entry, outcome = _successor(draft, kind, text, fields, old), "added"
        draft.log_event("added", entry)
    if old is not None and old is not duplicate and draft.current(old) in draft.entries:
        _replace(draft, draft.current(old), entry if outcome == "added" else None)
    elif outcome == "added":
        draft.add(entry)
    replaced = old.view() if old is not None and old is not duplicate else None
    return {"entry": entry, "outcome": outcome, "replaced": replaced}


def find_duplicate(draft: Draft, kind: str, text: str) -> Entry | None:
    """The entry that already says this. Under "Never do", the same words say the opposite."""
    wanted = statement_key(text)
    word = max(wanted.casefold().split() or [""], key=len)
    alike = (e for e in draft.live() if e.kind == kind and word in e.text.casefold())
    return next(
        (e for e in alike if statement_key(e.text) == wanted and not denied(e.heading)), None
    )


def shown_in_note(draft: Draft) -> list[Entry]:
    return list(compile_note(draft).shown)


def explain(saved: Saved) -> None:
    """Turn what `apply` returned into data that says how each entry fares in the note."""
    draft, note, data = saved.draft, saved.note, saved.data
    on = today()
    live = [entry for entry in draft.live() if not entry.expired(on)]
    similar = Similar(live)
    for item in data["saved"]:
        entry = draft.current(item.pop("entry"))
        alike = [pair for pair in similar.to(entry.text) if pair[0] is not entry][:3]
        item |= entry.view() | {
            "in_note": entry in note.page.lines,
            "fate": str(note.placement(entry)),
        }
        item["similar"] = [other.view() | {"relation": relation} for other, relation in alike]
    before = {(entry.kind, entry.text) for entry in data.pop("shown")}
    before -= {(entry.kind, entry.text) for entry in note.page.lines}
    data["pushed_out"] = [e.view() for e in live if before and (e.kind, e.text) in before]
    if note.overflow:
        draft.notices.append("Policies and pins no longer all fit the note. Merge or forget some.")


def describe(data: JsonObject) -> str:
    return with_notices(describe_saved(data) + describe_pushed_out(data), data)


def describe_saved(item: JsonObject) -> list[str]:
    verb = {"added": "Saved", "updated": "Updated", "unchanged": "Already saved:"}[item["outcome"]]
    under = f" (under the heading {item['heading']!r})" if item["heading"] else ""
    lines = [
        f"{verb} {item['kind']} {item['id']}: {brief(item['text'], 300)}{under}{flags_of(item)}"
    ]
    if item["heading"] and item["outcome"] == "added":
        lines.append("  If that heading changes its meaning, `forget` it and save it anew.")
    if item["replaced"]:
        lines.append(
            f"  Replaces (now archived) {item['replaced']['id']}: {brief(item['replaced']['text'])}"
        )
    state, _, why = item["fate"].partition(": ")
    fates = {"shown": "In the note.", "shortened": "In the note, shortened."}
    lines.append("  " + fates.get(state, f"Not in the note ({why}); search finds it."))
    if item.get("count", 0) >= LOOP_COUNT and item["status"] == "open":
        lines.append(f"  This has now happened {item['count']} times. Stop and change approach.")
    for other in item["similar"]:
        lines.append(f"  {other['relation'].capitalize()} {other['id']}: {brief(other['text'])}")
    if item["similar"]:
        lines.append("  If one of those is now wrong or needless, `forget` it by its id.")
    return lines


def describe_pushed_out(data: JsonObject) -> list[str]:
    pushed = [f"{entry['id']} ({brief(entry['text'], 40)})" for entry in data["pushed_out"]]
    more = f" and {len(pushed) - 3} more" if len(pushed) > 3 else ""
    return [f"  Pushed out of the note: {', '.join(pushed[:3])}{more}"] if pushed else []


def _verified(reference: str) -> str:
    from hotstate.chats.reference import open_reference

    if (status := open_reference(reference).status) != "verified":
        raise UserError(f"That passage is {status}. Run `evidence` again for a fresh reference.")
    return reference


def _replaced(draft: Draft, wanted: str | None, duplicate: Entry | None) -> Entry | None:
    if wanted is None:
        return None
    old = draft.find(wanted, archived=duplicate is not None, whole_conflict=True)
    return old if old in draft.entries else None  # replaced before: this is a repeat


def _successor(
    draft: Draft, kind: str, text: str, fields: dict[str, str], old: Entry | None
) -> Entry:
    inherited: dict[str, str] = {}
    if old is not None:
        inherited = {"replaces": old.chain_id, "count": old.meta.get("count", "")}
    return Entry(kind, text, "", draft.new_id(), today(), inherited).revised(**fields)


def _replace(draft: Draft, old: Entry, new: Entry | None) -> None:
    draft.log_event("replaced", old)
    old = draft.resolve_conflict(old)
    draft.archive(old)
    stays_under_heading = new is not None and bool(old.heading) and new.kind == old.kind
    draft.rewrite(old, new if stays_under_heading else None)
    if new is not None and not stays_under_heading:
        draft.add(new)


def _save_again(
    draft: Draft, duplicate: Entry, fields: dict[str, str], count: bool
) -> tuple[Entry, str]:
    if duplicate.expired(today()):
        fields = {"expires": "", "updated": today()} | fields
    recurred = duplicate.kind == "lesson" and count
    if recurred:
        fields = fields | {"count": str(duplicate.count + 1), "status": "", "updated": today()}
    entry = duplicate.revised(**fields)
    if entry.meta == duplicate.meta and duplicate.withheld_reason != CONFLICT:
        return duplicate, "unchanged"
    return _update(draft, duplicate, entry, "repeated" if recurred else "edited"), "updated"


def _update(draft: Draft, old: Entry, new: Entry, what: str = "edited") -> Entry:
    draft.log_event(what, new)
    draft.rewrite(draft.resolve_conflict(old), new)
    return new
