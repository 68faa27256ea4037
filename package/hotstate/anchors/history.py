"""The commit at which an entry was written, for one that no command here has just saved."""

from functools import cached_property

from hotstate import git
from hotstate.bundle.context import Context
from hotstate.bundle.team_log import TeamLog
from hotstate.entry import Entry
from hotstate.memory.journal import Journal


def head_of(context: Context) -> str:
    """The commit that is checked out, or "" if there is none."""
    verify = ("rev-parse", "--quiet", "--verify", "HEAD")
    return "".join(git.ask(context.workspace, *verify)) if context.checkout else ""


class History:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._team_log: TeamLog | None = None
        self._days: dict[str, str] = {}
        self._has_commits: bool | None = None

    def commit_of(self, entry: Entry) -> str:
        """The commit that last changed its team file, at which it was saved, or of its day."""
        if self._has_commits is None:
            self._has_commits = bool(head_of(self._context))
        if not self._has_commits:
            return ""
        if entry.is_published:
            self._team_log = self._team_log or TeamLog(self._context.workspace)
            if commit := self._team_log.last_commit_of(entry.file):
                return commit
        if entry.stored_id and entry.stored_id in self._heads:
            return self._heads[entry.stored_id]
        if entry.date and entry.date not in self._days:
            before = f"--before={entry.date} 23:59:59"
            self._days[entry.date] = "".join(
                self._ask("rev-list", "-1", "--first-parent", before, "HEAD")
            )
        return self._days.get(entry.date, "")

    def is_cut_off(self, entry: Entry) -> bool:
        """Call it after `commit_of`."""
        return bool(entry.is_published and self._team_log and self._team_log.is_cut_off(entry.file))

    @cached_property
    def _heads(self) -> dict[str, str]:
        """By the id of an entry, the commit that was checked out at its last save."""
        records = [record for record in Journal(self._context.bundle).records if "head" in record]
        wanted = "\n".join(dict.fromkeys(str(record["head"]) for record in records))
        found = git.output(self._context.workspace, "cat-file", "--batch-check", stdin=wanted)
        present = {line.split()[0] for line in found.decode().splitlines() if " commit " in line}
        return {
            str(event.get("id")): record["head"]
            for record in records
            if str(record["head"]) in present
            for event in record["events"]
        }

    def _ask(self, *arguments: str) -> list[str]:
        return git.ask(self._context.workspace, *arguments)
