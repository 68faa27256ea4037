import shutil

import pytest

from hotstate.clients.codex.running import RUNNING
from hotstate.hooks.main import respond
from support import PACKAGE, git, needs_git


def trust(project, tmp_path, monkeypatch):
    (tmp_path / "codex-home").mkdir()
    RUNNING.add_trust(str(tmp_path / "codex-home"), str(project.root))
    monkeypatch.chdir(project.root)


@pytest.mark.parametrize("switch", ["variable", "manifest"])
def test_every_hook_is_silent_and_commands_work(installed, tmp_path, monkeypatch, switch):
    installed.save("policy", "Ask first.", "--before", "git push")
    if switch == "variable":
        monkeypatch.setenv("HOTSTATE_OFF", "1")
    else:
        installed.append("manifest.toml", "enabled = false  # for now\r\n")
    assert installed.hook() == ""
    assert installed.tool("git push", event="PreToolUse") == ""
    monkeypatch.chdir(installed.root)
    assert respond("SessionStart", {}, str(PACKAGE), "codex") == {}
    assert not (installed.bundle / "runtime/chats").exists()
    assert "Ask first." in installed.note()
    report = installed.call("doctor")[1]
    assert "Every hook is off" in report
    assert "gave the right answer" in report
    assert "Nothing was tested" in installed.call("doctor", "--live")[1]
    assert "Every hook is off" in installed.run("note", "--command", "git push")
    assert "no chat gets the note" in installed.run("init")


def test_init_says_when_the_plugin_would_do(empty, tmp_path):
    assert "You have the plugin" not in empty.run("init", "--dry-run")
    (tmp_path / "codex-home").mkdir()
    (tmp_path / "codex-home/config.toml").write_text('[plugins."hotstate@hotstate"]\n')
    assert "You have the plugin" not in empty.run("init", "--dry-run", "--host", "opencode")
    assert "You have the plugin" in empty.run("init")
    assert "You have the plugin" not in empty.run("init")


def test_zero_is_not_off(installed, monkeypatch):
    monkeypatch.setenv("HOTSTATE_OFF", "0")
    assert "Project memory" in installed.hook()


@needs_git
def test_the_plugin_says_when_the_bundle_is_gone(project, tmp_path, monkeypatch):
    git(project.root, "init")
    project.save("policy", "Use pnpm.")
    trust(project, tmp_path, monkeypatch)
    shutil.rmtree(project.bundle)
    assert "has its history" in respond("SessionStart", {}, str(PACKAGE), "codex")["systemMessage"]
    shutil.rmtree(project.root / ".git/hotstate")
    assert respond("SessionStart", {}, str(PACKAGE), "codex") == {}


@pytest.mark.parametrize("no", ["0", "no", "False", "OFF"])
def test_every_usual_way_to_say_no_means_no(installed, monkeypatch, no):
    monkeypatch.setenv("HOTSTATE_OFF", no)
    assert "Project memory" in installed.hook()
    installed.append("manifest.toml", f"enabled = {no}\n")
    assert installed.hook() == ""
