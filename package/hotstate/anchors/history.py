"""The commit at which an entry was written, for one that no command here has just saved."""

from hotstate.bundle.context import Context
from hotstate.install import git
from hotstate.layout import SHARED_MEMORY
from hotstate.markdown.entry import Entry


class History:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._blame: dict[str, list[str]] = {}
        self._days: dict[str, str] = {}
        self._has_commits: bool | None = None

    def commit_of(self, entry: Entry) -> str:
        """The commit that added its line, else the last one of its day, else ""."""
        if self._has_commits is None:
            verify = ("rev-parse", "--quiet", "--verify", "HEAD")
            self._has_commits = bool(self._context.checkout and self._ask(*verify))
        if not self._has_commits:
            return ""
        last_line = self._lines_of(entry.file)[entry.end - 1 : entry.end]  # it has the fields
        if last_line and last_line[0].strip("0"):
            return last_line[0]
        if entry.date and entry.date not in self._days:
            before = f"--before={entry.date} 23:59:59"
            self._days[entry.date] = "".join(
                self._ask("rev-list", "-1", "--first-parent", before, "HEAD")
            )
        return self._days.get(entry.date, "")

    def _lines_of(self, file: str) -> list[str]:
        """The commit of each line: zeros for one that is not committed."""
        if file not in self._blame and file in SHARED_MEMORY:
            blame = ("blame", "--root", "--no-textconv", "-l", "-s", "-w", "--", file)
            lines = git.output(self._context.bundle.root, *blame).split(b"\n")[:-1]
            self._blame[file] = [line.partition(b" ")[0].decode() for line in lines]
        return self._blame.get(file, [])

    def _ask(self, *arguments: str) -> list[str]:
        return git.ask(self._context.workspace, *arguments)
