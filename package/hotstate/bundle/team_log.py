"""What git's history says about the team's files."""

from hotstate import git
from hotstate.layout import TEAM


class TeamLog:
    """A file is known by its last name alone, because `promote` moves it to another folder."""

    def __init__(self, workspace: str) -> None:
        self._authors: dict[str, str] = {}
        self._commits: dict[str, str] = {}
        is_shallow = git.ask(workspace, "rev-parse", "--is-shallow-repository") == ["true"]
        self._workspace = workspace
        self._first_commits: set[str] = set()
        self._is_partial: bool | None = None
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
        if self._is_partial is None:
            promisors = ("config", "--get-regexp", r"^remote\..*\.promisor$", "true")
            self._is_partial = bool(git.ask(self._workspace, *promisors))
        if self._is_partial and commit not in self._incomplete:
            listing = ("rev-list", "--objects", "--no-walk", "--missing=print", commit)
            lines = git.ask(self._workspace, *listing)
            self._incomplete[commit] = not lines or any(line.startswith("?") for line in lines)
        return self._incomplete.get(commit, False)

    def last_commit_of(self, file: str) -> str:
        return self._commits.get(_last_name(file), "")


def _last_name(file: str) -> str:
    return file.rpartition("/")[2]
