"""Bundles that earlier releases wrote, with the git repositories around them."""

import itertools
import json
import os
import shutil

import pytest

from hotstate.layout import BUNDLE, TEAM
from support import FIXTURES, Project, from_fixture, git, needs_git, snapshot

pytestmark = needs_git
SHARED = ["release-1.0/shared", "release-1.1/project", "release-1.2/project", "release-1.2/merged"]


def committed(name, root):
    project = from_fixture(name, root)
    project.commit()
    return project


def clone(project, name):
    git(project.root.parent, "clone", project.root, name)
    return Project(project.root.parent / name)


def status(project):
    return git(project.root, "status", "--porcelain", "-uall")


def test_a_private_bundle_keeps_every_file(tmp_path):
    project = committed("release-1.1/private", tmp_path)
    before = {name: data for name, data in project.memory().items() if "/" in name}
    project.run("build")
    assert before.items() <= project.memory().items()
    assert 'version = "2"' in project.read("manifest.toml")
    assert status(project) == ""


def test_a_private_utf8_bundle_needs_nothing_from_its_user(tmp_path):
    project = committed("release-1.1/private", tmp_path)
    assert "Problems" not in project.note()
    assert project.json("remember", "fact", "New.")["notices"] == []


def test_other_encodings_are_named_and_then_converted(tmp_path):
    project = from_fixture("release-1.2/private", tmp_path)
    original = project.file("preference").read_bytes()
    assert "go-ahead" in project.note()
    assert "older format" in project.note()
    assert "canonical/profile.md is now UTF-8" in project.run("remember", "fact", "New.")
    assert all(text in project.note() for text in ("返答は日本語で。", "金額は整数で送る。"))
    assert original in project.memory().values()
    project.run("forget", "返答は日本語で", "--purge")
    assert original not in project.memory().values()


@pytest.mark.parametrize("text", ["Hasło zmień co miesiąc", "větev čtyři", "šifre u čvoru đaka"])
def test_a_code_page_that_would_be_garbled_is_left_and_named(tmp_path, text):
    project = from_fixture("release-1.1/private", tmp_path)
    project.write("preference", f"- {text}\n".encode("cp1250"))
    project.run("build")
    assert project.file("preference").read_bytes().decode("cp1250") == f"- {text}\n"
    assert "canonical/profile.md is not UTF-8" in project.note()


@pytest.mark.parametrize("name", SHARED)
def test_two_teammates_get_identical_files_that_merge(tmp_path, name):
    first = committed(name, tmp_path / "first")
    second = clone(first, "second")
    assert "older format" in second.note()
    assert "## Policies" in second.note()
    for person in (first, second):
        assert "Nothing was staged" in person.run("remember", "policy", "Mine alone.")
        assert git(person.root, "diff", "--cached") == ""
        person.commit()
        assert git(person.root, "ls-files", BUNDLE) == ""
        assert "Mine alone" not in person.tracked()
    assert first.team_files() == second.team_files() != {}
    git(second.root, "pull", "--no-rebase", "--no-edit")
    original = (FIXTURES / name / BUNDLE / "canonical/policy.md").read_bytes()
    assert original == first.file("archive/format-1/canonical/policy.md").read_bytes()


def test_retirements_woven_entries_conflicts_and_order_are_kept(tmp_path):
    project = committed("release-1.2/merged", tmp_path)
    assert "Gamma" in project.read("fact")
    project.run("build")
    expected = json.loads((FIXTURES / "release-1.2/merged.json").read_bytes())["entries"]
    entries = {entry["id"]: entry for entry in project.json("list")["entries"]}
    assert len(entries) == len(expected)
    assert all(entry.items() <= entries[entry["id"]].items() for entry in expected)
    assert "- Release:\n  - 1. Test.\n  - 2. Migrate.\n  - 3. Announce." in project.note()
    assert "has git conflict markers" in project.note()
    (conflict,) = (data for name, data in project.team_files().items() if "decision/" in name)
    assert b"Tuesday" in conflict and b"Friday" in conflict


def test_a_save_that_plain_share_never_committed_stays_private(tmp_path):
    project = committed("release-1.2/merged", tmp_path)
    project.append("fact", "- Never committed.\n")
    assert "Kept 1 entry private" in project.run("build")
    assert "Never committed." in project.texts()
    assert "Never committed" not in project.tracked()


def test_a_teammate_who_has_fetched_the_conversion_can_pull_it(tmp_path):
    first = committed("release-1.2/merged", tmp_path / "first")
    second = from_fixture("release-1.2/merged", clone(first, "second").root)
    second.append("fact", "- Never committed.\n")
    first.run("forget", "Alpha")
    first.commit()
    git(second.root, "fetch")
    second.run("build")
    assert status(second) == ""
    git(second.root, "pull")
    assert sorted(second.texts("fact")) == ["Beta is two.", "Delta is four.", "Never committed."]


def test_taking_back_names_removals_and_staged_saves_and_keeps_settings(tmp_path):
    first = committed("release-1.2/project", tmp_path / "first")
    git(tmp_path, "clone", "-c", "core.autocrlf=true", first.root, "second")
    second = Project(tmp_path.resolve() / "second")
    second.write("policy", "# Policies\r\n\r\n- Staged, and never committed.\r\n")
    git(second.root, "add", "-u")
    second.append("manifest.toml", "personal = false\r\n")
    first.run("build")
    first.commit()
    git(second.root, "fetch")
    reply = second.run("build")
    assert "your removal of 2 team entries" in reply
    assert "still staged" in reply
    git(second.bundle, "restore", "--staged", ".")
    assert status(second) == f" M {BUNDLE}/manifest.toml\n"


@pytest.mark.parametrize("fields", ["id=546e1730", "id=0a0a0a0a replaces=546e1730"])
def test_a_teammates_uncommitted_correction_stays_and_blocks_no_pull(tmp_path, fields):
    first = committed("release-1.2/project", tmp_path / "first")
    second = from_fixture("release-1.2/project", clone(first, "second").root)
    rules = second.read("policy").replace("Use pnpm, never npm.", "Use bun.")
    second.write("policy", rules.replace("id=546e1730", fields))
    second.append("retired.txt", "retire 546e1730:00000000 tag\n")
    first.run("build")
    first.commit()
    git(second.root, "fetch")
    second.run("build")
    assert status(second) == ""
    assert "Use bun." in second.note()
    git(second.root, "pull")
    assert {"Use bun.", "Use pnpm, never npm."} <= set(second.texts())
    assert "Use bun." not in second.tracked()


@pytest.mark.parametrize("is_new_clone", [False, True])
def test_a_branch_from_before_the_upgrade_loses_and_publishes_nothing(tmp_path, is_new_clone):
    project = committed("release-1.2/project", tmp_path / "first")
    old = git(project.root, "rev-parse", "HEAD").strip()
    project.run("build")
    project.commit()
    project = clone(project, "new") if is_new_clone else project
    project.save("policy", "Private, from before.")
    project.append("private/manifest.toml", "personal = false\n")
    texts = project.texts()
    git(project.root, "switch", "-c", "old", old)
    assert sorted(project.texts()) == sorted(texts)
    assert f"from before {TEAM}" in project.note()
    project.save("policy", "Private, from there.")
    project.refuse("share", "from there")
    project.refuse("edit", "pnpm", "--text", "Private edit.")
    assert status(project) == ""
    git(project.root, "switch", "main")
    assert sorted(project.texts()) == sorted([*texts, "Private, from there."])
    assert "Problems" not in project.note()
    assert "personal = false" in project.read("private/manifest.toml")
    assert status(project) == ""


def test_private_files_that_a_pull_overwrote_come_back(project, tmp_path):
    project.commit()
    project.save("policy", "My own rule.")
    mate = clone(project, "mate")
    committed("release-1.2/merged", mate.root)
    git(project.root, "pull", mate.root, "main")
    project.run("build")
    assert "My own rule." in project.texts()
    assert "My own rule" not in project.tracked()


@pytest.fixture
def with_worktree(tmp_path):
    main = committed("release-1.2/worktrees/main", tmp_path / "main")
    git(main.root, "worktree", "add", "../tree")
    from_fixture("release-1.2/worktrees/git", main.root / ".git")
    git(main.root, "config", "merge.hotstate.driver", "sh run merge-driver %O %A %B %P")
    attributes = f"*.png binary\n/{BUNDLE}/canonical/policy.md merge=hotstate\n"
    (main.root / ".git/info/attributes").write_text(attributes)
    return main, from_fixture("release-1.2/worktrees/tree", tmp_path / "tree")


def test_the_bundles_of_worktrees_and_the_driver_go(with_worktree):
    main, tree = with_worktree
    assert "own AI_MEMORY_BUNDLE is not read" in tree.note()
    main.run("build")
    assert {"A rule of the tree worktree.", "A rule of the gone worktree."} <= set(tree.texts())
    assert (tree.json("state")["objective"], main.json("state")["objective"]) == (
        "Task of tree",
        "",
    )
    assert "Notes of tree." in main.run("search", "notes")
    assert not tree.file("state").exists()
    assert status(tree) == ""
    assert "hotstate" not in (main.root / ".git/config").read_text()
    assert (main.root / ".git/info/attributes").read_text() == "*.png binary\n"


def test_what_a_worktree_saved_in_tracked_files_moves_too(with_worktree):
    main, tree = with_worktree
    tree.append("policy", "- Never committed in the tree.\n")
    assert "Kept 1 entry private" in main.run("build")
    assert "Never committed in the tree." in main.texts()
    assert status(tree) == ""


def test_the_journal_takes_in_the_older_stores(with_worktree):
    main, _ = with_worktree
    main.run("build")
    assert all(word in main.run("search", word, "--all") for word in ("Egret", "Okapi", "Walrus"))
    assert "Text that left" not in main.run("list", "--all")
    assert "lost 2 entries" in main.note()
    main.run("restore")
    assert main.texts("lesson") == ["Walrus was lost.", "Narwhal was lost."]
    stores = ("archive/vanished.md", "archive/lost", "runtime/seen", ".copy-id")
    assert not any(main.file(name).exists() for name in stores)
    assert sorted(os.listdir(main.root / ".git/hotstate/root")) == ["files", "journal.jsonl"]


def test_a_bundle_that_was_wiped_before_the_upgrade_comes_back(with_worktree):
    main, _ = with_worktree
    git(main.root, "clean", "-fdx")
    assert "older format" in main.note()
    main.run("init")
    assert {"Heron stays.", "Be brief.", "Use pnpm."} <= set(main.texts())
    assert "Egret" in main.run("search", "egret", "--all")
    assert "Heron" in main.run("log")


def test_an_interrupted_conversion_can_be_run_again(with_worktree, tmp_path, monkeypatch):
    main, tree = with_worktree
    main.append("policy", "- Typed into the team's file.\n")
    start = shutil.copytree(tmp_path, tmp_path.with_name(tmp_path.name + "-start"))
    replace = os.replace

    def outcome():
        main.run("build")
        tasks = sorted(path.name for path in main.file("state").iterdir())
        return sorted(main.texts()), main.team_files(), tasks, snapshot(tree.bundle)

    def interrupt(*arguments):
        if next(calls) >= stop:
            raise KeyboardInterrupt
        replace(*arguments)

    wanted = outcome()
    for stop in itertools.count(0, 3):
        shutil.rmtree(tmp_path)
        shutil.copytree(start, tmp_path)
        calls = itertools.count()
        with monkeypatch.context() as patch:
            patch.setattr(os, "replace", interrupt)
            if main.call("build")[0] == 0:
                break
        assert outcome() == wanted, stop
    assert stop > 20
