"""Reverse the last change that still stands."""

from hotstate.bundle.context import Context
from hotstate.bundle.layout import ARCHIVE, KIND_FILES
from hotstate.commands.common.render import with_notices
from hotstate.commands.common.transaction import save
from hotstate.commands.log import event_lines
from hotstate.errors import UserError
from hotstate.json_types import JsonObject
from hotstate.memory.draft import Draft, lines_hash
from hotstate.memory.journal import Journal, map_texts
from hotstate.text.secrets import mask


def run(context: Context) -> JsonObject:
    return save(context, "undo", _undo).data


def _undo(draft: Draft) -> JsonObject:
    in_effect = Journal(draft.context.bundle).in_effect()
    if not in_effect:
        raise UserError("There is no change to undo. `log` shows the history.")
    record = in_effect[-1]
    if not record.get("files"):
        raise UserError("The last change was a purge, or held purged text: it can't be undone.")
    try:
        changed = [_reverse(draft, name, file) for name, file in record["files"].items()]
    except (AttributeError, KeyError, TypeError, ValueError):
        raise UserError("The journal's last record is damaged. Use `edit` or `forget`.") from None
    if not any(changed):  # reversed by hand, or its writer died before it wrote anything
        draft.notices.append("The files were already as before it, so only the log has changed.")
    draft.record["undoes"] = record["id"]
    draft.record["events"].append({"what": f"undid {record['action']} of {record['at']}"})
    events = map_texts(mask, record["events"])
    return {"action": record["action"], "at": record["at"], "events": events}


def _reverse(draft: Draft, name: str, file: JsonObject) -> bool:
    if name not in (*KIND_FILES.values(), ARCHIVE) and not name.startswith("state/"):
        raise ValueError(name)
    draft.check_writable(name)
    document = draft.document(name)
    now = lines_hash(document.lines)
    if now != file["after"]:
        if now == file["before"]:
            return False
        raise UserError(
            f"{name} was edited by hand or merged after the last change, and undo would trample "
            "that. Nothing was changed; use `edit` or `forget`, or edit the file."
        )
    for start, old, new in reversed(file["splices"]):
        document.splice(start, start + len(new), old)
    if lines_hash(document.lines) != file["before"]:
        raise ValueError(name)
    return True


def describe(data: JsonObject) -> str:
    lines = [f"Undid {data['action']} of {data['at'][:19].replace('T', ' ')}:"]
    lines += ["  " + line for event in data["events"][:10] for line in event_lines(event, {})]
    return with_notices(lines, data)
