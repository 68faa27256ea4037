"""Change an entry's text or its fields."""

from dataclasses import dataclass

from hotstate.bundle.context import Context
from hotstate.bundle.watch import parse_watched, watch_field
from hotstate.commands.common.fields import (
    check_edit_reminder,
    checked_fields,
    report_dropped_fields,
    watched_again,
)
from hotstate.commands.common.render import ONE_LINE_HINT, entry_line, with_notices
from hotstate.commands.common.result import Result
from hotstate.commands.common.transaction import save
from hotstate.commands.common.validation import checked_text, secret_field
from hotstate.entry import CONFLICT, Entry
from hotstate.errors import UsageError, UserError
from hotstate.json_types import JsonObject
from hotstate.markdown.syntax import BULLET
from hotstate.memory.draft import Draft
from hotstate.text.dates import today
from hotstate.text.words import has_fragment, text_key


class Request:
    def __init__(
        self,
        entry: str,
        text: str | None = None,
        line: bool = False,
        status: str | None = None,
        confirm: bool = False,
        allow_secret: bool = False,
        **fields: object,
    ) -> None:
        self.entry, self.text, self.line, self.status = entry, text, line, status
        self.confirm, self.allow_secret, self.fields = confirm, allow_secret, fields


@dataclass(frozen=True)
class Edited(Result):
    entry: Entry
    notices: list[str]

    def to_json(self) -> JsonObject:
        return self.entry.to_json() | {"notices": self.notices}

    def describe(self) -> str:
        return with_notices(["Now: " + entry_line(self.entry)], self.notices)


def run(context: Context, request: Request) -> Edited:
    entry, saved = save(context, "edit", lambda draft: apply(draft, request))
    return Edited(entry, saved.notices)


def apply(draft: Draft, request: Request) -> Entry:
    if request.text is None and not (request.status or request.confirm or request.fields):
        raise UsageError("Say what to change: --text, --pin, --path, --confirm or another option.")
    return change(
        draft, draft.find(request.entry, whole_conflict=request.text is not None), request
    )


def change(draft: Draft, old: Entry, request: Request) -> Entry:
    text = old.text
    if request.line:
        text = checked_text(draft, _with_line_changed(old, request), request.allow_secret)
    elif request.text is not None:
        text = checked_text(draft, request.text, request.allow_secret)
    fields = _changed_fields(draft, request, old, text)
    if old.withheld_reason == CONFLICT and (request.confirm or text != old.text):
        old = draft.resolve_conflict(old)
    new = old.revised(text, **fields)
    check_edit_reminder(draft, new, request.fields)
    is_checked = request.confirm or request.text is not None
    if is_checked:
        draft.anchor_anew(new)
    if is_checked or new.version != old.version:
        event = "resolved" if new.resolved and not old.resolved else "edited"
        was = old.text if text != old.text else None
        draft.log_event("confirmed" if request.confirm else event, new, was=was)
        draft.rewrite(old, new)
        _report_losses(draft, old, new, whole_text=not request.line)
    return new


def _with_line_changed(entry: Entry, request: Request) -> str:
    """The line keeps its indent and its marker. An empty text removes it."""
    lines, fragment = entry.text.split("\n"), text_key(request.entry)
    found = [at for at, line in enumerate(lines) if has_fragment(text_key(line), fragment)]
    if request.text is None or len(found) != 1:
        raise UsageError("--line needs --text, and words of exactly one line as ENTRY.")
    old, new = lines[found[0]], request.text.strip()
    marker = BULLET.match(old)
    start = marker.end() if marker and not BULLET.match(new) else len(old) - len(old.lstrip())
    lines[found[0] : found[0] + 1] = [old[:start] + new] if new else []
    return "\n".join(lines)


def _report_losses(draft: Draft, old: Entry, new: Entry, whole_text: bool) -> None:
    if lost := [line for line in old.text.split("\n") if line not in new.text.split("\n")]:
        removed = old.masked("\n    ".join(lost))
        draft.notices.append(f"Removed from {old.id}: {removed}")
        if whole_text and len(lost) > 1:
            draft.notices.append(ONE_LINE_HINT)
    report_dropped_fields(draft, old, new, "Cleared from")


def _changed_fields(draft: Draft, request: Request, old: Entry, text: str) -> dict[str, str]:
    fields = checked_fields(draft, request.fields, request.allow_secret)
    if old.scope and fields.get("path") == "":
        fields["path"] = "**"  # without a field of its own, the front matter would still apply
    if text != old.text:
        fields = {"watch": watched_again(draft, old)} | fields | {"updated": today(), "secret": ""}
    if request.allow_secret or "secret" in old.meta:
        fields |= secret_field(text, *(old.meta | fields).values())
    if request.status is not None:
        if old.kind != "lesson":
            raise UserError(f"Only a lesson has a status; {old.id} is a {old.kind}.")
        fields["status"] = "" if request.status == "open" else request.status
    if request.confirm:
        fields["updated"] = today()
        if "watch" not in fields and "watch" in old.meta:
            fields["watch"] = watch_field(draft.context, list(parse_watched(old.meta["watch"])))
    return fields
