"""Change an entry's text or its fields."""

import time
from typing import Any

from hotstate.bundle.context import Context
from hotstate.bundle.watch import parse_watched
from hotstate.commands.common import entry_options
from hotstate.commands.common.result import ONE_LINE_HINT, Result, entry_line
from hotstate.commands.common.transaction import save
from hotstate.commands.common.validation import checked_text, secret_field
from hotstate.entry import CONFLICT, Entry
from hotstate.errors import UsageError, UserError
from hotstate.markdown.syntax import BULLET
from hotstate.memory.draft import Draft
from hotstate.text.dates import today
from hotstate.text.words import has_fragment, text_key


def run(context: Context, **options: Any) -> Result:
    entry, saved = save(context, "edit", lambda draft: apply(draft, **options))
    return Result(["Now: " + entry_line(entry)], entry.to_json(), saved.notices)


def apply(
    draft: Draft, entry: str, text: str | None = None, line: bool = False, **options: Any
) -> Entry:
    if text is None and not (
        options.keys() - {"allow_secret", "confirm"} or options.get("confirm")
    ):
        raise UsageError("Say what to change: --text, --pin, --path, --confirm or another option.")
    old = draft.find(entry, whole_conflict=text is not None)
    new = change(draft, old, _with_line_changed(old, entry, text) if line else text, **options)
    if not line and len(_lost_lines(old, new)) > 1:
        draft.notices.append(ONE_LINE_HINT)
    return new


def change(
    draft: Draft,
    old: Entry,
    text: str | None,
    status: str | None = None,
    confirm: bool = False,
    allow_secret: bool = False,
    **options: object,
) -> Entry:
    """`options` are those that set a field."""
    is_checked = confirm or text is not None
    text = old.text if text is None else checked_text(draft, text, allow_secret)
    fields = entry_options.checked_fields(draft, options, allow_secret)
    if old.scope and fields.get("path") == "":
        fields["path"] = "**"  # without a field of its own, the front matter would still apply
    if text != old.text:
        watch = entry_options.watched_again(draft, old)
        fields = {"watch": watch} | fields | {"updated": today(), "secret": ""}
    if allow_secret or "secret" in old.meta:
        fields |= secret_field(text, *(old.meta | fields).values())
    if status is not None:
        if old.kind != "lesson":
            raise UserError(f"Only a lesson has a status; {old.id} is a {old.kind}.")
        fields["status"] = "" if status == "open" else status
    if confirm:
        fields["updated"] = today()
        if old.is_published and today() in old.value("updated"):  # git must see a change
            fields["updated"] = time.strftime("%Y-%m-%dT%H:%M:%S")
        if "watch" not in fields and "watch" in old.meta:
            watched = list(parse_watched(old.meta["watch"]))
            fields["watch"] = entry_options.watch_field(draft.context, watched)
    if old.withheld_reason == CONFLICT and (confirm or text != old.text):
        old = draft.resolve_conflict(old)
    new = old.revised(text, **fields)
    entry_options.check_edit_reminder(draft, new, options)
    if is_checked:
        draft.anchor_anew(new)
    if is_checked or new.version != old.version:
        _rewrite(draft, old, new, confirm)
    return new


def _rewrite(draft: Draft, old: Entry, new: Entry, is_confirmed: bool) -> None:
    event = "resolved" if new.resolved and not old.resolved else "edited"
    was = old.text if new.text != old.text else None
    draft.log_event("confirmed" if is_confirmed else event, new, was=was)
    draft.rewrite(old, new)
    if lost := "\n    ".join(_lost_lines(old, new)):
        draft.notices.append(f"Removed from {old.id}: {old.masked(lost)}")
    entry_options.report_dropped_fields(draft, old, new, "Cleared from")


def _lost_lines(old: Entry, new: Entry) -> list[str]:
    return [line for line in old.text.split("\n") if line not in new.text.split("\n")]


def _with_line_changed(entry: Entry, words: str, text: str | None) -> str:
    """The line keeps its indent and its marker. An empty text removes it."""
    lines, fragment = entry.text.split("\n"), text_key(words)
    found = [at for at, line in enumerate(lines) if has_fragment(text_key(line), fragment)]
    if text is None or len(found) != 1:
        raise UsageError("--line needs --text, and words of exactly one line as ENTRY.")
    old, new = lines[found[0]], text.strip()
    marker = BULLET.match(old)
    start = marker.end() if marker and not BULLET.match(new) else len(old) - len(old.lstrip())
    lines[found[0] : found[0] + 1] = [old[:start] + new] if new else []
    return "\n".join(lines)
