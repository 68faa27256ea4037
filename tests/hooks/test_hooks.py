import json
import os
import shutil
import subprocess

import pytest

from hotstate.event_table import EVENTS, FAILURE_EVENT
from hotstate.fs.files import Folder
from hotstate.fs.lock import write_lock
from hotstate.hooks import chat_record
from hotstate.hooks import main as hook
from hotstate.install.launch import shell_command
from hotstate.layout import KIND_FILES
from stored_hook import run_stored, stored_line
from support import posix_only, snapshot

PROGRAM = ".codex/hooks/hotstate"


def start(project, event="SessionStart", **options):
    command = shell_command(stored_line(str(project.root), event))
    return subprocess.Popen(
        command, cwd=project.root, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options
    )


def reply_to(project, stdin=b"{}", event="SessionStart", **options):
    """Checks what must always hold: exit 0, one ASCII JSON object, known keys, nothing written."""
    before = snapshot(project.root)
    process = start(project, event, **options)
    reply = json.loads(process.communicate(stdin, timeout=60)[0].decode("ascii"))
    assert process.returncode == 0
    assert set(reply) <= {"hookSpecificOutput", "systemMessage"}
    assert snapshot(project.root) == before
    return reply


def note_from(project, stdin=b"{}", **options):
    output = reply_to(project, stdin, **options)["hookSpecificOutput"]
    assert output["hookEventName"] == "SessionStart"
    return output["additionalContext"]


@pytest.fixture
def project(installed):
    installed.save("policy", "Rule 規則.")
    return installed


def test_the_hook_injects_what_note_prints(project):
    project.run("state", "--next", "Go.")
    for encoding in ("utf-8", "utf-8-sig"):
        stdin = '{"source": "compact"}'.encode(encoding)
        assert note_from(project, stdin) == project.note("--source", "compact")


@pytest.mark.parametrize("name", [*list(KIND_FILES)[:-1], "state/current.md"])
def test_a_plain_edit_is_a_save(project, name):
    project.write(name, "- Old words.\n")
    project.run("build")
    project.write(name, "- New words.\n")
    note = note_from(project)
    assert "New words." in note
    assert "Old words." not in note


@pytest.mark.parametrize(
    "stdin",
    [
        b"",
        b"{",
        b"[]",
        b"\xff\0",
        b"[" * 99_999,
        b" " * (9 << 20),
    ],
    ids=range(6),
)
def test_an_event_that_cannot_be_read_gets_the_note_and_the_user_is_told(project, stdin):
    assert "Rule 規則." in note_from(project, stdin)
    for event in ("SessionStart", "UserPromptSubmit"):
        warning = reply_to(project, stdin, event)["systemMessage"]
        assert "the client's event is" in warning
        assert "doctor" in warning
    assert reply_to(project, stdin, "PostToolUse") == {}


def test_values_of_a_wrong_type_are_no_failure(project):
    stdin = b'{"source": [], "session_id": 1}'
    assert list(reply_to(project, stdin)) == ["hookSpecificOutput"]
    assert reply_to(project, stdin, "UserPromptSubmit") == {}


def warnings(project, chat, *events):
    payload = {"session_id": chat, "prompt": "A question.", "tool_name": "Bash"}
    payload["tool_input"] = {"command": "ls"}
    replies = (run_stored(str(project.root), payload, event) for event in events)
    return [reply.get("systemMessage", "") for reply in replies]


def test_a_handler_that_fails_is_reported_once_a_chat(project):
    (project.root / PROGRAM / "hotstate/hooks/cues.py").write_text("{}['private words']")
    first, *later = warnings(project, "one", "PostToolUse", "PostCompact", "PostToolUse")
    assert "KeyError in cues.py line 1" in first
    assert "doctor" in first
    assert "private" not in first
    assert later == ["", ""]
    assert warnings(project, "two", "PostToolUse") == [first]


def test_a_failure_that_cannot_be_recorded_is_reported_at_prompts_only(project):
    project.write("runtime/chats", "not a folder")
    told = warnings(project, "one", *["PostToolUse", "UserPromptSubmit"] * 2)
    assert ["chats" in warning for warning in told] == [False, True, False, True]


def test_a_writer_that_holds_the_lock_is_no_failure(project):
    project.append("fact", "- Typed.\n")
    with write_lock(Folder(str(project.bundle))):
        assert warnings(project, "one", "PostToolUse") == [""]


def test_stdin_that_never_closes(project):
    with start(project) as process:
        assert process.wait(30) == 0
        assert b"Rule" in process.stdout.read()


@pytest.mark.parametrize(
    "damage", ["", "hotstate/hooks/main.py", "hotstate/note/frame.py", "run.py"]
)
def test_a_missing_program_is_said_and_blocks_nothing(project, damage):
    (os.unlink if damage else shutil.rmtree)(project.root / PROGRAM / damage)
    assert "hotstate" in reply_to(project)["systemMessage"]
    assert "Rule" not in note_from(project)
    for event in set(EVENTS[2:]) - {FAILURE_EVENT}:
        assert "hookSpecificOutput" not in reply_to(project, event=event)
    assert reply_to(project, event="PostToolUse") == {}


@pytest.mark.compiles
def test_init_compiles_the_program_and_removes_what_release_1_1_compiled(project):
    old = project.root / PROGRAM / "__pycache__/cpython-311.modules"
    old.parent.mkdir()
    old.write_bytes(b"old")
    project.run("init")
    assert not old.exists()
    assert list((project.root / PROGRAM).glob("hotstate/hooks/__pycache__/main.*.pyc"))


@pytest.mark.compiles
def test_a_damaged_compiled_module_is_reported_and_init_repairs_it(project):
    (compiled,) = (project.root / PROGRAM).glob("hotstate/hooks/__pycache__/main.*.pyc")
    compiled.write_bytes(compiled.read_bytes()[:100])
    assert "install.py" in reply_to(project)["systemMessage"]
    project.run("init")
    assert "Rule" in note_from(project)


def test_a_missing_bundle_does_not_look_empty(project):
    shutil.rmtree(project.bundle)
    assert "Missing" in note_from(project)
    assert "Nothing is saved" not in note_from(project)
    assert reply_to(project, b'{"session_id": "a"}', "PostToolUse") == {}


def test_conflict_markers_are_named_and_neither_side_is_fact(project):
    project.write(
        "fact", "- Safe.\n<<<<<<< HEAD\n- Ours.\n=======\n- Theirs.\n>>>>>>> b\n- After.\n"
    )
    note = note_from(project)
    assert "canonical/facts.md has git conflict markers at line 2" in note
    assert "- Safe.\n- After.\n" in note
    assert "Ours" not in note
    assert "Theirs" not in note
    assert "conflict markers" in project.refuse("remember", "fact", "More.")


@posix_only
@pytest.mark.parametrize("name", ["canonical/facts.md", "state/current.md", "manifest.toml"])
@pytest.mark.parametrize("make", [os.mkfifo if os.name != "nt" else None, os.mkdir, "link"])
def test_a_link_pipe_or_folder_in_place_of_a_file_is_named(project, tmp_path, name, make):
    (tmp_path / "outside").write_text("- Private.\n")
    project.file(name).unlink()
    project.file(name).symlink_to(tmp_path / "outside") if make == "link" else make(
        project.file(name)
    )
    note = note_from(project)
    assert f"- {name} is " in note
    assert "Rule" in note
    assert "Private" not in note


@posix_only
@pytest.mark.parametrize("recorded", ["/gone/python", "/bin/false"])
def test_the_interpreter_falls_back_to_path_but_never_into_the_project(project, tmp_path, recorded):
    python = (project.root / PROGRAM / "python").read_text().strip()
    (project.root / PROGRAM / "python").write_text(recorded + "\n")
    planted = project.root / "bin"
    planted.mkdir()
    for name in ("python3", "grep", "sh"):
        (planted / name).write_text("#!/bin/sh\necho >planted\n")
        (planted / name).chmod(0o755)
    (tmp_path / "bin").mkdir()
    environment = {"PATH": f"{planted}:bin:{tmp_path / 'bin'}"}
    assert "no Python 3.11" in note_from(project, env=environment)
    (tmp_path / "bin/python3").symlink_to(python)
    assert "Rule" in note_from(project, env=environment)


def test_modules_in_the_project_are_never_imported(project):
    for name in ("json.py", "hotstate.py", "sitecustomize.py", "pathlib.py"):
        (project.root / name).write_text("raise SystemExit(2)")
    assert "Rule" in note_from(project, env=os.environ | {"PYTHONPATH": str(project.root)})


@pytest.fixture
def tool_calls(project, monkeypatch):
    """Plays some tool calls, and gives the numbers of those that got a reminder."""
    monkeypatch.chdir(project.root)

    def play(count, chat="one"):
        payload = {"session_id": chat, "tool_input": "private words"}
        return [n for n in range(1, count + 1) if hook.respond("PostToolUse", payload, "")]

    return play


def test_the_reminder_is_rare_and_a_save_resets_it(project, tool_calls, monkeypatch):
    assert tool_calls(100) == [30, 90]
    project.run("state", "--next", "Go.")
    assert tool_calls(29) == []
    project.run("state", "--workstream", "other", "--next", "Not this chat's.")
    assert tool_calls(1) == [1]
    assert all(b"private words" not in data for data in snapshot(project.bundle).values())


def test_the_bookkeeping_prunes_itself(project, tool_calls):
    for chat in range(chat_record.KEPT + 9):
        tool_calls(1, f"../{chat}")
    assert len(list(project.file("runtime/chats").iterdir())) == chat_record.KEPT


@posix_only
def test_the_bookkeeping_follows_no_link(project, tool_calls, tmp_path):
    (tmp_path / "outside").mkdir()
    project.file("runtime/chats").symlink_to(tmp_path / "outside")
    assert tool_calls(31) == []
    assert list((tmp_path / "outside").iterdir()) == []
