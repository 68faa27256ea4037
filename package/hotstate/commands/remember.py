"""Save one entry."""

from hotstate.bundle.context import Context
from hotstate.commands.common import entry_options
from hotstate.commands.common.result import ONE_LINE_HINT, Result, entries_json
from hotstate.commands.common.saved_entries import ADDED, UNCHANGED, UPDATED, Change, describe_saves
from hotstate.commands.common.transaction import save
from hotstate.commands.common.validation import checked_kind, checked_text, secret_field
from hotstate.entry import CONFLICT, SHARED, Entry
from hotstate.errors import UserError
from hotstate.fields import FIELDS
from hotstate.json_types import TYPE_CHECKING
from hotstate.layout import TEAM_KINDS
from hotstate.memory.draft import Draft
from hotstate.search.similar import has_negation
from hotstate.text.dates import today
from hotstate.text.globs import split_globs
from hotstate.text.secrets import find_secret
from hotstate.text.words import normalize_letters, statement_key

if TYPE_CHECKING:
    from typing import Any


def run(context: Context, **options: "Any") -> Result:
    change, saved = save(context, "remember", lambda draft: apply(draft, **options))
    lines, (data,), left = describe_saves([change], saved)
    return Result(lines, data | {"pushed_out": entries_json(left)}, saved.notices)


def apply(
    draft: Draft,
    kind: str,
    text: str,
    replaces: str | None = None,
    allow_secret: bool = False,
    count_again: bool = True,
    **options: object,
) -> Change:
    """`count_again` says whether saving a lesson again counts as seeing the mistake again."""
    kind, text = checked_kind(kind), checked_text(draft, text, allow_secret)
    fields = entry_options.checked_fields(draft, options, allow_secret)
    # Saving an entry again never removes its pin, or the files that it watches.
    for key in ("pin",) if replaces else ("pin", "watch"):
        if not fields.get(key):
            fields.pop(key, None)
    fields |= secret_field(text, *fields.values())
    change = _save(draft, kind, text, fields, replaces, count_again)
    entry_options.check_edit_reminder(draft, change.entry, options)
    return change


def _save(
    draft: Draft, kind: str, text: str, fields: dict[str, str], replaces: str | None, count: bool
) -> Change:
    duplicate = find_duplicate(draft, kind, text)
    if duplicate is not None and duplicate.paths and fields.get("path") and not replaces:
        # The same rule for one more folder must not take it away from the first.
        fields["path"] = "|".join(dict.fromkeys(duplicate.paths + split_globs(fields["path"])))
    if duplicate is not None and fields.get("when") and not replaces:
        fields["when"] = "|".join(dict.fromkeys(duplicate.signs + fields["when"].split("|")))
    old = None if replaces is None else draft.find(replaces, bool(duplicate), whole_conflict=True)
    if old is None or old not in draft.entries:  # if it is archived, this command ran before
        if duplicate is None:
            return _add(draft, kind, text, fields)
        return _save_again(draft, duplicate, fields, count)
    if kind == "candidate" and old.kind != "candidate":
        raise UserError(
            f"A candidate is unchecked, so it can't replace the {old.kind} {old.id}. Nothing was "
            "saved. Save it without --replaces, and `promote` it once it is checked."
        )

    if "\n" in old.text:
        draft.notices.append(ONE_LINE_HINT)
    if (old.is_published or SHARED in old.meta) and kind in TEAM_KINDS:
        change = _correct_shared(draft, old, kind, text, fields)
    elif old is duplicate:  # the correction changes only case, spacing or fields
        fields = {"watch": entry_options.watched_again(draft, old)} | fields
        change = _update(draft, old, old.revised(text, **fields), "edited")
    elif duplicate is not None and duplicate.heading == old.heading:  # it is saved already
        pin = {"pin": "true"} if old.pinned else {}
        change = _save_again(draft, duplicate, fields | pin, count)
        if draft.current(old) in draft.entries:
            _archive_replaced(draft, draft.current(old), None)
        change.replaced = old
    else:
        change = _replace(draft, old, kind, text, fields)
    entry_options.report_dropped_fields(draft, old, change.entry, "Not kept from")
    return change


def find_duplicate(draft: Draft, kind: str, text: str) -> Entry | None:
    """The entry that already says this. Under "Never do", the same words say the opposite."""
    wanted = statement_key(text)
    # The two longest words are a quick first filter.
    longest, second, *_ = sorted(
        [*normalize_letters(wanted).casefold().split(), "", ""], key=len, reverse=True
    )
    for entry in draft.live():
        is_alike = entry.kind == kind and longest in entry.folded and second in entry.folded
        if is_alike and statement_key(entry.text) == wanted and _stands_alone(entry):
            return entry
    return None


def _stands_alone(entry: Entry) -> bool:
    """A heading such as "Rejected" can reverse a rule, so a rule under one is no duplicate."""
    if not entry.heading or "replaces" in entry.meta:
        return True
    return entry.kind in ("fact", "lesson") and not has_negation(entry.heading)


def _inherited_fields(draft: Draft, old: Entry) -> dict[str, str]:
    """A secret that was not allowed is not passed on: the correction would be withheld too."""
    fields = {key: old.value(key) for key, field in FIELDS.items() if field.inherited}
    fields["watch"] = entry_options.watched_again(draft, old)
    if "secret" in old.meta:
        return fields | secret_field(*fields.values())
    return {key: value for key, value in fields.items() if not find_secret(value)}


def _add(draft: Draft, kind: str, text: str, fields: dict[str, str]) -> Change:
    entry = draft.new_entry(kind, text, fields)
    draft.log_event("added", entry)
    draft.add(entry)
    if draft.snapshot.team and kind in TEAM_KINDS:
        draft.notices.append("It is private. Only if the user says so, `share ID` publishes it.")
    return Change(entry, ADDED)


def _replace(draft: Draft, old: Entry, kind: str, text: str, fields: dict[str, str]) -> Change:
    inherited = {"replaces": old.chain_id} | _inherited_fields(draft, old)
    entry = draft.new_entry(kind, text, inherited | fields)
    entry.stored_in = old.stored_in
    draft.log_event("added", entry)
    has_place = old.heading or old.gives_context or old.number
    if has_place and kind == old.kind and not old.is_published:
        # The correction stays in its place. Introductions and front matter, unlike headings, do
        # not apply to an entry that says when it was added.
        titles = {heading.title for heading in draft.document(old.file).outline.headings}
        if not old.added and (old.gives_context or not titles.issuperset(old.context)):
            entry = entry.revised(updated=today())
            entry.added = ""
        _archive_replaced(draft, old, entry)
    else:
        _archive_replaced(draft, old, None)
        draft.add(entry)
    return Change(entry, ADDED, old)


def _correct_shared(
    draft: Draft, old: Entry, kind: str, text: str, fields: dict[str, str]
) -> Change:
    """A team entry keeps its id and its file, so that git sees two corrections as a conflict."""
    if old.is_published and fields.keys() & {"source", "evidence"}:
        draft.notices.append("The source was not published. `edit ID --source S` does that.")
        fields = {key: value for key, value in fields.items() if key not in ("source", "evidence")}
    old = draft.resolve_conflict(old)
    if old.is_published and kind != old.kind:
        old = draft.change_kind(old, kind)
    kept = _inherited_fields(draft, old) | {"updated": today()}
    kept |= {key: old.meta.get(key, "") for key in (SHARED, "order")}
    if old.is_published and "path" not in old.meta:  # its front matter goes on giving that
        kept["path"] = ""
    new = old.revised(text, **(dict.fromkeys(old.meta, "") | kept | fields))
    draft.log_event("edited", new, was=old.text)
    if text != old.text:
        draft.archive(old)
    if kind == old.kind:
        draft.rewrite(old, new)
    else:
        draft.rewrite(old, None)
        draft.add(new := new.revised(None, kind))
    return Change(new, UPDATED, old if text != old.text else None)


def _archive_replaced(draft: Draft, old: Entry, in_its_place: Entry | None) -> None:
    draft.log_event("replaced", old)
    old = draft.resolve_conflict(old)
    draft.archive(old)
    draft.rewrite(old, in_its_place)


def _save_again(draft: Draft, duplicate: Entry, fields: dict[str, str], count: bool) -> Change:
    if duplicate.is_published:
        draft.notices.append("The team has this entry already. To change it, use `edit`.")
        return Change(duplicate, UNCHANGED)
    if duplicate.expired(today()):
        fields = {"expires": "", "updated": today()} | fields
    recurred = duplicate.kind == "lesson" and count
    if recurred:
        fields = fields | {"count": str(duplicate.count + 1), "status": "", "updated": today()}
    entry = duplicate.revised(**fields)
    if entry.meta == duplicate.meta and duplicate.withheld_reason != CONFLICT:
        return Change(duplicate, UNCHANGED)
    return _update(draft, duplicate, entry, "repeated" if recurred else "edited")


def _update(draft: Draft, old: Entry, new: Entry, event: str) -> Change:
    draft.log_event(event, new)
    draft.rewrite(draft.resolve_conflict(old), new)
    return Change(new, UPDATED)
