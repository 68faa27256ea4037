"""Find and bring back text that the memory no longer holds. Restoring only adds."""

import os
from collections.abc import Iterator

from hotstate import layout
from hotstate.bundle.mirror import find_mirror
from hotstate.bundle.tasks import new_task_name
from hotstate.entry import ARCHIVED, Entry
from hotstate.errors import UserError
from hotstate.fs.atomic import write_files
from hotstate.history.current import History, Loss
from hotstate.history.hand_edits import is_missing, keys_of, own_entries
from hotstate.history.mirroring import COPIES
from hotstate.json_types import JsonObject
from hotstate.markdown.document import Document
from hotstate.memory.draft import Draft
from hotstate.memory.journal import PURGED, REMOVED
from hotstate.memory.state import State, StateView
from hotstate.memory.store import Store, matching, only_match
from hotstate.memory.transfer import document_of, with_entries_of
from hotstate.text.strings import counted, one_line

_NAMED = 20
VANISHED = "vanished"  # as the reason why such an entry is withheld


def put_back(draft: Draft, loss: Loss) -> list[str]:
    """Returns what it brought back, for the user."""
    name, good = loss.file, loss.good
    if loss.is_plain_copy:
        return _copy_back(draft, name)
    if good.kind == "state":
        return _put_back_task(draft, loss)
    if name in layout.ENTRY_FILES:
        return _put_back_entries(draft, loss)
    now = draft.document(name)
    if name == layout.ARCHIVE:
        _replace(draft, name, _with_newer_entries(good, now))
    elif loss.entries or not now.lines or name in layout.MANIFESTS:
        is_free = not now.text.strip() or name in layout.MANIFESTS
        name = name if is_free else _free_name(draft, name)
        _replace(draft, name, good.text.encode())
        return [f"Restored {name}."] if loss.entries else []
    return []


def _put_back_entries(draft: Draft, loss: Loss) -> list[str]:
    """The good file returns as it was, with the entries that are new since then at its end."""
    good, name = loss.good, draft.snapshot.file_for(loss.good.kind)
    present = keys_of(own_entries(draft))  # an earlier accident may have brought some back
    missing = [entry for entry in loss.entries if is_missing(entry, present)]
    if not missing:
        return []
    now = document_of(name, draft.document(name).encode())
    in_both = {entry.version for entry in now.entries + missing}
    if not all(entry.version in in_both for entry in good.entries):
        data = with_entries_of(now, good, missing)  # old versions of the others must not return
    else:
        data = _with_newer_entries(good, now)
    _replace(draft, name, data)
    for entry in missing:
        draft.log_event("restored", entry)
    lines = [f"Restored {counted(len(missing), 'entry', 'entries')} to {name}:"]
    lines += [f"  {e.id}  {one_line(e.masked(e.full_text), 200)}" for e in missing[:_NAMED]]
    more = len(missing) - _NAMED
    return [*lines, f"  and {more:,} more (`log --json` has all)"] if more > 0 else lines


def _with_newer_entries(good: Document, now: Document) -> bytes:
    return with_entries_of(good, now, now.entries) if now.entries else good.text.encode()


def _put_back_task(draft: Draft, loss: Loss) -> list[str]:
    """Two tasks can't be merged, so if its name is taken it gets another."""
    name, task = layout.task_in(loss.file), State("", loss.good)
    present = keys_of(own_entries(draft))
    if not any(is_missing(entry, present) for entry in loss.entries):
        return []
    subject = task.view().subject
    if draft.state(name).is_open():
        name = new_task_name(draft.task_names(), subject)
    _replace(draft, layout.state_file(name), loss.good.text.encode())
    draft.add_event("restored the task", id=name)
    return [f"Restored the task {name}: {one_line(subject, 200)}"]


def _copy_back(draft: Draft, name: str) -> list[str]:
    bundle, mirror = draft.context.bundle, find_mirror(draft.context)
    if bundle.modified(name):
        return []
    data = mirror.read(f"{COPIES}/{name}") if mirror else None
    if data is None:
        return [f"Could not restore {name}: it is large or not text, and the mirror has no copy."]
    write_files(bundle, {name: data})
    return [f"Restored {name}."]


def _replace(draft: Draft, name: str, data: bytes) -> None:
    draft.check_writable(name)
    draft.document(name).replace_lines(document_of(name, data).lines)
    draft.invalidate()


def _free_name(draft: Draft, name: str) -> str:
    stem, extension = os.path.splitext(name)
    names = (f"{stem}-{number}{extension}" for number in range(2, 1000))
    return next(name for name in names if not draft.document(name).lines)


def restore_entry(draft: Draft, wanted: str) -> Entry:
    """Whoever removed it. It comes back as a private entry."""
    removed = [e for e in past_entries(draft) + draft.archived() if e.kind in layout.KIND_FILES]
    if any(entry.id == wanted.lower() for entry in draft.entries):
        raise UserError(f"{wanted} is in the memory. For an earlier wording, give its words.")
    latest = {entry.id: entry for entry in matching(removed, wanted)}  # an archived one wins
    if not latest:
        raise UserError(
            f"No removed entry matches {wanted!r}. Find its id with `search --all`. "
            "The text of a task can't be restored: copy it from `log`."
        )
    old = only_match(list(latest.values()), wanted, lambda e: f"{e.id}  {e.kind}: {e.full_text}")
    if any((entry.heading, entry.words) == (old.heading, old.words) for entry in draft.entries):
        raise UserError(f"The memory has that already. `show {old.id}` prints the removed one.")
    entry = old.revised(None, old.kind)
    if any(old.chain_id == other.chain_id or old.id == other.id for other in draft.entries):
        entry = entry.revised(replaces="")  # another wording of it is still there
        entry.stored_id = draft.new_id()
    if old.withheld_reason == ARCHIVED:
        archive = draft.document(layout.ARCHIVE)
        archive.remove([archive.entry_at(old.start)])
    draft.log_event("restored", entry)
    draft.add_all([entry])
    return draft.current(entry)


def past_entries(store: Store, removed_only: bool = False) -> list[Entry]:
    """Oldest first. Unless `removed_only`, with the earlier wordings of entries and tasks."""
    present = {(e.heading, e.words) for e in store.entries + store.archived() + own_entries(store)}
    found: dict[tuple[str, str], Entry] = {}
    for record in History(store).records():
        for event in record["events"]:
            if event["what"] == REMOVED or not removed_only:
                for entry in entries_in(event):
                    key = (entry.heading, entry.words)
                    if key not in present and (event["what"] == REMOVED or key not in found):
                        found.pop(key, None)
                        found[key] = entry
    return list(found.values())


def entries_in(event: JsonObject) -> Iterator[Entry]:
    """The journal may have been damaged, so nothing about the event is taken for granted."""
    for value in (event.get(key) for key in ("was", "text", "state")):
        if isinstance(value, dict):
            task = StateView.from_json(value)
            texts = [task.objective, task.work, task.next, *task.open, *task.done, *task.notes]
            source = {"source": f"task {task.workstream}"}
            yield from (_vanished("state", text, "", source) for text in texts if text)
        elif isinstance(value, str) and value not in ("", PURGED):
            fields, context = event.get("fields"), event.get("context")
            meta = {k: str(v) for k, v in fields.items()} if isinstance(fields, dict) else {}
            entry = _vanished(str(event.get("kind")), value, str(event.get("id", "")), meta)
            entry.set_context(tuple(map(str, context)) if isinstance(context, list) else ())
            entry.number = str(event.get("number", ""))
            yield entry


def _vanished(kind: str, text: str, entry_id: str, fields: dict[str, str]) -> Entry:
    entry = Entry(kind, text, entry_id, fields.pop("added", ""), fields)
    entry.withheld_reason = VANISHED
    return entry
