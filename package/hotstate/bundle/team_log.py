"""What git's history says about the team's files."""

from hotstate import git
from hotstate.layout import TEAM


class TeamLog:
    """A file is known by its last name alone, because `promote` moves it to another folder."""

    def __init__(self, workspace: str) -> None:
        self._authors: dict[str, str] = {}
        self._commits: dict[str, str] = {}
        is_shallow = git.ask(workspace, "rev-parse", "--is-shallow-repository") == ["true"]
        options = ("--format=%x00%H%x00%P%x00%aN", "--name-only", "--no-renames", "--topo-order")
        commit = author = ""
        for line in git.ask(workspace, "log", "--no-show-signature", *options, "--", TEAM):
            if line.startswith("\0"):  # a commit, newest first, and then its files
                _, commit, parents, author = line.split("\0", 3)
                if is_shallow and not parents:  # it stands for all earlier commits
                    author = ""
            elif line:
                self._commits.setdefault(_last_name(line), commit)
                self._authors[_last_name(line)] = author

    def author_of(self, file: str) -> str:
        """Who added it. "" if it is not committed, or the clone's history is too short to tell."""
        return self._authors.get(_last_name(file), "")

    def last_commit_of(self, file: str) -> str:
        return self._commits.get(_last_name(file), "")


def _last_name(file: str) -> str:
    return file.rpartition("/")[2]
