"""Publish entries to the team's folder. It stages and commits nothing."""

from collections.abc import Sequence

from hotstate import git
from hotstate.bundle.context import Context
from hotstate.bundle.snapshot import Snapshot
from hotstate.commands.common.result import Result, entries_json
from hotstate.commands.common.transaction import save
from hotstate.commands.forget import find_all
from hotstate.entry import Entry
from hotstate.errors import UsageError
from hotstate.layout import TEAM, is_team_file
from hotstate.memory.draft import Draft
from hotstate.memory.publishing import publish


def run(context: Context, entries: Sequence[str] = (), dry_run: bool = False) -> Result:
    if not entries:
        raise UsageError(
            f"Nothing was changed. `share ID...` publishes those entries to {TEAM}/, and "
            "--dry-run shows the text first. `list` has the ids."
        )

    def change(draft: Draft) -> tuple[Draft, list[Entry], dict[str, str]]:
        published = publish(draft, find_all(draft.find, list(entries)))
        written = (d for name, d in draft.documents.items() if is_team_file(name))
        return draft, published, {d.name: "\n".join([*d.lines, ""]) for d in written}

    outcome = change(Draft(Snapshot(context))) if dry_run else save(context, "share", change)[0]
    draft, published, texts = outcome
    if texts and not dry_run and git.ask(context.workspace, "check-ignore", *texts):
        draft.notices.append(f"Warning: an ignore file hides {TEAM}/ from git. Remove it there.")
    lines = ["Dry run: nothing was changed. It would write:" if dry_run else "Published:", ""]
    for name, text in texts.items():
        if dry_run or name in {entry.file for entry in published}:
            lines += [f"==> {name} <==", text.rstrip(), ""]
    data = {"shared": list(texts), "entries": entries_json(published), "texts": texts}
    lines = lines if published else ["The team has that already."]
    return Result(lines, data | {"dry_run": dry_run}, draft.notices)
