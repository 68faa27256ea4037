"""Reverse the last change that was not already undone. A chat reverses only its own."""

from hotstate.bundle.context import Context
from hotstate.commands.common.result import Result
from hotstate.commands.common.transaction import save
from hotstate.commands.log import event_lines, readable_time
from hotstate.errors import UserError
from hotstate.json_types import JsonObject
from hotstate.layout import ARCHIVE, ENTRY_FILES, JOURNAL, is_team_file
from hotstate.markdown.document import Document
from hotstate.memory import journal
from hotstate.memory.draft import Draft, checkout_key, lines_hash
from hotstate.memory.journal import Journal, masked_events


def run(context: Context) -> Result:
    record, saved = save(context, "undo", _undo)
    action, at, events = record["action"], record["at"], masked_events(record)
    lines = [f"Undid {action} of {readable_time(at)}:"]
    lines += ["  " + line for event in events[:10] for line in event_lines(event, {})]
    return Result(lines, {"action": action, "at": at, "events": events}, saved.notices)


def _undo(draft: Draft) -> JsonObject:
    record = _last_change(draft.context)
    draft.add_event(f"undid {record['action']} of {record['at']}")
    try:
        changed = [_reverse(draft, name, file) for name, file in record["files"].items()]
        draft.anchors.rows.update(record.get("anchors", {}))
    except (AttributeError, KeyError, TypeError, ValueError):
        raise UserError("The journal's last record is damaged. Use `edit` or `forget`.") from None
    if changed and not any(changed):  # reversed by hand, or its writer died before it wrote
        draft.notices.append("The files were already as before it, so only the log has changed.")
    draft.record["undoes"] = record["id"]
    if "settles" in record:
        draft.record["reopens"] = record["settles"]
    return record


def _last_change(context: Context) -> JsonObject:
    changes = Journal(context.bundle).in_effect()
    if context.chat:
        changes = [record for record in changes if record.get("chat") == context.caller]
    changes = [record for record in changes if record["action"] != "init"]
    if not changes:
        whose = "This chat has made" if context.chat else "There is"
        raise UserError(
            f"{whose} no change to undo. `log` shows the history; `edit`, `forget` and "
            "`restore ID` correct any entry."
        )
    record = changes[-1]
    if record.get("final") or "files" not in record:
        raise UserError(
            "The last change can't be undone: it was a purge, held purged text or a secret, or was "
            "made to another copy of the files. Use `edit`, `forget` or `restore ID`."
        )
    if record.get("checkout") not in (None, checkout_key(context)):
        raise UserError(
            "The last change was to the team's files on another branch or in another worktree. "
            "Nothing was changed; run `undo` there."
        )
    return record


def _reverse(draft: Draft, name: str, change: JsonObject) -> bool:
    """Reverse a change to one file, and leave what others have changed there since.

    False if the file is as it was before. Raises ValueError for a damaged record.
    """
    if name == JOURNAL or name.startswith("runtime/"):
        raise ValueError(name)
    draft.check_writable(name)
    document = draft.document(name)
    now, entries = lines_hash(document.lines), list(document.entries)
    if now == change["before"] != change["after"]:
        return False
    if now == change["after"]:
        for start, old, new in reversed(change["splices"]):
            document.splice(start, start + len(new), old)
        if lines_hash(document.lines) != change["before"]:
            raise ValueError(name)
    elif name not in (*ENTRY_FILES, ARCHIVE) or not _reverse_among_others(document, change):
        raise UserError(
            f"{name} was edited by hand or by another chat after that change, and undo would "
            "overwrite that. Nothing was changed; use `edit`, `forget` or `restore ID`."
        )
    if is_team_file(name):
        draft.write_team_file(name, list(document.lines))
    elif name in ENTRY_FILES:
        kept = {(entry.heading, entry.words) for entry in document.entries}
        gone = [entry for entry in entries if (entry.heading, entry.words) not in kept]
        draft.record["events"] += [journal.removal_of(entry, name) for entry in gone]
    return True


def _reverse_among_others(document: Document, change: JsonObject) -> bool:
    """The lines that it wrote must still be there, and no other entry may read differently."""
    written = {line for _, _, new in change["splices"] for line in new}
    others = [e for e in document.entries if document.lines[e.end - 1] not in written]
    for _, old, new in reversed(change["splices"]):
        lines = document.lines
        places = [at for at in range(len(lines)) if new and lines[at : at + len(new)] == new]
        if len(places) != 1:
            return False
        document.splice(places[0], places[0] + len(new), old)
    now = {(entry.heading, entry.text) for entry in document.entries}
    return all((entry.heading, entry.text) in now for entry in others)
