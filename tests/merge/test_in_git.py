"""Git's commands do for entries what they do for code."""

import random
import shutil
import textwrap

import pytest

from hotstate.compat.versions import reprs_of_release_1_0, stable_repr
from support import Project, git, needs_git, posix_only

pytestmark = [needs_git, posix_only]
START = ["Alpha is the first of them.", "Beta is the second of them.", "Gamma is the third."]


@pytest.fixture
def ours(installed):
    git(installed.root, "init")
    for text in START:
        installed.save("fact", text)
    installed.append("fact", "- Typed by hand, with no id.\n")
    installed.run("share")
    installed.commit()
    return installed


def clone(ours, with_driver=True):
    git(ours.root.parent, "clone", ours.root, "theirs")
    theirs = Project(ours.root.parent / "theirs")
    theirs.run("init")
    if not with_driver:
        (theirs.root / ".git/info/attributes").unlink()
    return theirs


def commit(project, *command):
    project.run(*command)
    project.commit()
    return git(project.root, "rev-parse", "HEAD").strip()


def words(project):
    return sorted(" ".join(text.split()) for text in project.texts())


def first_words(project):
    return " ".join(text.split()[0] for text in words(project))


def swap(project, old, new):
    assert old in project.read("fact")
    project.write("fact", project.read("fact").replace(old, new))


def rewrap(project, width):
    options = {"subsequent_indent": "  ", "break_long_words": False, "break_on_hyphens": False}
    items = project.read("fact").split("\n- ")
    wrapped = (textwrap.fill("- " + " ".join(item.split()), width, **options) for item in items[1:])
    project.write("fact", "\n".join([items[0], *wrapped, ""]))


def pull(one, other, how="--no-rebase"):
    for project in (one, other):
        project.commit()
    git(one.root, "pull", how, "--no-edit", other.root, "main")


def test_cherry_pick_brings_only_what_was_picked(ours):
    git(ours.root, "checkout", "-b", "side")
    commit(ours, "remember", "fact", "X")
    picked = commit(ours, "remember", "fact", "Y")
    git(ours.root, "checkout", "main")
    git(ours.root, "cherry-pick", picked)
    assert first_words(ours) == "Alpha Beta Gamma Typed Y"


def test_revert_takes_back_a_save_and_a_forget(ours):
    commands = ["remember fact Bad", "forget Alpha", "remember fact Good", "forget Beta"]
    commits = [commit(ours, *command.split()) for command in commands]
    git(ours.root, "revert", "--no-edit", *commits[:2])
    assert first_words(ours) == "Alpha Gamma Good Typed"
    assert "Problems" not in ours.note()


@pytest.mark.parametrize("command", ["edit Alpha --pin", "forget Alpha"])
def test_restoring_one_file_brings_its_entry_back_for_good(ours, command):
    ours.run(*command.split())
    git(ours.root, "restore", ours.file("fact"))
    assert START[0] in ours.note()
    ours.tool("true")
    ours.commit()
    assert START[0] in clone(ours).note()


def test_a_stash_comes_back_onto_newer_saves(ours):
    ours.run("remember", "fact", "Stashed")
    ours.run("forget", "Gamma")
    git(ours.root, "stash")
    commit(ours, "remember", "fact", "Newer")
    git(ours.root, "stash", "pop")
    assert first_words(ours) == "Alpha Beta Newer Stashed Typed"


@pytest.mark.parametrize("with_driver", [True, False])
def test_rewrapping_is_no_change(ours, with_driver):
    theirs = clone(ours, with_driver)
    rewrap(ours, 30)
    theirs.run("remember", "fact", "Delta")
    pull(theirs, ours)
    assert "Problems" not in theirs.note()
    assert set(first_words(theirs).split()) == {"Alpha", "Beta", "Delta", "Gamma", "Typed"}


@pytest.mark.parametrize(
    ("old", "red", "blue"),
    [
        ("by hand", "by red hand", "by blue hand"),
        ("second", "red second", "blue second"),
        ("- Typed by hand, with no id.\n", "- Typed by red hand, with no id.\n", ""),
    ],
)
def test_two_hand_edits_of_one_entry_are_a_flagged_conflict(ours, old, red, blue):
    theirs = clone(ours)
    swap(ours, old, red)
    swap(theirs, old, blue)
    pull(ours, theirs)
    assert "two versions conflict" in ours.note()
    assert " red " not in ours.note()
    ours.run("edit", " red ", "--confirm")
    assert " red " in ours.note()
    assert "conflict" not in ours.note() + ours.read("fact")


def test_each_entry_keeps_the_heading_that_its_author_gave_it(ours):
    theirs = clone(ours)
    line = next(line for line in ours.read("fact").splitlines() if "Alpha" in line)
    swap(ours, line + "\n", "")
    ours.append("fact", f"\n## Never\n\n- Ours.\n{line}\n")
    theirs.append("fact", "- Theirs.\n\n## Always\n\n- Also theirs.\n")
    theirs.run("edit", "Alpha", "--text", "Alpha, edited.")
    pull(theirs, ours)
    headings = {e["text"]: e["heading"] for e in theirs.json("list")["entries"] if e["heading"]}
    assert headings == {"Ours.": "Never", "Alpha, edited.": "Never", "Also theirs.": "Always"}


def test_a_picked_entry_brings_its_heading(ours):
    git(ours.root, "checkout", "-b", "side")
    for text in ("\n## Never\n\n- X\n", "- Y\n"):
        ours.append("fact", text)
        picked = commit(ours, "build")
    git(ours.root, "checkout", "main")
    git(ours.root, "cherry-pick", picked)
    assert "- Never:\n  - Y\n" in ours.note()


def test_without_the_program_git_merges_as_before_and_uninstall_removes_the_setting(ours):
    theirs = clone(ours)
    shutil.rmtree(ours.root / ".codex/hooks/hotstate")
    for project, text in ((ours, "X"), (theirs, "Y")):
        project.run("remember", "fact", text)
    pull(ours, theirs)
    assert first_words(ours).endswith("X Y")
    theirs.run("uninstall")
    assert "hotstate" not in (theirs.root / ".git/config").read_text()
    assert "union" in git(theirs.root, "check-attr", "merge", theirs.file("fact"))


def test_a_version_has_one_hash_in_every_python_and_old_hashes_still_count():
    heart = "\U0001fa77"  # new in Unicode 15: Python 3.11 escapes it, and 3.12 does not
    assert stable_repr(f"é\u3000🎉{heart}\\x41") == f"'é\\u3000🎉{heart}\\\\x41'"
    assert "'🎉\\U0001fa77'" in reprs_of_release_1_0(f"🎉{heart}")


class Player:
    """A clone, and a model of it: each live entry's name, with the number of its wording."""

    def __init__(self, project, generator, has_driver):
        self.project, self.generator, self.has_driver = project, generator, has_driver
        self.model = {}

    def change(self, name):
        """Only the clone that made an entry changes it, so that there are no conflicts."""
        project, own = self.project, sorted(n for n in self.model if n[0] == name[0])
        action = self.generator.choice(
            ["save", "type", "edit", "forget", "hand edit", "delete", "wrap"]
        )
        target = self.generator.choice(own) if own else ""
        if action == "wrap" and self.has_driver:
            rewrap(project, self.generator.randrange(25, 90))
        elif action == "edit" and target:
            self.model[target] += 1
            project.run(
                "edit", f"{target} says", "--text", f"{target} says v{self.model[target]} now."
            )
        elif action == "hand edit" and target and self.has_driver:
            rewrap(project, 500)
            swap(
                project,
                f"{target} says v{self.model[target]}",
                f"{target} says v{self.model[target] + 1}",
            )
            self.model[target] += 1
        elif action == "delete" and target and self.has_driver:
            rewrap(project, 500)
            lines = project.read("fact").splitlines(keepends=True)
            project.write("fact", "".join(line for line in lines if f"{target} " not in line))
            del self.model[target]
        elif action == "forget" and target:
            project.run("forget", f"{target} says")
            del self.model[target]
        elif action == "type":
            project.append("fact", f"- {name} says v0 now.\n")
            self.model[name] = 0
        else:
            project.run("remember", "fact", f"{name} says v0 now.")
            self.model[name] = 0

    def step(self, name):
        root, how = self.project.root, self.generator.choice(["commit", "stash", "revert", "pick"])
        before = dict(self.model)
        if how in ("revert", "pick") and self.has_driver:
            git(root, "checkout", "-B", "side" if how == "pick" else "main")
            self.change(name)
            self.project.commit()
            unwanted, self.model = git(root, "rev-parse", "HEAD").strip(), before | {name + "b": 0}
            wanted = commit(self.project, "remember", "fact", f"{name}b says v0 now.")
            git(root, "checkout", "main")
            if how == "pick" or git(root, "diff", f"{unwanted}~", unwanted):
                git(
                    root,
                    *(
                        ["cherry-pick", wanted]
                        if how == "pick"
                        else ["revert", "--no-edit", unwanted]
                    ),
                )
            return
        self.change(name)
        if how == "stash" and git(root, "diff"):
            git(root, "stash")
            commit(self.project, "remember", "fact", f"{name}b says v0 now.")
            git(root, "stash", "pop")
            self.model[name + "b"] = 0
        self.project.commit()

    def check(self):
        found = [text for text in words(self.project) if " says " in text]
        assert found == sorted(f"{name} says v{n} now." for name, n in self.model.items())
        assert "conflict" not in self.project.note()


@pytest.mark.parametrize(
    "seed", [0, 1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 6))]
)
def test_random_work_in_two_clones_matches_a_simple_model(ours, seed):
    generator, all_have_driver = random.Random(seed), seed % 3 != 0
    theirs = clone(ours, all_have_driver)
    # With a clone that merges by lines, only what commands record is sure to survive.
    players = {
        "A": Player(ours, generator, all_have_driver),
        "B": Player(theirs, generator, all_have_driver),
    }
    for number in range(24):
        letter, other = generator.sample("AB", 2)
        player = players[letter]
        if generator.random() < 0.3:
            pull(player.project, players[other].project)
            player.model = {n: v for n, v in player.model.items() if n[0] == letter}
            player.model |= {n: v for n, v in players[other].model.items() if n[0] == other}
        else:
            player.step(f"{letter}{number:02}x")
        player.check()
    pull(ours, theirs, "--rebase")
    players["A"].model = {n: v for k, p in players.items() for n, v in p.model.items() if n[0] == k}
    players["A"].check()
