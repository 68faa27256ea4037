"""List what needs a look. With --edit, the owner settles it in an editor."""

from dataclasses import dataclass

from hotstate.anchors.record import checked_store, unchecked_entries
from hotstate.bundle.activity import Reach
from hotstate.bundle.context import Context
from hotstate.commands.common.render import summary, unread_warnings, with_notices
from hotstate.commands.common.result import Result
from hotstate.commands.review.check import SHORT_HISTORY, Checked, check_team_entries
from hotstate.commands.review.concerns import NEW, OLD
from hotstate.commands.review.editor import Settled, settle_in_editor
from hotstate.commands.review.items import Item, review_list
from hotstate.errors import UsageError
from hotstate.json_types import JsonObject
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


@dataclass(frozen=True)
class Review(Result):
    items: list[Item]
    limit: int | None  # None: the text is cut at the usual length, and the JSON not at all
    unchecked: int  # team entries that are older than the clone's history
    reach: Reach
    unread: dict[str, str]

    def to_json(self) -> JsonObject:
        return {
            "entries": list(map(self._item_json, self.items[: self.limit])),
            "total": len(self.items),
            "unchecked": self.unchecked,
            "unread": self.unread,
        }

    def _item_json(self, item: Item) -> JsonObject:
        details = {"reasons": item.reasons, "delivered": self.reach.of(item.entry.id)}
        return item.entry.to_json() | details | {"added_by": item.author or None}

    def describe(self) -> str:
        listed = self.items[: self.limit or _LISTED]
        listed += [
            item for item in self.items[len(listed) :] if item.rank == OLD and not self.limit
        ]
        doubtful, new = (sum(item.rank < rank for item in self.items) for rank in (NEW, NEW + 1))
        lines = ["No entry needs a look."]
        if new:
            count = counted(new, "entry", "entries")
            lines = [f"{count} to look at: {doubtful:,} in doubt, {new - doubtful:,} merely new."]
        lines += [line for item in listed for line in self._item_lines(item)]
        if more := len(self.items) - len(listed):
            lines.append(f"And {more:,} more: `review --limit {len(self.items)}` lists them.")
        if self.unchecked:
            lines.append(
                f"{counted(self.unchecked, 'team entry', 'team entries')} {SHORT_HISTORY}."
            )
        lines += [_ADVICE] if new else []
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
    context: Context,
    edit: bool = False,
    check: bool = False,
    all: bool = False,
    limit: int | None = None,
) -> Review | Settled | Checked:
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
    return Review(items, limit, len(unchecked_entries(store)), reach, unread)
