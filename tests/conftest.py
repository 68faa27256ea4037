import compileall
import os
import shutil
import sys
from pathlib import Path
from py_compile import PycInvalidationMode

import pytest
from hypothesis import HealthCheck, settings

from hotstate.client_table import CLIENTS
from hotstate.install import program
from support import PACKAGE, Project, rollout, with_bundle

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("HOTSTATE_EXAMPLES", "60")),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def no_real_client(monkeypatch, tmp_path):
    """Tests may run inside an agent's shell, and must not see its chat or its home."""
    chat_variables = [client.chat_variable for client in CLIENTS.values()]
    for name in (
        *chat_variables,
        "CODEX_THREAD_ID",
        "CLAUDE_PROJECT_DIR",
        "COPILOT_PROJECT_DIR",
        "HOTSTATE_OFF",
        "PYTHONDONTWRITEBYTECODE",
        "PYTHONUTF8",
        "PYTHONIOENCODING",
    ):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "codex-home"))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "claude-home"))
    monkeypatch.setenv("COPILOT_HOME", str(tmp_path / "copilot-home"))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data-home"))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")


@pytest.fixture(scope="session")
def bytecode(tmp_path_factory):
    """The compiled modules by name. They are checked by hash, so they suit any copy."""
    folder = shutil.copytree(
        PACKAGE / "hotstate",
        tmp_path_factory.mktemp("bytecode") / "hotstate",
        ignore=shutil.ignore_patterns("__pycache__", "template"),
    )
    compileall.compile_dir(folder, quiet=1, invalidation_mode=PycInvalidationMode.CHECKED_HASH)
    return {path.relative_to(folder.parent): path.read_bytes() for path in folder.rglob("*.pyc")}


@pytest.fixture(autouse=True)
def compile_once(request, monkeypatch):
    """Compiling is half of the time of `init`. The mark `compiles` keeps the real step."""

    def copy_bytecode(folder, python):
        for name, data in request.getfixturevalue("bytecode").items():
            Path(folder, name).parent.mkdir(exist_ok=True)
            Path(folder, name).write_bytes(data)

    if not request.node.get_closest_marker("compiles"):
        monkeypatch.setattr(program, "compile_bytecode", copy_bytecode)


@pytest.fixture
def project(tmp_path):
    return with_bundle(tmp_path.resolve() / "project")


@pytest.fixture
def empty(tmp_path):
    (tmp_path / "project").mkdir()
    return Project(tmp_path.resolve() / "project")


@pytest.fixture(scope="session")
def installation(tmp_path_factory):
    root = tmp_path_factory.mktemp("installation").resolve()
    Project(root).run("init")
    return root


@pytest.fixture
def installed(installation, tmp_path):
    return Project(shutil.copytree(installation, tmp_path.resolve() / "project"))


EDITOR = """
import pathlib, subprocess, sys
file = pathlib.Path(sys.argv[1])
text = file.read_text(encoding="utf-8")
{script}
file.write_bytes(text.encode({encoding!r}))
"""


@pytest.fixture
def editor(tmp_path, monkeypatch):
    """Sets the script that `review --edit` runs on its `text`."""

    def use(script="", encoding="utf-8"):
        program = tmp_path / "editor.py"
        program.write_text(EDITOR.format(script=script, encoding=encoding), encoding="utf-8")
        monkeypatch.setenv("GIT_EDITOR", f'"{sys.executable}" "{program}"')

    return use


@pytest.fixture
def as_chat(monkeypatch):
    return lambda chat: monkeypatch.setenv("CODEX_SESSION_ID", chat)


@pytest.fixture
def chat(project, tmp_path):
    """Writes a Codex transcript. Each one is newer than those before."""
    written = []

    def write(*lines, cwd=project.root, name="1" * 36, **meta):
        path = tmp_path / f"codex-home/sessions/2026/rollout-2026-03-04T12-00-00-{name}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes((rollout("session_meta", cwd=str(cwd), **meta) + "".join(lines)).encode())
        written.append(path)
        os.utime(path, (1.7e9 + len(written),) * 2)
        return path

    return write
