"""What to tell the user after entries were saved: where each landed, and what to look at."""

import os

from hotstate.bundle.context import Context
from hotstate.commands.common.result import bracketed_flags, summary, whole
from hotstate.commands.common.transaction import Saved
from hotstate.cues.index import may_be_cued
from hotstate.entry import Entry
from hotstate.event_table import CUES, RECALL
from hotstate.json_types import JsonObject
from hotstate.memory.store import Store
from hotstate.note.compile import NAMED, WAITING, Note, Placement, compile_note, personal_place
from hotstate.search.similar import RELATED, Similar
from hotstate.text.dates import today
from hotstate.text.names import words_in
from hotstate.text.strings import counted

LOOP_COUNT = 3  # a lesson that was seen this often means that the agent is stuck
ADDED, UPDATED, UNCHANGED = "added", "updated", "unchanged"
_VERBS = {ADDED: "Saved", UPDATED: "Updated", UNCHANGED: "Already saved:"}
_SIMILAR_LISTED = 3
_CROWDED_SHARE = 1 / 3  # of the note's body


class Change:
    """What was done to one entry. The outcome is ADDED, UPDATED or UNCHANGED."""

    def __init__(self, entry: Entry, outcome: str, replaced: Entry | None = None) -> None:
        self.entry, self.outcome, self.replaced = entry, outcome, replaced


def describe_saves(
    changes: list[Change], saved: Saved
) -> tuple[list[str], list[JsonObject], list[Entry]]:
    """The lines of the reply, the JSON of each change, and the entries that left the note."""
    draft, on = saved.draft, today()
    similar = Similar([entry for entry in draft.live() if not entry.expired(on)])
    lines, listed = [], []
    for change in changes:
        entry = change.entry = draft.current(change.entry)
        placement, alike = saved.note.placement(entry), similar_to(entry, similar)
        if draft.context.is_personal:
            placement = personal_place(draft, entry)
        lines += _lines(change, _placement_line(entry, placement, draft.context.features), alike)
        data = entry.to_json() | placement.to_json() | {"outcome": change.outcome}
        data["replaced"] = change.replaced and change.replaced.to_json()
        data["similar"] = [other.to_json() | {"relation": how} for other, how in alike.items()]
        listed.append(data)
    if any(change.entry.kind == "policy" for change in changes):
        _suggest_scopes(saved)
    if left := _pushed_out(saved):
        named = ", ".join(f"{entry.id} ({summary(entry, 40)})" for entry in left[:3])
        more = f" and {len(left) - 3} more" if len(left) > 3 else ""
        lines.append(f"  Pushed out of the note: {named}{more}")
    return lines, listed, left


def _lines(change: Change, placement: str, similar: dict[Entry, str]) -> list[str]:
    entry, outcome, replaced = change.entry, change.outcome, change.replaced
    under = f" (under the heading {entry.masked(entry.heading)!r})" if entry.heading else ""
    title = f"{_VERBS[outcome]} {entry.kind} {entry.id}: {summary(entry, 300)}"
    details = []
    if entry.heading and outcome == ADDED:
        details.append("If that heading changes its meaning, `forget` it and save it again.")
    if replaced:
        details.append(f"Replaces (now archived) {replaced.id}: {whole(replaced)}")
    details.append(placement)
    if entry.kind == "lesson" and entry.count >= LOOP_COUNT and not entry.resolved:
        details.append(f"This has now happened {entry.count} times. Stop and change approach.")
    for other, relation in similar.items():
        date = f" ({other.date})" if other.date else ""
        details.append(f"{relation.capitalize()} {other.id}{date}: {summary(other, 140)}")
    if similar:
        details.append("Does each still hold? `forget` one only if this reverses or repeats it.")
    return [title + under + bracketed_flags(entry), *("  " + line for line in details)]


def _placement_line(entry: Entry, placement: Placement, features: set[str]) -> str:
    """How it will reach later chats. Only a rule or a pin keeps its place in the note."""
    if placement.outcome == WAITING:
        return "It arrives when a matching file is read or edited."
    if placement.in_note and (entry.kind in ("policy", "preference") or entry.pinned):
        return "In the note."
    if entry.signs and CUES in features and entry.may_be_shown(today()):
        return "It arrives with a prompt or a call that has one of its signs."
    if placement.outcome == NAMED:
        return "Too long for the note, which only names it. Shorten it if you can."
    advice = " With --when signs it would arrive when needed." if CUES in features else ""
    if placement.in_note:
        return f"In the note while there is room; search finds it.{advice}"
    return f"Not in the note ({placement.reason}); search finds it."


def similar_to(entry: Entry, similar: Similar) -> dict[Entry, str]:
    """The entries to show beside a saved one, each with its relation to it."""
    found = dict(similar.to(entry))
    if entry.kind in ("decision", "policy", "fact"):
        # Words can't tell whether one reverses another, but the agent can.
        for other in similar.related.on_same_subject(entry, lambda e: e.kind == entry.kind):
            found.setdefault(other, RELATED)
    return dict(list(found.items())[:_SIMILAR_LISTED])


def _pushed_out(saved: Saved) -> list[Entry]:
    """The entries that left the note with this change, and that no hook will bring when needed."""
    features, on, note = saved.draft.context.features, today(), saved.note
    needy = (e for e in saved.draft.entries if not _can_still_arrive(e, features))
    absent = (entry for entry in needy if entry not in note.shown and entry not in note.waiting)
    out_of_reach = [entry for entry in absent if entry.may_be_shown(on)]
    if not out_of_reach:  # usually so, and the earlier note need not be compiled
        return []
    shown_before = {(e.kind, e.text) for e in compile_note(saved.draft.before_changes()).shown}
    return [entry for entry in out_of_reach if (entry.kind, entry.text) in shown_before]


def _can_still_arrive(entry: Entry, features: set[str]) -> bool:
    if entry.kind in ("policy", "preference") or entry.pinned:
        return CUES in features and bool(entry.before)  # it must be known before anything is done
    if RECALL in features or CUES not in features:
        return RECALL in features
    return may_be_cued(entry)


def _suggest_scopes(saved: Saved) -> None:
    if found := policies_to_scope(saved.draft, saved.note):
        count = counted(len(found), "policy names", "policies name")
        saved.notices.append(
            f"Policies crowd the note, and {count} a folder. With --path a policy arrives only "
            f"when it is needed, as in: {found[-1][1]} (`review` lists them all)."
        )


def policies_to_scope(store: Store, note: Note) -> list[tuple[Entry, str]]:
    """The policies that name a folder, each with a command to give it that path."""
    if not note.overflow and note.page.spent["policy"] < _CROWDED_SHARE * note.body.room:
        return []
    found = []
    for entry in store.entries:
        if entry.kind == "policy" and entry.may_be_shown(today()) and not entry.paths:
            folders = (_folder_named(store.context, word) for word in words_in(entry.full_text))
            if folder := next(filter(None, folders), ""):
                found.append((entry, f"edit {entry.id} --path '{folder}/**'"))
    return found


def _folder_named(context: Context, word: str) -> str:
    if "/" not in word or word.startswith(("/", "..")) or set(word) & set(":'$"):
        return ""
    folder = word.partition("*")[0].rstrip("/")
    exists = os.path.isdir(os.path.join(context.workspace, folder))
    return folder if exists or word.endswith(("/", "/*", "/**")) else ""
