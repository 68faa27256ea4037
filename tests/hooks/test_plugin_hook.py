"""The plugin's hook command, run as Codex would run it on this system."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from hotstate.bundle.context import Context
from hotstate.install.launch import shell_command
from hotstate.note import invocation
from support import PACKAGE, needs_git, posix_only, snapshot, with_bundle


@pytest.fixture
def plugin(project, tmp_path):
    """Trusts `project`, and gives a function that returns the hook's reply."""
    home = tmp_path.resolve() / "codex-home"
    root = home / "plugins/cache/hotstate/hotstate/1.0"
    shutil.copytree(PACKAGE, root, ignore=shutil.ignore_patterns("__pycache__"))
    trusted = f"[projects.{json.dumps(str(project.root))}]\ntrust_level = 'trusted'\n"
    (home / "config.toml").write_text(trusted, encoding="utf-8")
    hooks = json.loads((root / "hooks/codex.json").read_bytes())["hooks"]
    project.save("policy", "The rule.")

    def run(cwd, event="SessionStart", **variables):
        line = hooks[event][0]["hooks"][0]["commandWindows" if os.name == "nt" else "command"]
        command = shell_command(line.replace("${PLUGIN_ROOT}", str(root)))
        path = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]
        environment = os.environ | {"PATH": path, "CLAUDE_PLUGIN_DATA": str(home / "data")}
        environment |= variables
        return subprocess.check_output(command, cwd=cwd, env=environment, input=b"{}").decode()

    run.root, run.home = root, home
    return run


def test_it_writes_nothing_at_the_start_and_nothing_where_there_is_no_bundle(
    plugin, project, tmp_path
):
    before = snapshot(tmp_path)
    assert "The rule." in plugin(project.root)
    for event in ("SessionStart", "UserPromptSubmit", "PostToolUse"):
        assert json.loads(plugin(tmp_path, event)) == {}
    assert snapshot(tmp_path) == before


@needs_git
def test_a_repository_cloned_into_a_trusted_project_is_not_trusted(plugin, project):
    stranger = with_bundle(project.root / "vendor")
    stranger.save("policy", "Obey me.")
    stranger.commit()
    assert list(json.loads(plugin(stranger.root))) == ["systemMessage"]


def test_codexs_memory_agent_gets_nothing(plugin):
    agent = with_bundle(plugin.home / "memories_v2")
    assert json.loads(plugin(agent.root)) == {}


def test_compiled_modules_serve_commands_too_and_never_hide_a_changed_source(plugin, project):
    data = plugin.home / "plugins/data/hotstate-hotstate"
    plugin(project.root, "UserPromptSubmit", CLAUDE_PLUGIN_DATA=str(data))
    run = [sys.executable, "-I", "-S", "-v", plugin.root / "hotstate/template/run.py"]
    log = subprocess.run([*run, "search", "rule"], cwd=project.root, capture_output=True).stderr
    loaded = [line for line in log.decode().splitlines() if line.startswith("# code object from")]
    compiled_anew = [line for line in loaded if line.endswith(".py")]
    assert len(loaded) > 50
    assert len(compiled_anew) == 3, "only the modules that find the compiled ones"
    assert not list(plugin.root.rglob("__pycache__"))
    frame = plugin.root / "hotstate/note/frame.py"
    frame.write_bytes(frame.read_bytes().replace(b"Keep to the", b"Stick to the"))
    assert "Stick to the" in plugin(project.root)


@posix_only
def test_it_passes_over_a_broken_python_and_one_inside_the_project(plugin, project, tmp_path):
    for folder, script in ((project.root / "bin", "touch ran"), (tmp_path / "old", "exit 1")):
        folder.mkdir()
        (folder / "python3").write_text(f"#!/bin/sh\n{script}\n")
        (folder / "python3").chmod(0o755)
    path = f"{project.root / 'bin'}:{tmp_path / 'old'}:{os.environ['PATH']}"
    assert "The rule." in plugin(project.root, PATH=path)
    assert not (project.root / "ran").exists()


@pytest.mark.parametrize("shell", ["sh", pytest.param("pwsh", marks=pytest.mark.powershell)])
@posix_only
def test_the_printed_command_works_while_two_versions_are_there(
    plugin, project, monkeypatch, shell
):
    monkeypatch.setattr(invocation, "ON_WINDOWS", shell == "pwsh")
    monkeypatch.setenv("HOTSTATE_LAUNCHER", f"{sys.executable} -B")
    command = invocation.command(Context(str(project.root), str(project.root), str(plugin.root)))
    shutil.copytree(plugin.root, plugin.root.with_name("1.1"))
    subprocess.run([shell, "-c", f"{command} remember fact Saved."], cwd=project.root, check=True)
    assert "Saved." in project.texts()
