import errno
import os
from pathlib import Path

import pytest

from hotstate.bundle.context import personal_root
from hotstate.commands.common.schema import schema_of
from support import TOKEN, Project, crowd, days_later, snapshot, with_bundle

RULE = "Answer in Japanese."


@pytest.fixture
def personal():
    return Project(Path(personal_root()))


def test_it_is_in_every_projects_note_and_in_none_of_their_files(installed, tmp_path):
    assert installed.texts("--personal") == []
    assert not os.path.exists(personal_root())
    assert installed.save("preference", RULE, "--personal")["in_note"]
    other = with_bundle(tmp_path.resolve() / "other")
    other.save("policy", "Local.")
    installed.tool("cat a.py")
    for note in (installed.hook(), other.note()):
        assert f"own rules win)\n- {RULE}\n" in note
    for project in (installed, other):
        assert all(RULE.encode() not in data for data in snapshot(project.root).values())
        assert RULE not in project.texts()
    other.append("manifest.toml", "personal = false\n")
    assert RULE not in other.note()


def test_five_commands_work_on_it_from_any_folder(empty, personal):
    empty.save("policy", RULE, "--personal")
    empty.run("edit", "Japanese", "--text", "Answer in French.", "--personal")
    assert "French" in empty.run("search", "french", "--personal")
    empty.run("forget", "French", "--purge", "--personal")
    assert empty.texts("--personal") == []
    assert all(b"French" not in data for data in snapshot(personal.root).values())
    assert list(empty.root.iterdir()) == []


def test_it_is_never_stale_and_never_silent(project, personal):
    project.save("preference", RULE, "--personal", "--expires", "2d")
    with days_later(3):
        assert RULE not in project.note()
    personal.append("policy", f"- Typed.\n- Key {TOKEN}\n")
    assert "- Typed.\n" in project.note()
    assert "And 1 more" in project.note()
    assert TOKEN not in project.note()


def test_the_note_stays_bounded(installed):
    crowd(installed)
    installed.run("build")
    for number in range(12):
        installed.save("policy", f"規則{number}：" + "長い説明。" * 8, "--personal")
    assert len(installed.hook().encode()) <= 4096
    assert "list --personal" in installed.hook()


def test_only_the_flag_writes_it_and_only_rules(project):
    project.refuse("remember", "fact", "x", "--personal", status=2)
    project.refuse("remember", "policy", "x", "--personal", "--before", "make", status=2)
    assert project.update({"remember": {"kind": "policy", "text": "x", "personal": True}})[0] == 2
    assert "personal" not in schema_of("remember")["properties"]
    assert not os.path.exists(personal_root())


def test_in_a_sandbox_the_error_says_what_to_approve(project, monkeypatch):
    def read_only(path, *_):
        raise OSError(errno.EROFS, "Read-only file system", path)

    monkeypatch.setattr(os, "mkdir", read_only)
    assert "approve running this one" in project.refuse("remember", "policy", "x", "--personal")


def test_a_personal_save_has_its_own_undo(project):
    project.save("policy", "A rule of the project.")
    assert "`undo --personal`" in project.run("remember", "preference", RULE, "--personal")
    project.run("undo", "--personal")
    assert (project.texts(), project.texts("--personal")) == (["A rule of the project."], [])
    assert "remember (undone)" in project.run("log", "--personal")


def test_undo_is_offered_only_where_it_would_reverse_that_change(project):
    project.save("preference", RULE, "--personal")
    with Path(personal_root(), "AI_MEMORY_BUNDLE/canonical/policy.md").open("a") as file:
        file.write(f"- Deploy with {TOKEN}\n")
    for command in (
        ["remember", "preference", RULE],
        ["forget", "Deploy"],
        ["forget", RULE, "--purge"],
    ):
        assert "undo --personal" not in project.run(*command, "--personal")


def test_a_chat_reverses_only_its_own_personal_change(project, as_chat):
    for chat in ("one", "two"):
        as_chat(chat)
        project.save("preference", f"The taste of {chat}.", "--personal")
    as_chat("one")
    project.run("undo", "--personal")
    assert project.texts("--personal") == ["The taste of two."]


@pytest.mark.parametrize("options", [[], ["--accept"]])
def test_a_loss_of_personal_memory_is_named_until_it_is_settled(project, options):
    project.save("preference", RULE, "--personal")
    Project(Path(personal_root())).write("preference", "")
    assert "`restore --personal`" in project.note()
    project.run("restore", "--personal", *options)
    assert "`restore --personal`" not in project.note()
    assert (RULE in project.note()) == (not options)
