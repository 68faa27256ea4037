"""The commit at which an entry was written, for one that no command here has just saved."""

from hotstate import git
from hotstate.bundle.context import Context
from hotstate.bundle.team_log import TeamLog
from hotstate.entry import Entry


class History:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._team_log: TeamLog | None = None
        self._days: dict[str, str] = {}
        self._has_commits: bool | None = None

    def commit_of(self, entry: Entry) -> str:
        """The commit that last changed its team file, else the last one of its day, else ""."""
        if self._has_commits is None:
            verify = ("rev-parse", "--quiet", "--verify", "HEAD")
            self._has_commits = bool(self._context.checkout and self._ask(*verify))
        if not self._has_commits:
            return ""
        if entry.is_published:
            self._team_log = self._team_log or TeamLog(self._context.workspace)
            if commit := self._team_log.last_commit_of(entry.file):
                return commit
        if entry.date and entry.date not in self._days:
            before = f"--before={entry.date} 23:59:59"
            self._days[entry.date] = "".join(
                self._ask("rev-list", "-1", "--first-parent", before, "HEAD")
            )
        return self._days.get(entry.date, "")

    def _ask(self, *arguments: str) -> list[str]:
        return git.ask(self._context.workspace, *arguments)
