"""List what needs a look. With --edit, the owner settles it in an editor."""

from hotstate.anchors.record import checked_store, unchecked_entries
from hotstate.bundle.activity import Reach
from hotstate.bundle.context import Context
from hotstate.commands.common.result import Result, summary
from hotstate.commands.review.check import SHORT_HISTORY, check_team_entries
from hotstate.commands.review.concerns import NEW, OLD
from hotstate.commands.review.editor import settle_in_editor
from hotstate.commands.review.items import Item, review_list
from hotstate.errors import UsageError
from hotstate.note.problems import CONFLICT_COPY, LOST, find_problems
from hotstate.text.strings import counted

_SECONDS = 10  # for finding the entries' names in the project
_LISTED = 40
_ADVICE = (
    "Owner: `review --edit` settles these in your editor.\n"
    "Agent: check each against the code, and send one `update`. It has an `edit` with the new "
    "`text`, with `confirm` if the entry holds, or with `when`; and a `forget` for what is over. "
    "Ask before you drop a policy. An entry stays listed as new until the owner keeps it."
)


def run(
    context: Context,
    edit: bool = False,
    check: bool = False,
    all: bool = False,
    limit: int | None = None,
) -> Result:
    if check and (edit or all or limit is not None):
        raise UsageError("Give --check without other options.")
    if check:
        return check_team_entries(context)
    if limit is not None and limit < 1:
        raise UsageError("Give a --limit of at least 1.")
    store, reach = checked_store(context, _SECONDS, thorough=True), Reach(context.bundle)
    items = [item for item in review_list(store, reach) if all or item.concerns]
    if edit:
        return settle_in_editor(context, items[:limit], reach)
    if all:
        limit = limit or len(items)
    accidents = [p for p in find_problems(store) if p.kind in (LOST, CONFLICT_COPY)]
    unread = store.read_errors() | {p.file: f"{p.detail} (see `doctor`)" for p in accidents}
    unchecked = len(unchecked_entries(store))
    listed = [item.to_json(reach) for item in items[:limit]]
    data = {"entries": listed, "total": len(items), "unchecked": unchecked, "unread": unread}
    return Result(_lines(items, limit, unchecked, reach), data)


def _lines(items: list[Item], limit: int | None, unchecked: int, reach: Reach) -> list[str]:
    """With no limit, the text is cut at the usual length. The JSON then has all."""
    listed = items[: limit or _LISTED]
    listed += [item for item in items[len(listed) :] if item.rank == OLD and not limit]
    doubtful, new = (sum(item.rank < rank for item in items) for rank in (NEW, NEW + 1))
    lines = ["No entry needs a look."]
    if new:
        count = counted(new, "entry", "entries")
        lines = [f"{count} to look at: {doubtful:,} in doubt, {new - doubtful:,} merely new."]
    for item in listed:
        entry, kind = item.entry, f"{item.entry.owner} {item.entry.kind}".lstrip()
        lines.append(f"{entry.id}  {kind}  {entry.date or 'undated'}  {summary(entry, 600)}")
        lines += [f"    added by {item.author}"] if item.author else []
        lines += [f"    {reason}" for reason in item.reasons]
        if reach.of(entry.id):
            lines.append(f"    delivered to {reach.describe(entry.id)}")
    if more := len(items) - len(listed):
        lines.append(f"And {more:,} more: `review --limit {len(items)}` lists them.")
    if unchecked:
        lines.append(f"{counted(unchecked, 'team entry', 'team entries')} {SHORT_HISTORY}.")
    return [*lines, _ADVICE] if new else lines
