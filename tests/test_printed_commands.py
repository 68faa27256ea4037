"""Every command that an agent is shown is safe to copy, whatever text it puts in."""

import json
import re
import shutil
import subprocess

import pytest

from hotstate.note import invocation
from support import PACKAGE, posix_only

TEXT = "Run `touch ran` and $(touch ran), not \"$HOME\" or 'it's' C:\\temp\\new! 日本語"
INDEX = (PACKAGE / "hotstate/template/bundle/index.md").read_text(encoding="utf-8")
SKILL = (PACKAGE / "hotstate/template/skills/supplementary-memory/SKILL.md").read_text(
    encoding="utf-8"
)


def in_json(text):
    return json.dumps(text, ensure_ascii=False)[1:-1]


def reminder(project):
    return [project.tool("true") for _ in range(30)][-1].partition("carry on:\n")[2]


def assert_saved_as_it_is(project):
    assert project.texts() == [TEXT]
    assert project.json("state")["next"] == TEXT
    assert not (project.root / "ran").exists()


@posix_only
def test_the_note_and_the_reminder_in_bash(installed):
    save = re.search(r"(?s)\nSave: (.*?\nEOF)", installed.hook())[1]
    save = save.replace("KIND", "lesson").replace("TEXT", TEXT)
    for script in (save, reminder(installed).replace("...", in_json(TEXT))):
        subprocess.run(["bash", "-c", script], cwd=installed.root, check=True)
    assert_saved_as_it_is(installed)


@posix_only
def test_the_examples_of_the_index_in_bash(installed):
    update, save = re.findall(r"(?s)```sh\n(.*?)```", INDEX)
    first, *_, last = update.strip().split("\n")
    batch = json.dumps({"state": {"next": TEXT}})
    for script in (f"{first}\n{batch}\n{last}", re.sub("<the .*>", lambda _: TEXT, save)):
        script = script.replace("hotstate", "sh .codex/hooks/hotstate/run", 1)
        subprocess.run(["bash", "-c", script], cwd=installed.root, check=True)
    assert_saved_as_it_is(installed)


def test_no_example_puts_a_text_in_double_quotes():
    for command in re.findall(r"`[^`\n]*(?:--|remember )[^`\n]*`", INDEX + SKILL):
        assert '"' not in command


@pytest.mark.powershell
def test_the_windows_forms_in_powershell(installed, monkeypatch):
    monkeypatch.setattr(invocation, "ON_WINDOWS", True)
    save = installed.note().partition("\nSave: ")[2].replace("KIND", "lesson")
    for printed, placeholder, text in (
        (save, "TEXT", TEXT),
        (reminder(installed), "...", in_json(TEXT)),
    ):
        line, _, hint = printed.partition("\nlesson: ")[0].partition("\n")
        content = hint.partition("UTF-8: ")[2].removesuffix(")").replace(placeholder, text)
        (installed.root / line.split()[-1]).write_bytes(content.encode())
        command = [shutil.which("pwsh"), "-NoProfile", "-Command", line]
        subprocess.run(command, cwd=installed.root, check=True)
    assert_saved_as_it_is(installed)
