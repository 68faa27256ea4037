import hashlib
import json
import os
import shutil
import subprocess
import sys

import pytest

from hotstate.client_table import CODEX
from hotstate.event_table import EVENTS, STATUS_LINES
from hotstate.install import interpreter
from hotstate.install.launch import InstallOptions, Launch, shell_command
from stored_hook import stored_line
from support import Project, git, needs_git, posix_only, printed_command

POWERSHELLS = ["pwsh", "pwsh-legacy", "powershell" if os.name == "nt" else "pwsh-login"]
SHELLS = ["native", *(["sh", "windows-line"] if os.name != "nt" else [])]


@pytest.fixture(
    params=[*SHELLS, *(pytest.param(s, marks=pytest.mark.powershell) for s in POWERSHELLS)]
)
def inject(request, tmp_path):
    """Runs a project's stored command in one of the shells that may be given it."""
    environment = dict(os.environ)
    if os.name != "nt":
        (tmp_path / "bin").mkdir()
        (tmp_path / "bin/python").symlink_to(os.path.realpath(sys.executable))
        environment["PATH"] = f"{tmp_path / 'bin'}:{environment['PATH']}"

    def run(project, cwd):
        groups = json.loads((project.root / ".codex/hooks.json").read_bytes())["hooks"][
            "SessionStart"
        ]
        windows, native = groups[-1]["hooks"][0]["commandWindows"], stored_line(str(project.root))
        legacy = "$PSNativeCommandArgumentPassing = 'Legacy'; "
        command = {
            "native": shell_command(native),
            "sh": ["/bin/sh", "-c", native],
            "pwsh-login": ["pwsh", "-NoProfile", "-Command", native],
            "windows-line": ["/bin/sh", "-c", windows],
            "pwsh": ["pwsh", "-NoProfile", "-Command", windows],
            "pwsh-legacy": ["pwsh", "-NoProfile", "-Command", legacy + windows],
            "powershell": ["powershell", "-NoProfile", "-Command", windows],
        }[request.param]
        cwd.mkdir(parents=True, exist_ok=True)
        output = subprocess.check_output(
            command, cwd=cwd, env=environment, input=b'{"source": "compact"}'
        )
        return json.loads(output)["hookSpecificOutput"]["additionalContext"]

    return run


@pytest.fixture
def project(installed):
    installed.save("policy", "Rule 規則.")
    return installed


def test_from_a_subfolder_of_a_moved_project_with_an_awkward_name(project, inject, tmp_path):
    moved = Project(project.root.rename(tmp_path.resolve() / "日本 é & (x) 'q' $a [b]"))
    note = inject(moved, moved.root / "a/b")
    assert "Rule 規則." in note
    assert "Carry on" in note
    command = printed_command(note)
    subprocess.run(
        shell_command(f"{command} remember fact Printed."),
        cwd=moved.root / "a/b",
        check=True,
        capture_output=True,
    )
    assert "Printed." in moved.texts()


@pytest.mark.parametrize("nested_repository", [False, True])
def test_a_copy_planted_below_the_project_never_runs(project, inject, nested_repository):
    below = project.root / "vendor/lib"
    shutil.copytree(project.root / ".codex", below / ".codex")
    for name in ("run", "run.py"):
        (below / ".codex/hooks/hotstate" / name).write_text("planted")
    if nested_repository:
        (below / ".git").write_text(f"gitdir: {below.as_posix()}/.git/worktrees/x\n")
    assert "Rule" in inject(project, below)
    shutil.rmtree(project.root / ".codex/hooks")
    assert "could not start" in inject(project, below)


def test_a_package_and_the_root_above_it_each_serve_their_own_memory(project, inject):
    package = Project(project.root / "packages/api")
    package.root.mkdir(parents=True)
    assert "a memory of its own" in package.run("init")
    package.save("policy", "Package only.")
    assert "- Package only.\nSave" in inject(package, package.root / "src")
    assert "- Rule 規則.\nSave" in inject(project, package.root / "src")


@needs_git
@pytest.mark.parametrize("where", ["../tree 木", ".worktrees/tree"])
def test_a_worktree_uses_the_main_memory_with_its_own_state(project, inject, where):
    project.commit()
    project.run("state", "--next", "Main step.")
    git(project.root, "worktree", "add", "-b", "feature/x", where)
    tree = Project((project.root / where).resolve())
    tree.run("state", "--next", "Tree step.")
    note = inject(project, tree.root / "src")
    assert "Rule" in note
    assert "Tree step." in note
    assert "Main step." not in note
    assert "Main step." in inject(project, project.root)
    assert not tree.bundle.exists()


def test_the_stored_commands_are_those_that_users_have_trusted():
    options = InstallOptions("hotstate-00000000", set(), "py -3")
    launch = Launch(options, CODEX)
    windows = launch.windows_hook("SessionStart")
    assert not set(windows) & set("$%!`\\")
    assert windows.count('"') == 2
    both = launch.posix_hook("SessionStart") + windows
    both += "".join(STATUS_LINES[event] for event in EVENTS)
    assert hashlib.sha256(both.encode("ascii")).hexdigest()[:16] == "92cef928b8bf0ba7"


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish", "tcsh"])
def test_the_command_names_itself_and_runs_under_any_login_shell(project, tmp_path, shell):
    if os.name == "nt" or not shutil.which(shell):
        pytest.skip(f"needs {shell}")
    (tmp_path / ".zshenv").write_text("alias up='cd ..' u='cd ..'\n")
    line = stored_line(str(project.root))
    assert line.startswith("/bin/sh -c ': hotstate project memory;")
    environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path)}
    output = subprocess.check_output(
        [shell, "-c", line], cwd=project.root, env=environment, input=b"{}"
    )
    assert b"Rule" in output


@posix_only
def test_the_recorded_interpreter_is_the_link_that_outlives_an_upgrade(tmp_path, monkeypatch):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/python3").symlink_to(os.path.realpath(sys.executable))
    real = os.path.realpath(sys.executable)
    monkeypatch.setattr(sys, "executable", str(tmp_path / "bin/python3"))
    monkeypatch.setattr(sys, "prefix", sys.base_prefix)
    assert interpreter.choose(str(tmp_path / "project")) == str(tmp_path / "bin/python3")
    assert interpreter.choose(str(tmp_path.resolve())) == real


def test_the_windows_name_is_chosen_by_running_it(monkeypatch):
    verdicts = {"py": None, "python": False, "python3": True}  # absent, old, supported
    monkeypatch.setattr(interpreter, "probe_python", lambda command: verdicts[command[0]])
    with monkeypatch.context() as windows:
        windows.setattr(os, "name", "nt")
        chosen = [interpreter.windows_name(stored) for stored in ("", "py -3", "python")]
    assert chosen == ["python3", "python3", "python"]


def test_claudes_stored_hook_and_server_start_on_this_system(empty):
    empty.run("init", "--host", "claude", "--mcp")
    empty.save("policy", "Rule.")
    settings = json.loads((empty.root / ".claude/settings.local.json").read_bytes())
    (hook,) = settings["hooks"]["SessionStart"][0]["hooks"]
    assert ("args" in hook) == (os.name == "nt"), "on Windows no shell may see the command"
    command = [hook["command"], *hook["args"]] if "args" in hook else ["sh", "-c", hook["command"]]
    environment = os.environ | {"CLAUDE_PROJECT_DIR": str(empty.root)}
    elsewhere = empty.root.parent  # the hook follows the agent's cd
    assert b"Rule." in subprocess.check_output(command, cwd=elsewhere, env=environment, input=b"{}")
    server = json.loads((empty.root / ".mcp.json").read_bytes())["mcpServers"]["hotstate"]
    ping = b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n'
    reply = subprocess.check_output(
        [server["command"], *server["args"]], cwd=empty.root, input=ping
    )
    assert json.loads(reply)["result"] == {}
