import errno
import os
import subprocess
import sys

import pytest

from hotstate.fs import atomic, files, lock
from support import PACKAGE, posix_only

WRITER = """
import sys
from hotstate.cli import main as cli
for number in range(25):
    assert cli.main(["remember", "fact", f"Writer {sys.argv[1]} entry {number}"]) == 0
"""


def test_eight_parallel_writers_of_25_entries_leave_200(project):
    options = {"cwd": project.root, "env": os.environ | {"PYTHONPATH": str(PACKAGE)}}
    writers = [
        subprocess.Popen(
            [sys.executable, "-c", WRITER, str(n)], stdout=subprocess.DEVNULL, **options
        )
        for n in range(8)
    ]
    assert [writer.wait() for writer in writers] == [0] * 8
    assert len(set(project.texts())) == len(project.json("log")["changes"]) == 200
    assert project.json("status")["status"] == "PASS"


KILLED = """
import os, sys
from hotstate.cli import main as cli
steps = iter(range(int(sys.argv[1]), -1, -1))
def dying(real):
    return lambda *a, **k: real(*a, **k) if next(steps) else os._exit(9)
for name in ("replace", "fsync", "unlink"):
    setattr(os, name, dying(getattr(os, name)))
sys.exit(cli.main(["remember", "decision", "New.", "--replaces", "Old."]))
"""


def test_a_writer_killed_at_any_step_loses_nothing_and_frees_the_lock(project):
    project.save("fact", "Old.")
    options = {"cwd": project.root, "env": os.environ | {"PYTHONPATH": str(PACKAGE)}}
    step = 0
    while subprocess.run(
        [sys.executable, "-c", KILLED, str(step)], **options, capture_output=True
    ).returncode:
        assert "Old." in project.texts("--all")
        assert project.json("list")["unread"] == {}
        step += 1
        assert step < 30
    assert step > 5
    assert project.texts() == ["New."]


def test_an_edit_that_lands_during_a_save_is_kept(project, monkeypatch):
    prepare = atomic._prepare

    def editor_saves_first(*arguments):
        monkeypatch.setattr(atomic, "_prepare", prepare)
        project.append("fact", "- By hand.\n")
        prepare(*arguments)

    monkeypatch.setattr(atomic, "_prepare", editor_saves_first)
    project.save("fact", "By command.")
    assert project.texts() == ["By hand.", "By command."]
    assert [change["action"] for change in project.json("log")["changes"]] == [
        "remember",
        "hand edit",
    ]


@pytest.mark.parametrize(
    ("code", "advice"), [(errno.ENOSPC, "disk space"), (errno.EROFS, "writable_roots")]
)
def test_a_full_disk_or_read_only_folder_leaves_the_old_bytes(project, monkeypatch, code, advice):
    project.save("fact", "Old.")
    before = project.memory()

    def fail(*_):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(os, "replace", fail)
    assert advice in project.refuse("remember", "fact", "New.", "--replaces", "Old")
    assert project.memory() == before


def test_a_read_only_file_is_respected(project):
    project.file("fact").chmod(0o444)
    assert "read-only" in project.refuse("remember", "fact", "New.")
    assert project.texts() == []


def test_a_file_that_a_scanner_holds_is_retried_for_a_bounded_time(project, monkeypatch):
    monkeypatch.setattr(files, "_RETRY_PAUSES", (0, 0))
    replace, refusals = os.replace, [2]

    def held(*arguments):
        refusals[0] -= 1
        if refusals[0] >= 0:
            raise PermissionError(errno.EACCES, "in use")
        replace(*arguments)

    monkeypatch.setattr(os, "replace", held)
    project.save("fact", "First.")
    refusals[0] = 3
    assert "holds the file" in project.refuse("remember", "fact", "Second.")
    assert project.texts() == ["First."]


def test_a_lock_that_is_never_freed_is_reported(project, monkeypatch):
    with lock.write_lock(files.Folder(str(project.bundle))):
        monkeypatch.setattr(lock, "WAIT_SECONDS", 0.1)
        assert "Another hotstate command" in project.refuse("remember", "fact", "New.")


@posix_only
@pytest.mark.parametrize("name", ["canonical/facts.md", "canonical", "journal.jsonl", "runtime"])
def test_no_write_follows_a_link(project, tmp_path, name):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "facts.md").write_text("- Private.\n")
    if project.file(name).exists():
        project.file(name).rename(tmp_path / "moved")
    project.file(name).symlink_to(outside / "facts.md" if "." in name else outside)
    assert "link" in project.refuse("remember", "fact", "New.")
    assert "Private" not in project.note()
    assert [path.read_text() for path in outside.iterdir()] == ["- Private.\n"]


def test_limits_are_refused_by_name(project):
    assert "16 KB" in project.refuse("remember", "fact", "x" * 16385)
    project.save("fact", "x" * 16384)
    assert "1000 items" in project.update({"forget": ["x"] * 1001})[1]
    assert "8 MB" in project.update({"forget": ["x" * (8 << 20)]})[1]
    project.write("lesson", "- a\n" * 300_001)
    assert "300,000 lines" in project.refuse("remember", "lesson", "More.")
    os.truncate(project.file("fact"), (32 << 20) + 1)
    assert "32 MB" in project.refuse("remember", "fact", "More.")
    assert "canonical/facts.md is over the limit of 32 MB" in project.note()


def test_a_torn_journal_line_costs_only_itself(project):
    project.save("fact", "One.")
    project.append("journal.jsonl", '{"id": "torn')
    project.save("fact", "Two.")
    log = project.json("log")
    assert (len(log["changes"]), log["damaged"]) == (2, 1)


def test_a_file_that_cannot_be_opened_is_named_and_not_replaced(project, monkeypatch):
    project.save("fact", "Old.")
    before, real_open = project.memory(), os.open

    def denied(path, *arguments):
        if path.endswith("facts.md"):
            raise OSError(errno.EIO, "Input/output error")
        return real_open(path, *arguments)

    monkeypatch.setattr(os, "open", denied)
    assert "canonical/facts.md can't be read" in project.refuse("remember", "fact", "New.")
    assert "canonical/facts.md can't be read" in project.note()
    assert project.memory() == before
