"""Reverse the last change that was not already undone."""

from dataclasses import asdict, dataclass

from hotstate.bundle.context import Context
from hotstate.commands.common.render import with_notices
from hotstate.commands.common.result import Result
from hotstate.commands.common.transaction import save
from hotstate.commands.log import event_lines, readable_time
from hotstate.errors import UserError
from hotstate.json_types import JsonObject
from hotstate.layout import ARCHIVE, ENTRY_FILES, is_team_file
from hotstate.memory.draft import Draft, checkout_key, lines_hash
from hotstate.memory.journal import Journal, masked_events


@dataclass(frozen=True)
class Undone(Result):
    action: str
    at: str
    events: list[JsonObject]
    notices: list[str]

    def to_json(self) -> JsonObject:
        return asdict(self)

    def describe(self) -> str:
        lines = [f"Undid {self.action} of {readable_time(self.at)}:"]
        lines += ["  " + line for event in self.events[:10] for line in event_lines(event, {})]
        return with_notices(lines, self.notices)


def run(context: Context) -> Undone:
    record, saved = save(context, "undo", _undo)
    return Undone(record["action"], record["at"], masked_events(record), saved.notices)


def _undo(draft: Draft) -> JsonObject:
    in_effect = Journal(draft.context.bundle).in_effect()
    if not in_effect:
        raise UserError("There is no change to undo. `log` shows the history.")
    record = in_effect[-1]
    if record.get("final"):
        raise UserError(
            f"The last change was made by `{record['action']}`, which `undo` can't reverse. "
            "Nothing was changed; use `edit` or `forget` for an earlier change."
        )
    if "files" not in record:
        raise UserError("The last change was a purge, or held purged text: it can't be undone.")
    if record.get("checkout") not in (None, checkout_key(draft.context)):
        raise UserError(
            "The last change was to the team's files on another branch or in another worktree. "
            "Nothing was changed; run `undo` there."
        )
    try:
        changed = [_reverse(draft, name, file) for name, file in record["files"].items()]
        draft.anchors.rows.update(record.get("anchors", {}))
    except (AttributeError, KeyError, TypeError, ValueError):
        raise UserError("The journal's last record is damaged. Use `edit` or `forget`.") from None
    if changed and not any(
        changed
    ):  # reversed by hand, or its writer died before it wrote anything
        draft.notices.append("The files were already as before it, so only the log has changed.")
    draft.record["undoes"] = record["id"]
    draft.record["events"].append({"what": f"undid {record['action']} of {record['at']}"})
    return record


def _reverse(draft: Draft, name: str, file: JsonObject) -> bool:
    if (
        name not in (*ENTRY_FILES, ARCHIVE)
        and not name.startswith("state/")
        and not is_team_file(name)
    ):
        raise ValueError(name)
    draft.check_writable(name)
    document = draft.document(name)
    now = lines_hash(document.lines)
    if now != file["after"]:
        if now == file["before"]:
            return False
        raise UserError(
            f"{name} was edited by hand or merged after the last change, and undo would "
            "overwrite that. Nothing was changed; use `edit` or `forget`, or edit the file."
        )
    for start, old, new in reversed(file["splices"]):
        document.splice(start, start + len(new), old)
    if lines_hash(document.lines) != file["before"]:
        raise ValueError(name)
    if is_team_file(name):
        draft.write_team_file(name, list(document.lines))
    return True
