"""List what needs a look. With --edit, the owner settles it in an editor."""

from dataclasses import dataclass

from hotstate.anchors.record import checked_store
from hotstate.bundle.activity import Reach
from hotstate.bundle.context import Context
from hotstate.commands.common.render import summary, unread_warnings, with_notices
from hotstate.commands.common.result import Result
from hotstate.commands.review.concerns import NEW
from hotstate.commands.review.editor import Settled, settle_in_editor
from hotstate.commands.review.items import Item, review_list
from hotstate.errors import UsageError
from hotstate.json_types import JsonObject
from hotstate.note.problems import CONFLICT_COPY, LOST, find_problems
from hotstate.text.dates import add_days, today
from hotstate.text.strings import counted

_SECONDS = 10  # for finding the entries' names in the project
_LISTED = 40
_OLD_DAYS = 30
_OLD_LISTED = 10
_ADVICE = (
    "Owner: `review --edit` settles these in your editor.\n"
    "Agent: check each against the code, and send one `update`. It has an `edit` with the new "
    "`text`, with `confirm` if the entry holds, or with `when`; and a `forget` for what is over. "
    "Ask before you drop a policy. An entry stays listed as new until the owner keeps it."
)


@dataclass(frozen=True)
class Review(Result):
    items: list[Item]
    limit: int | None  # None: the text is cut at the usual length, and the JSON not at all
    old: list[Item]  # often delivered, long unchecked, and not among those that the text lists
    reach: Reach
    unread: dict[str, str]

    def to_json(self) -> JsonObject:
        return {
            "entries": list(map(self._item_json, self.items[: self.limit])),
            "total": len(self.items),
            "most_delivered": list(map(self._item_json, self.old)),
            "unread": self.unread,
        }

    def _item_json(self, item: Item) -> JsonObject:
        details = {"reasons": item.reasons, "delivered": self.reach.of(item.entry.id)}
        return item.entry.to_json() | details | {"added_by": item.author or None}

    def describe(self) -> str:
        listed = self.items[: self.limit or _LISTED]
        doubtful, new = (sum(item.rank < rank for item in self.items) for rank in (NEW, NEW + 1))
        lines = ["No entry needs a look."]
        if new:
            count = counted(new, "entry", "entries")
            lines = [f"{count} to look at: {doubtful:,} in doubt, {new - doubtful:,} merely new."]
        lines += [line for item in listed for line in self._item_lines(item)]
        if more := len(self.items) - len(listed):
            lines.append(f"And {more:,} more: `review --limit {len(self.items)}` lists them.")
        if self.old:
            lines.append(f"Most delivered, and not checked for {_OLD_DAYS} days:")
            lines += [line for item in self.old for line in self._item_lines(item)]
        lines += [_ADVICE] if new or self.old else []
        return with_notices(lines, unread_warnings(self.unread))

    def _item_lines(self, item: Item) -> list[str]:
        entry = item.entry
        kind = f"{entry.owner} {entry.kind}".lstrip()
        lines = [f"{entry.id}  {kind}  {entry.date or 'undated'}  {summary(entry, 600)}"]
        lines += [f"    added by {item.author}"] if item.author else []
        lines += [f"    {reason}" for reason in item.reasons]
        if self.reach.of(entry.id):
            lines.append(f"    delivered to {self.reach.describe(entry.id)}")
        return lines


def run(
    context: Context, edit: bool = False, all: bool = False, limit: int | None = None
) -> Review | Settled:
    if limit is not None and limit < 1:
        raise UsageError("Give a --limit of at least 1.")
    store, reach = checked_store(context, _SECONDS, thorough=True), Reach(context.bundle)
    every_item = review_list(store, reach)
    items = [item for item in every_item if all or item.concerns]
    if edit:
        return settle_in_editor(context, items[:limit], reach)
    if all:
        limit = limit or len(items)
    listed = {item.entry for item in items[: limit or _LISTED]}
    old_day = add_days(today(), -_OLD_DAYS)
    old = [item for item in every_item if item.entry not in listed and item.entry.date <= old_day]
    old = [item for item in old if reach.of(item.entry.id) and item.entry.kind != "preference"]
    old.sort(key=lambda item: -reach.of(item.entry.id))
    accidents = [p for p in find_problems(store) if p.kind in (LOST, CONFLICT_COPY)]
    unread = store.read_errors() | {p.file: f"{p.detail} (see `doctor`)" for p in accidents}
    return Review(items, limit, old[:_OLD_LISTED], reach, unread)
