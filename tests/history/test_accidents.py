"""Each ordinary accident, and a full recovery from it."""

import os
import shutil

import pytest

from hotstate.clients.interface import ok
from hotstate.history import mirroring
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

    monkeypatch.setattr(mirroring, "refresh", refuse)


def in_copy(project):
    return b"".join(
        p.read_bytes() for p in (project.root / ".git/hotstate").rglob("*") if p.is_file()
    )


@pytest.mark.parametrize("shared", [False, True])
@pytest.mark.parametrize("accident", ["clean -fdx", "rm"])
def test_init_restores_a_wiped_bundle(project, shared, accident):
    if shared:
        share(project)
    project.write("references/plan.png", b"\x89PNG\0")
    project.append("manifest.toml", "personal = false\n")
    project.run("forget", "Skip review")
    before = project.memory()
    if accident == "rm":
        shutil.rmtree(project.bundle)
    else:
        git(project.root, *accident.split())
    assert not project.file("preference").exists()
    assert "Restored" in project.run("init")
    assert project.memory() == before
    assert "remember" in project.run("log")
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
    monkeypatch.setattr(mirroring, "_MOST_COPIED_BYTES", 25_000)
    for number in range(9):
        project.write(f"references/{number}.png", b"\0" * 10_000)
        project.run("build")
        project.file(f"references/{number}.png").unlink()
    assert in_copy(project).count(b"\0") < 40_000
    assert "Restored references/8.png" in project.run("restore")
    assert project.file("references/8.png").read_bytes() == b"\0" * 10_000


COPIES = [
    " (conflicted copy 2026-03-04)",
    " (Kim's conflicted copy 2026-03-04)",
    " (PC の競合コピー 2026-03-04)",
    ".sync-conflict-20260304-101500-ABCDEFG",
    "_conflict-20260304-101500",
    "-DESKTOP-4F7K2Q1",
    " 2",
    " (1)",
]


@pytest.mark.parametrize("ending", COPIES)
def test_a_conflict_copy_is_named_and_can_be_imported(project, ending):
    name = f"canonical/policy{ending}.md"
    project.write(name, RULES + "\n## Never\n- From the laptop.\n")
    assert f"{name} is a conflict copy of canonical/policy.md: `import`" in project.note()
    assert "Imported 1 policy" in project.run("import", name)
    assert project.json("show", "laptop")["heading"] == "Never"
    project.file(name).unlink()
    assert "Problems" not in project.note()


@pytest.mark.parametrize("ending", ["-on-merge-conflicts", " (old)", "-2024", "-desktop-app"])
def test_a_name_that_only_looks_like_one_is_a_reference(project, ending):
    project.write(f"decisions/decisions{ending}.md", "- Always take theirs.\n")
    assert "conflict copy" not in project.note()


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


def test_restore_names_what_it_brings_back_and_undo_reverses_it(project):
    project.share("decision", "Rejected by the team.").unlink()
    project.run("forget", "Rejected")
    project.write("policy", "")
    team = project.team_files()
    assert "Never: Skip review." in project.run("restore")
    assert (sorted(project.texts()), project.team_files()) == (sorted(EVERYTHING), team)
    project.run("undo")
    assert (project.texts("policy"), alarms(project)) == ([], {True})
    project.run("restore", "--accept")
    project.run("undo")
    assert "Restored 3 entries" in project.run("restore")


@pytest.mark.parametrize("how", ["forget", "undo", "replace", "by hand"])
def test_restore_brings_back_one_entry_whoever_removed_it(project, how):
    own = project.save("lesson", "Send cents.", "--when", "refund", "--pin")["id"]
    removals = {
        "forget": lambda: project.run("forget", own),
        "undo": lambda: project.run("undo"),
        "replace": lambda: project.save("lesson", "Send yen.", "--replaces", own),
        "by hand": lambda: project.write("lesson", "# Lessons\n"),
    }
    removals[how]()
    assert "Send cents." in project.run("restore", own)
    entry = project.json("show", "Send cents.")
    assert (entry["when"], entry["pinned"], entry["held"]) == (["refund"], True, None)
    assert project.texts("--all").count("Send cents.") == 1
    project.refuse("restore", own)


def test_a_removed_line_keeps_its_heading_in_the_log_and_when_restored(project):
    project.write("policy", RULES.replace("- Force-push.\n", ""))
    assert project.json("log")["changes"][0]["action"] == "hand edit"
    assert "Never: Force-push." in project.run("restore", "Force-push")


def test_a_save_between_two_wipes_comes_back(project):
    for text in ("First.", "Second."):
        git(project.root, "clean", "-fdx")
        project.save("fact", text)
    project.run("restore")
    assert sorted(project.texts()) == sorted([*EVERYTHING, "First.", "Second."])


def test_an_older_copy_of_the_bundle_is_joined_with_the_mirror(project, tmp_path):
    shutil.copytree(project.bundle, tmp_path / "backup")
    project.save("fact", "Only in the mirror.")
    shutil.rmtree(project.bundle)
    shutil.copytree(tmp_path / "backup", project.bundle)
    project.save("fact", "Only in the bundle.")
    project.run("restore", "in the mirror")
    assert sorted(project.texts()) == sorted(
        [*EVERYTHING, "Only in the mirror.", "Only in the bundle."]
    )


def test_a_chat_undoes_only_its_own_change(project, as_chat):
    for chat in "ab":
        as_chat(chat)
        project.save("fact", f"From {chat}.")
    as_chat("c")
    assert "This chat has made no change" in project.refuse("undo")
    as_chat("a")
    project.run("undo")
    assert project.texts("fact") == ["Port 80 is ours.", "From b."]
    assert "From a." in project.run("search", "from", "--all")
    as_chat("b")
    project.run("edit", "Port 80", "--pin")
    as_chat("a")
    project.run("edit", "Port 80", "--text", "Port 81 is ours.")
    as_chat("b")
    assert "another chat" in project.refuse("undo")


@pytest.mark.parametrize("line", [f"- Key {TOKEN}\n", f'- Key <!-- source="{TOKEN}" -->\n'])
def test_a_secret_that_was_deleted_by_hand_is_kept_nowhere(project, line):
    kept = project.read("fact")
    project.append("fact", line + "- Plain.\n- More.\n- And more.\n")
    project.run("build")
    project.write("fact", kept + "- More.\n- And more.\n")
    project.run("build")
    assert "Plain." in project.run("search", "plain", "--all")
    assert TOKEN.encode() not in b"".join(snapshot(project.bundle).values()) + in_copy(project)


@pytest.mark.parametrize(("left", "is_accident"), [(2, False), (1, True)])
def test_losing_half_of_a_file_is_a_save_and_more_is_an_accident(project, left, is_accident):
    lines = ["- Ant.\n", "- Bee.\n", "- Cat.\n", "- Dog.\n"]
    project.write("lesson", "".join(lines))
    project.run("build")
    project.write("lesson", "".join(lines[:left]))
    assert ("`restore`" in project.note()) == is_accident


@pytest.mark.parametrize("archive_is_emptied", [False, True])
def test_a_forgotten_step_comes_back_with_its_heading_and_number(project, archive_is_emptied):
    project.append("policy", "## Never\n\n1. Push to main.\n2. Skip the tests.\n3. Guess.\n")
    project.run("forget", "Push to")
    if archive_is_emptied:
        project.write("archive/entries.md", "")
    project.run("restore", "Push to")
    assert "Never: 1. Push to main." in project.run("list")
    assert "Archived entries" not in project.run("search", "--all", "push")
