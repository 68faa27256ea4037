import hashlib
import os
import shutil

import pytest

from hotstate.layout import KIND_FILES
from support import day, days_later

HOT = "runtime/HOT_STATE.md"


def verdict(project):
    status = project.json("status")
    assert project.call("status")[0] == (status["status"] != "PASS")
    return status["status"], status["code"]


def test_status_gives_the_documented_keys(project):
    project.write("state/current.md", "\ufeff## Objective\r\nShip.\r\n")
    raw = project.file("state/current.md").read_bytes()
    assert (
        project.json("status")["source_current_sha256"].lower() == hashlib.sha256(raw).hexdigest()
    )
    wanted = {
        "status",
        "code",
        "message",
        "bytes",
        "source_current_sha256",
        "project_root",
        "bundle_root",
    }
    assert wanted <= set(project.json("status"))


@pytest.mark.parametrize("name", [*KIND_FILES.values(), "state/current.md", "state/other.md"])
def test_any_edit_is_stale_even_with_the_same_size_and_time(project, name):
    project.write(name, "- old\n")
    project.run("build")
    times = os.stat(project.file(name))
    project.write(name, "- new\n")
    os.utime(project.file(name), ns=(times.st_atime_ns, times.st_mtime_ns))
    assert verdict(project) == ("STALE", "SOURCE_HASH_MISMATCH")


def test_line_ends_and_a_bom_are_no_change(project):
    project.save("fact", "One.")
    for name in ("fact", "state/current.md", HOT):
        project.write(name, "\ufeff" + project.read(name).replace("\n", "\r\n"))
    assert verdict(project) == ("PASS", "OK")


@pytest.mark.parametrize(
    ("old", "new"), [("One.", "Forged."), ("EXPIRY = NONE", "EXPIRY = Forged.")]
)
def test_a_hand_edited_note_is_not_injected_and_is_archived(project, old, new):
    project.save("fact", "One.")
    project.write(HOT, project.read(HOT).replace(old, new))
    assert verdict(project) == ("UNVERIFIED", "BODY_HASH_MISMATCH")
    assert "Forged." not in project.note()
    assert "written by hand" in project.note()
    assert "archive/HOT_STATE-" in project.run("build")
    assert b"Forged." in next((project.bundle / "archive").iterdir()).read_bytes()


def test_runtime_can_be_deleted(project):
    project.save("fact", "One.")
    note = project.note()
    shutil.rmtree(project.bundle / "runtime")
    assert verdict(project) == ("UNVERIFIED", "HOT_STATE_MISSING")
    assert project.note() == note


def test_an_entry_expires_as_its_day_begins_with_no_command_run(project):
    tomorrow = day(1)
    project.save("fact", "Rate limit is 100.", "--expires", "1d", "--source", "example.com")
    assert f"(expires {tomorrow})" in project.note()
    with days_later(1):
        assert "Rate limit" not in project.note()
        assert "1 expired" in project.note()
        assert verdict(project) == ("STALE", "ENTRY_EXPIRED")
        assert f"[expired {tomorrow}; source: example.com]" in project.run("search", "rate")


def test_an_expiry_that_cannot_be_read_is_flagged(project):
    project.append("fact", "- A <!-- expires=soon -->\n- B <!-- expires=2001/2/3 -->\n")
    assert "- A (unreadable expiry: check)\nNot shown: 1 expired." in project.note()


def test_as_of_moves_only_with_the_memory(project):
    project.save("fact", "One.")
    for path in project.bundle.rglob("*"):
        os.utime(path, (10**9, 10**9))
    before = project.note()
    project.run("build")
    assert project.note() == before
    project.append("fact", "")
    assert project.note() != before


def test_a_newer_format_is_named_and_never_written(project):
    project.write("manifest.toml", 'version = "3"\n')
    assert "newer format" in project.note()
    assert "newer format" in project.refuse("remember", "fact", "One.")
    assert verdict(project) == ("UNVERIFIED", "FORMAT_NEWER")


def test_a_stored_note_is_stale_once_a_watched_file_changes(installed):
    (installed.root / "a.toml").write_text("one")
    installed.save("fact", "Depends on it.", "--watch", "a.toml")
    (installed.root / "a.toml").write_text("two")
    assert installed.json("status")["status"] == "STALE"
    assert "a.toml changed since" in installed.hook()
