"""Random saves, hand edits, wipes, restores and git accidents, in which only a purge erases."""

import contextlib
import random
import re
import shutil
import subprocess

import pytest

from hotstate.history import mirroring
from support import git, needs_git

FILES = ["fact", "policy", "state/current.md", "references/notes.md"]
GIT = ["clean -fdx", "stash --all", "stash pop", "reset --hard", "switch side", "switch main"]


class Play:
    def __init__(self, project, seed, monkeypatch):
        self.project, self.random, self.monkeypatch = project, random.Random(seed), monkeypatch
        self.has_git = (project.root / ".git").exists()
        self.seen, self.purged, self.count = set(), set(), 0

    def text(self):
        self.count += 1
        own = " ".join(f"{letter}{self.count}" for letter in "abcdef")  # it rewords no other text
        return f"Marker w{self.count:03}x" + self.random.choice([" ", "\n  "]) + own

    def words_in_files(self):
        paths = (p for p in self.project.bundle.rglob("*.md") if p.parent.name != "runtime")
        return {word for path in paths for word in re.findall(r"w\d{3}x", path.read_text())}

    def command(self, *arguments):
        """Some run in a sandbox. The hook that follows each call then writes the mirror."""
        self.monkeypatch.setenv("CODEX_SESSION_ID", self.random.choice(["", "a", "b"]))
        self.seen |= self.words_in_files()
        is_sandboxed = self.random.random() < 0.3
        with self.monkeypatch.context() as patch:
            if is_sandboxed:
                patch.setattr(mirroring, "refresh", lambda *_: None)
            status = self.project.call(*arguments)[0]
        self.hook()
        return status

    def hook(self):
        self.project.tool("true")
        self.seen |= self.words_in_files()

    def hand_edit(self):
        path = self.project.file(self.random.choice(FILES))
        lines = re.split(r"\n(?=- )", path.read_text()) if path.exists() else []
        kept = [line for line in lines if self.random.random() < 0.7]
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join(self.random.choice([[], kept, [*lines, f"- {self.text()}", ""]])))

    def accident(self):
        if not self.has_git or self.random.random() < 0.3:
            folder = self.random.choice(["runtime", "canonical", "state", "archive"])
            shutil.rmtree(self.project.bundle / folder, ignore_errors=True)
        elif self.random.random() < 0.2:
            self.project.file("journal.jsonl").unlink(missing_ok=True)
        else:
            with contextlib.suppress(subprocess.CalledProcessError):
                git(self.project.root, *self.random.choice(GIT).split())

    def purge(self, word):
        if self.has_git:
            git(self.project.root, "stash", "clear")  # a purge can't reach git's own history
        if self.command("forget", word, "--purge") == 0:
            self.purged.add(word)
            self.seen.remove(word)

    def findable(self):
        found = self.project.json("search", "marker", "--all", "--limit", 9999)["entries"]
        return {
            w for hit in found for w in re.findall(r"w\d{3}x", f"{hit['text']} {hit['heading']}")
        }

    def step(self):
        word = self.random.choice(sorted(self.seen) or ["none"])
        steps = [
            *[lambda: self.command("remember", self.random.choice(FILES[:2]), self.text())] * 3,
            lambda: self.command("state", "--objective", self.text()),
            lambda: self.command("state", "--finish"),
            lambda: self.command("forget", word),
            lambda: self.command("undo"),
            lambda: self.command("restore"),
            lambda: self.command("restore", word),
            lambda: self.command("restore", "--accept"),
            *[self.hand_edit] * 3,
            *[self.accident] * 3,
            self.hook,
            lambda: self.purge(word),
        ]
        self.random.choice(steps)()


def everything_on_disk(project):
    folders = (project.bundle, project.root / ".git/hotstate")
    paths = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
    return "".join(f"{path.name} {path.read_text(errors='replace')}" for path in paths)


@needs_git
@pytest.mark.parametrize(
    "seed", [*range(6), *(pytest.param(n, marks=pytest.mark.slow) for n in range(6, 60))]
)
def test_seen_text_is_always_found_and_purged_text_is_nowhere(installed, monkeypatch, seed):
    if seed % 3:
        (installed.root / ".codex/hooks/hotstate/.gitignore").unlink()  # so that a clean spares it
        installed.commit()
        git(installed.root, "branch", "side")
    play = Play(installed, seed, monkeypatch)
    for number in range(60):
        play.step()
        if installed.bundle.exists():
            assert play.seen <= play.findable(), number
        assert not [word for word in play.purged if word in everything_on_disk(installed)], number
    assert len(play.seen) > 5
