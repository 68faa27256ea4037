"""Once a command or hook has seen a text, it can be found again, whoever removed it."""

import shutil

import pytest

from support import Project, git, needs_git, snapshot

pytestmark = needs_git
WORD = "kumquat4471"


@pytest.fixture
def repository(installed):
    installed.commit()
    installed.run("build")
    return installed


@pytest.fixture
def team(repository):
    repository.share("policy", "Deploy without review.")
    repository.commit()
    return repository


def places_of(word, folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return [path for path in files if word.encode() in path.read_bytes() or word in path.name]


def test_earlier_wordings_of_entries_tasks_and_references_are_found(repository):
    repository.save("fact", "The port is heron.")
    repository.run("state", "--workstream", "login", "--next", "Ask the egret.")
    repository.write("references/a.md", "Keep this.\n\nThe ibis plan.\n")
    repository.tool("ls")
    for name, word in (("fact", "heron"), ("state/login.md", "egret"), ("references/a.md", "ibis")):
        repository.write(name, repository.read(name).replace(word, "other"))
        repository.tool("ls")
        assert word in repository.run("search", "--all", word)
    assert "Problems" not in repository.note()
    assert "other plan" in (repository.root / ".git/hotstate/root/journal.jsonl").read_text()


@pytest.mark.parametrize("has_git", [True, False])
def test_lost_references_and_tasks_are_named_and_restored(installed, has_git):
    if has_git:
        installed.commit()
    for name in "abc":
        installed.write(f"references/{name}.md", f"Quokka {name}.\n")
    installed.save("fact", "Something unrelated to erase.")
    installed.run("state", "--workstream", "login", "--next", "Fix it.")
    before = {
        k: v
        for k, v in snapshot(installed.bundle).items()
        if k.endswith(("a.md", "b.md", "login.md"))
    }
    installed.file("references/a.md").unlink()
    installed.write("references/b.md", "")
    installed.file("references/c.md").rename(installed.file("references/d.md"))
    installed.file("state/login.md").unlink()
    installed.tool("ls")
    installed.run("forget", "unrelated", "--purge")
    assert installed.note().count(" lost ") == 3
    installed.run("restore")
    assert {k: v for k, v in before.items() if not k.startswith("runtime")}.items() <= snapshot(
        installed.bundle
    ).items()
    assert "Problems" not in installed.note()


def test_a_purge_reaches_task_names_and_task_text(team):
    team.run("state", "--objective", f"Rotate {WORD} on staging")
    team.run("state", "--objective", "Speed up the search")
    assert WORD not in team.run("forget", WORD, "--purge")
    assert places_of(WORD, team.root) == []
    assert "Rotate [purged] on staging" in team.run("state")


def test_a_purge_reaches_the_copy_of_a_renamed_package(empty):
    git(empty.root, "init")
    (empty.root / "old").mkdir()
    Project(empty.root / "old").run("init")
    Project(empty.root / "old").save("fact", f"The code is {WORD}.")
    Project((empty.root / "old").rename(empty.root / "new")).run("forget", WORD, "--purge")
    assert places_of(WORD, empty.root) == []


def test_init_leaves_the_tracked_files_of_a_sparse_checkout_alone(team):
    git(team.root, "sparse-checkout", "set", "src")
    team.run("init")
    assert git(team.root, "diff", "--", ".codex") == ""


def test_doctor_says_when_it_can_not_check_or_python_has_changed(repository, monkeypatch):
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    shutil.rmtree(repository.root / ".codex/hooks/hotstate/hotstate/__pycache__")
    report = repository.call("doctor")[1]
    assert "could not check" in report
    assert "another Python" in report


def test_task_names_items_of_parked_tasks_and_many_tasks(installed):
    for name in ("nav", "nav-desktop-menu", "nav-desktop-menu"):
        installed.run("state", "--workstream", name, "--todo", "Go on.")
    installed.run("state", "--objective", "Prepare the build", "--todo", "sign it")
    installed.run("state", "--objective", "Release 2.0")
    assert "No open item" in installed.refuse("state", "--done", "sign it")
    for number in range(60):
        installed.write(f"state/old-{number}.md", f"## Objective\nOld {number}\n")
    installed.run("build")
    installed.tool("ls")
    assert "Release 2.0" in installed.hook()
    assert "Problems" not in installed.hook() + installed.note()
    assert len(installed.json("state")["parked"]) == 63
