"""Each ordinary accident, and a full recovery from it."""

import os
import shutil

import pytest

from hotstate.install.finding import ok
from hotstate.recovery import safety_copy
from support import TOKEN, git, needs_git, posix_only, snapshot

pytestmark = needs_git
RULES = "# Rules\n\n## Never\n\n- Force-push.\n- Skip review.\n\n## Style\n\n- Tabs.\n"
EVERYTHING = ["Force-push.", "Skip review.", "Tabs.", "Be brief.", "Port 80 is ours."]


@pytest.fixture
def project(installed, monkeypatch):
    # `doctor` would start every hook each time, which tests/commands/test_doctor.py covers.
    monkeypatch.setattr("hotstate.commands.doctor.check_hooks", lambda *_: ok("hook events", ""))
    (installed.root / "src").mkdir()
    (installed.root / "src/a.py").write_text("")
    installed.commit()
    installed.write("policy", RULES)
    installed.write("references/api.md", "Long notes.\n")
    installed.save("preference", "Be brief.")
    installed.save("fact", "Port 80 is ours.")
    installed.run("state", "--objective", "Ship billing.")
    return installed


def share(project):
    project.run("share", "Port 80")
    project.commit()


def alarms(project):
    """Whether the note, doctor and report each speak of a loss."""
    doctor = [f for f in project.json("doctor")["findings"] if "`restore`" in (f["fix"] or "")]
    return {"`restore`" in project.note(), bool(doctor), "lost" in project.run("report")}


def in_sandbox(monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr("hotstate.recovery.catch_up.refresh_safety_copy", refuse)


def in_copy(project):
    return b"".join(
        p.read_bytes() for p in (project.root / ".git/hotstate").rglob("*") if p.is_file()
    )


@pytest.mark.parametrize("shared", [False, True])
@pytest.mark.parametrize("accident", ["clean -fdx", "rm"])
def test_init_restores_a_wiped_bundle(project, shared, accident):
    if shared:
        share(project)
    before = project.memory()
    if accident == "rm":
        shutil.rmtree(project.bundle)
    else:
        git(project.root, *accident.split())
    assert not project.file("preference").exists()
    assert "Restored" in project.run("init")
    assert project.memory() == before
    assert alarms(project) == {False}
    assert "AI_MEMORY" not in git(project.root, "status", "--porcelain")


def test_saves_after_a_wipe_neither_hide_it_nor_are_lost(project):
    share(project)
    git(project.root, "clean", "-fdx")
    project.save("preference", "Newer taste.")
    project.run("state", "--objective", "Fix login.")
    assert alarms(project) == {True}
    assert "Be brief." in project.run("search", "brief", "--all")
    project.run("restore")
    assert sorted(project.texts()) == sorted([*EVERYTHING, "Newer taste."])
    state = project.json("state")
    assert (state["objective"], state["parked"][0]["objective"]) == ("Fix login.", "Ship billing.")


ACCIDENTS = {
    "emptied": lambda p: p.write("policy", ""),
    "deleted": lambda p: p.file("policy").unlink(),
    "overwritten": lambda p: p.write("policy", "# Rules\n\n- From the agent.\n"),
}


@pytest.mark.parametrize("in_git", [True, False])
@pytest.mark.parametrize("accident", ACCIDENTS)
def test_a_loss_is_reported_until_it_is_restored(project, accident, in_git):
    if not in_git:
        (project.root / ".git").rename(project.root / "no-git")
    ACCIDENTS[accident](project)
    assert "lost 3 entries" in project.hook()
    project.save("policy", "Saved later.")
    shutil.rmtree(project.bundle / "runtime")
    assert alarms(project) == {True}
    assert "Never: Force-push." in project.run("search", "force", "--all")
    assert "Restored 3 entries" in project.run("restore")
    assert project.read("policy").startswith(RULES)
    assert project.json("show", "Saved later.")["heading"] is None
    assert ("From the agent." in project.texts()) == (accident == "overwritten")
    assert alarms(project) == {False}


def test_a_loss_can_be_accepted_and_is_still_found(project):
    project.write("policy", "")
    project.run("restore", "--accept")
    assert alarms(project) == {False}
    assert "Force-push" in project.run("search", "force", "--all")
    assert "Force-push" not in project.run("search", "force")


def test_deleting_a_line_or_undoing_an_import_raises_no_alarm(project):
    project.write("policy", RULES.replace("- Tabs.\n", "- Spaces.\n"))
    project.write("fact", "# Facts\n")
    for _ in range(2):
        assert alarms(project) == {False}
        assert project.run("search", "port", "--all").count("Port 80") == 1
        project.refuse("forget", "nothing")
    project.run("import", project.file("policy"), "--as", "lesson")
    project.run("undo")
    assert alarms(project) == {False}


@pytest.mark.parametrize("event", ["PostToolUse", "UserPromptSubmit"])
def test_hooks_catch_up_on_sandboxed_saves_hand_edits_and_purges(project, monkeypatch, event):
    with monkeypatch.context() as sandbox:
        in_sandbox(sandbox)
        project.save("fact", "Sandboxed.")
        assert "still holds it" in project.run("forget", "Port 80", "--purge")
    project.append("lesson", "- Typed.\n")
    assert "behind" in project.call("doctor")[1]
    project.tool("true", event=event)
    assert [word in in_copy(project) for word in (b"Sandboxed", b"Typed", b"Port 80")] == [1, 1, 0]
    assert "up to date" in project.call("doctor")[1]


def test_purge_reaches_lost_files_and_the_copy(project):
    project.write("policy", "")
    project.run("forget", "Tabs", "--purge")
    assert b"Tabs" not in in_copy(project) + b"".join(snapshot(project.bundle).values())
    project.run("restore")
    assert project.texts("policy") == ["Force-push.", "Skip review."]


@posix_only
def test_the_copy_follows_no_link(project, tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/secret.md").write_text("Outside words.")
    project.file("references/link.md").symlink_to(tmp_path / "outside/secret.md")
    project.file("references/folder").symlink_to(tmp_path / "outside")
    project.save("fact", "One more.")
    assert b"Outside" not in in_copy(project)
    shutil.rmtree(project.root / ".git/hotstate")
    (project.root / ".git/hotstate").symlink_to(tmp_path / "outside")
    project.save("fact", "And another.")
    assert [path.name for path in (tmp_path / "outside").iterdir()] == ["secret.md"]


def test_the_copy_stays_bounded(project, monkeypatch):
    monkeypatch.setattr(safety_copy, "_MOST_REFERENCE_BYTES", 25_000)
    for number in range(9):
        project.write(f"references/{number}.md", "x" * 10_000)
        project.run("build")
        project.file(f"references/{number}.md").unlink()
    assert len(in_copy(project)) < 50_000


def test_conflict_copies_are_named_and_merged(project):
    project.write(
        "canonical/policy (conflicted copy).md", RULES + "\n## Never\n- From the laptop.\n"
    )
    project.write("state/current 2.md", "## Objective\nFix login.\n")
    project.write("canonical/policy-notes.md", "A reference.\n")
    assert project.note().count("is a conflict copy of") == 2
    project.run("restore")
    assert project.json("show", "laptop")["heading"] == "Never"
    assert project.json("state")["parked"][0]["objective"] == "Fix login."
    assert alarms(project) == {False}


@pytest.mark.skipif(os.name == "nt" or os.geteuid() != 0, reason="needs root")
def test_a_save_as_root_leaves_the_files_to_their_owner(project):
    shutil.rmtree(project.bundle / "runtime")
    for path in (project.bundle, *project.bundle.rglob("*")):
        os.chown(path, 1234, 1234)
    project.run("forget", "Port 80")
    project.tool("true")
    assert {path.stat().st_uid for path in project.bundle.rglob("*")} == {1234}


def test_an_unreadable_references_folder_is_named(project, monkeypatch):
    monkeypatch.setattr(os, "access", lambda path, mode: not str(path).endswith("references"))
    assert "references/ can't be read" in project.note()


@pytest.mark.parametrize("shared", [False, True])
def test_a_save_repairs_emptied_git_rules(project, shared):
    if shared:
        share(project)
    (project.bundle / ".gitignore").write_bytes(b"")
    project.save("preference", "Private taste.")
    assert "AI_MEMORY" not in git(project.root, "status", "--porcelain")


@pytest.mark.parametrize("command", ["restore"])
def test_undo_after_restore_removes_nothing(project, command):
    project.save("decision", "The last save.")
    if command == "restore":
        project.write("policy", "")
    project.run(command)
    before = project.texts()
    assert project.json("log")["changes"][0]["action"] == command
    assert command in project.refuse("undo")
    assert project.texts() == before


@pytest.mark.parametrize("line", [f"- Key {TOKEN}\n", f'- Key <!-- source="{TOKEN}" -->\n'])
def test_a_secret_that_was_deleted_by_hand_is_kept_nowhere(project, line):
    kept = project.read("fact")
    project.append("fact", line + "- Plain.\n- More.\n- And more.\n")
    project.run("build")
    project.write("fact", kept + "- More.\n- And more.\n")
    project.run("build")
    assert "Plain." in project.read("archive/vanished.md")
    assert all(TOKEN.encode() not in data for data in snapshot(project.bundle).values())


@pytest.mark.parametrize(("left", "is_accident"), [(2, False), (1, True)])
def test_losing_half_of_a_file_is_a_save_and_more_is_an_accident(project, left, is_accident):
    lines = ["- Ant.\n", "- Bee.\n", "- Cat.\n", "- Dog.\n"]
    project.write("lesson", "".join(lines))
    project.run("build")
    project.write("lesson", "".join(lines[:left]))
    assert ("`restore`" in project.note()) == is_accident
