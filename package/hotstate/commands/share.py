"""Publish entries to the team's folder. It stages and commits nothing."""

from collections.abc import Sequence
from dataclasses import dataclass

from hotstate import git
from hotstate.bundle.context import Context
from hotstate.bundle.snapshot import Snapshot
from hotstate.commands.common.render import entries_json, with_notices
from hotstate.commands.common.result import Result
from hotstate.commands.common.transaction import save
from hotstate.commands.forget import find_all
from hotstate.entry import Entry
from hotstate.errors import UsageError
from hotstate.json_types import JsonObject
from hotstate.layout import TEAM, is_team_file
from hotstate.memory.draft import Draft
from hotstate.memory.publishing import publish


@dataclass(frozen=True)
class Shared(Result):
    entries: list[Entry]  # those that this publishes
    texts: dict[str, str]  # each new file, with all that it holds
    dry_run: bool
    notices: list[str]

    def to_json(self) -> JsonObject:
        details = {"texts": self.texts, "dry_run": self.dry_run, "notices": self.notices}
        return {"shared": list(self.texts), "entries": entries_json(self.entries)} | details

    def describe(self) -> str:
        if not self.entries:
            return with_notices(["The team has that already."], self.notices)
        lines = ["Dry run: nothing was changed. It would write:" if self.dry_run else "Published:"]
        for name, text in self.texts.items():
            if self.dry_run or name in {entry.file for entry in self.entries}:
                lines += ["", f"==> {name} <==", text.rstrip()]
        return with_notices([*lines, ""], self.notices).rstrip()


def run(context: Context, entries: Sequence[str] = (), dry_run: bool = False) -> Shared:
    if not entries:
        raise UsageError(
            f"Nothing was changed. `share ID...` publishes those entries to {TEAM}/, and "
            "--dry-run shows the text first. `list` has the ids."
        )

    def change(draft: Draft) -> Shared:
        published = publish(draft, find_all(draft.find, list(entries)))
        written = (d for name, d in draft.documents.items() if is_team_file(name))
        texts = {document.name: "\n".join([*document.lines, ""]) for document in written}
        return Shared(published, texts, dry_run, draft.notices)

    if dry_run:
        return change(Draft(Snapshot(context)))
    shared, _ = save(context, "share", change)
    if shared.texts and git.ask(context.workspace, "check-ignore", *shared.texts):
        shared.notices.append(f"Warning: an ignore file hides {TEAM}/ from git. Remove it there.")
    return shared
