"""Reverse the last change that was not already undone. A chat reverses only its own."""

from hotstate.bundle.context import Context
from hotstate.commands.common.result import Result
from hotstate.commands.common.transaction import save
from hotstate.commands.log import event_lines, readable_time
from hotstate.errors import UserError
from hotstate.history.reversal import reverse
from hotstate.json_types import JsonObject
from hotstate.memory.draft import Draft, checkout_key
from hotstate.memory.journal import Journal, masked_events


def run(context: Context) -> Result:
    record, saved = save(context, "undo", _undo)
    action, at, events = record["action"], record["at"], masked_events(record)
    lines = [f"Undid {action} of {readable_time(at)}:"]
    lines += ["  " + line for event in events[:10] for line in event_lines(event, {})]
    return Result(lines, {"action": action, "at": at, "events": events}, saved.notices)


def _undo(draft: Draft) -> JsonObject:
    record = _last_change(draft.context)
    draft.record["events"].append({"what": f"undid {record['action']} of {record['at']}"})
    try:
        changed = [reverse(draft, name, file) for name, file in record["files"].items()]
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
            "The last change can't be undone: it was a purge, held purged text, or was made to "
            "another copy of the files. Use `edit`, `forget` or `restore ID`."
        )
    if record.get("checkout") not in (None, checkout_key(context)):
        raise UserError(
            "The last change was to the team's files on another branch or in another worktree. "
            "Nothing was changed; run `undo` there."
        )
    return record
