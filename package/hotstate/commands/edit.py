"""Change an entry's text or what is known about it."""

from hotstate.bundle import watch as watching
from hotstate.bundle.context import Context
from hotstate.commands.common.render import entry_line, with_notices
from hotstate.commands.common.transaction import save
from hotstate.commands.common.validation import checked_text, given_fields, secret_field
from hotstate.errors import UsageError, UserError
from hotstate.json_types import JsonObject
from hotstate.markdown.entry import CONFLICT
from hotstate.memory.draft import Draft
from hotstate.text.dates import today


def run(context: Context, **options: object) -> JsonObject:
    """The options are those of `apply`."""
    return save(context, "edit", lambda draft: apply(draft, **JsonObject(options))).data


def apply(
    draft: Draft,
    entry: str,
    text: str | None = None,
    pin: bool | None = None,
    source: str | None = None,
    expires: str | None = None,
    watch: list[str] | None = None,
    status: str | None = None,
    confirm: bool = False,
    allow_secret: bool = False,
) -> JsonObject:
    if (text, pin, source, expires, watch, status) == (None,) * 6 and not confirm:
        raise UsageError("Say what to change: --text, --pin, --expires, --status or --confirm.")
    old = draft.find(entry, whole_conflict=text is not None)
    fields = given_fields(draft, source, expires, watch, allow_secret)
    text = old.text if text is None else checked_text(draft, text, allow_secret)
    if text != old.text:
        fields |= {"updated": today(), "secret": ""}
    if allow_secret or "secret" in old.meta:
        fields |= secret_field(text, fields.get("source", old.meta.get("source")))
    if pin is not None:
        fields["pin"] = "true" if pin else ""
    if status is not None:
        if old.kind != "lesson" or status not in ("open", "resolved"):
            raise UserError(
                f"Only a lesson has a status, open or resolved; {old.id} is a {old.kind}."
            )
        fields["status"] = "" if status == "open" else status
    if confirm:
        fields["updated"] = today()
        if watch is None and "watch" in old.meta:
            fields["watch"] = watching.stamp(
                draft.context, list(watching.parse_watched(old.meta["watch"]))
            )
    if old.withheld_reason == CONFLICT and (confirm or text != old.text):
        old = draft.resolve_conflict(old)
        fields["settled"] = draft.new_id()  # a new version, so that it outlives a retirement
    new = old.revised(text, **fields)
    if confirm or new.version != old.version:
        what = "resolved" if new.resolved and not old.resolved else "edited"
        draft.log_event(
            "confirmed" if confirm else what, new, was=old.text if text != old.text else None
        )
        draft.rewrite(old, new)
    return new.view()


def describe(data: JsonObject) -> str:
    return with_notices(["Now: " + entry_line(data)], data)
