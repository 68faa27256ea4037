"""What git's history says about entries: when each was written, and who added a team file."""

import re
from functools import cache, cached_property, partial

from hotstate import git
from hotstate.bundle.context import Context
from hotstate.entry import Entry
from hotstate.layout import TEAM
from hotstate.memory.journal import Journal

_HEAD = ("rev-parse", "--quiet", "--verify", "HEAD")
_LOG_FORMAT = ("--format=%x00%H%x00%P%x00%aN", "--name-only", "--no-renames", "--topo-order")


class GitHistory:
    """Git is asked only when an answer is needed, and never twice."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._ask = cache(partial(git.ask, context.workspace))

    @property
    def head(self) -> str:
        """The commit that is checked out, or "" if there is none."""
        return "".join(self._ask(*_HEAD)) if self._context.checkout else ""

    def commit_of(self, entry: Entry) -> str:
        """The commit that last changed its team file, at which it was saved, or of its day."""
        if not self.head:
            return ""
        if changes := self._changes_of(entry):
            return changes[0][0]
        if entry.stored_id and entry.stored_id in self._heads:
            return self._heads[entry.stored_id]
        last = ("rev-list", "-1", "--first-parent", f"--before={entry.date} 23:59:59", "HEAD")
        return "".join(self._ask(*last)) if entry.date else ""

    def author_of(self, entry: Entry) -> str:
        """Who added it. "" if it is not committed, or the clone's history is too short to tell."""
        changes = self._changes_of(entry)
        return changes[-1][1] if changes else ""

    def is_cut_off(self, entry: Entry) -> bool:
        """Whether the clone lacks the project as it was when the entry's team file last changed."""
        if not (changes := self._changes_of(entry)):
            return False
        commit, author = changes[0]
        if author and self._ask("config", "--get-regexp", r"^remote\..*\.promisor$", "true"):
            # A partial clone has the contents of only the commits that were checked out.
            lines = self._ask("rev-list", "--objects", "--no-walk", "--missing=print", commit)
            return not lines or any(line.startswith("?") for line in lines)
        return not author

    def _changes_of(self, entry: Entry) -> list[tuple[str, str]]:
        return self._team_log.get(_lasting_name(entry.file), []) if entry.is_published else []

    @cached_property
    def _team_log(self) -> dict[str, list[tuple[str, str]]]:
        """For each team file, the commits that changed it, newest first, and their authors.

        The first commit of a shallow clone stands for all earlier ones, so it has no author.
        """
        is_shallow = self._ask("rev-parse", "--is-shallow-repository") == ["true"]
        changes: dict[str, list[tuple[str, str]]] = {}
        commit = author = ""
        for line in self._ask("log", "--no-show-signature", "--relative", *_LOG_FORMAT, "--", TEAM):
            if line.startswith("\0"):  # a commit, and then its files
                _, commit, parents, author = line.split("\0", 3)
                author = "" if is_shallow and not parents else author or "unknown"
            elif line:
                changes.setdefault(_lasting_name(line), []).append((commit, author))
        return changes

    @cached_property
    def _heads(self) -> dict[str, str]:
        """By the id of an entry, the commit that was checked out at its last save."""
        records = [record for record in Journal(self._context.bundle).records if "head" in record]
        wanted = "\n".join(dict.fromkeys(str(record["head"]) for record in records))
        found = git.output(self._context.workspace, "cat-file", "--batch-check", stdin=wanted)
        present = {line.split()[0] for line in found.decode().splitlines() if " commit " in line}
        records = [record for record in records if str(record["head"]) in present]
        return {str(e.get("id")): record["head"] for record in records for e in record["events"]}


def _lasting_name(file: str) -> str:
    """A name that ends in an id counts without its folder, which `promote` changes."""
    return file.rpartition("/")[2] if re.search(r"[0-9a-f]{8}\.md$", file) else file
