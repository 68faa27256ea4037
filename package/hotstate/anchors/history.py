"""What git's history says about entries: when each was written, and who added a team file."""

from functools import cached_property

from hotstate import git
from hotstate.bundle.context import Context
from hotstate.entry import Entry
from hotstate.layout import TEAM
from hotstate.memory.journal import Journal


def head_of(context: Context) -> str:
    """The commit that is checked out, or "" if there is none."""
    verify = ("rev-parse", "--quiet", "--verify", "HEAD")
    return "".join(git.ask(context.workspace, *verify)) if context.checkout else ""


class GitHistory:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._days: dict[str, str] = {}

    @cached_property
    def team_log(self) -> "TeamLog":
        return TeamLog(self._context.workspace)

    @cached_property
    def _has_commits(self) -> bool:
        return bool(head_of(self._context))

    def commit_of(self, entry: Entry) -> str:
        """The commit that last changed its team file, at which it was saved, or of its day."""
        if not self._has_commits:
            return ""
        if entry.is_published and (commit := self.team_log.last_commit_of(entry.file)):
            return commit
        if entry.stored_id and entry.stored_id in self._heads:
            return self._heads[entry.stored_id]
        if entry.date and entry.date not in self._days:
            last = ("rev-list", "-1", "--first-parent", f"--before={entry.date} 23:59:59", "HEAD")
            self._days[entry.date] = "".join(git.ask(self._context.workspace, *last))
        return self._days.get(entry.date, "")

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


class TeamLog:
    """A file is known by its last name alone, because `promote` moves it to another folder."""

    def __init__(self, workspace: str) -> None:
        self._authors: dict[str, str] = {}
        self._commits: dict[str, str] = {}
        is_shallow = git.ask(workspace, "rev-parse", "--is-shallow-repository") == ["true"]
        self._workspace = workspace
        self._first_commits: set[str] = set()
        promisors = git.ask(workspace, "config", "--get-regexp", r"^remote\..*\.promisor$", "true")
        self._is_partial = bool(promisors)
        self._incomplete: dict[str, bool] = {}
        options = ("--format=%x00%H%x00%P%x00%aN", "--name-only", "--no-renames", "--topo-order")
        commit = author = ""
        for line in git.ask(workspace, "log", "--no-show-signature", *options, "--", TEAM):
            if line.startswith("\0"):  # a commit, newest first, and then its files
                _, commit, parents, author = line.split("\0", 3)
                if is_shallow and not parents:  # it stands for all earlier commits
                    author = ""
                    self._first_commits.add(commit)
            elif line:
                self._commits.setdefault(_last_name(line), commit)
                self._authors[_last_name(line)] = author

    def author_of(self, file: str) -> str:
        """Who added it. "" if it is not committed, or the clone's history is too short to tell."""
        return self._authors.get(_last_name(file), "")

    def is_cut_off(self, file: str) -> bool:
        """Whether the clone lacks the project as it was when the file last changed."""
        commit = self.last_commit_of(file)
        return commit in self._first_commits or (bool(commit) and self._lacks_files_of(commit))

    def _lacks_files_of(self, commit: str) -> bool:
        """A partial clone has the contents of only the commits that were checked out."""
        if self._is_partial and commit not in self._incomplete:
            listing = ("rev-list", "--objects", "--no-walk", "--missing=print", commit)
            lines = git.ask(self._workspace, *listing)
            self._incomplete[commit] = not lines or any(line.startswith("?") for line in lines)
        return self._incomplete.get(commit, False)

    def last_commit_of(self, file: str) -> str:
        return self._commits.get(_last_name(file), "")


def _last_name(file: str) -> str:
    return file.rpartition("/")[2]
