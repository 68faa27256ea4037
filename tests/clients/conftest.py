import contextlib
import os
import platform

import pytest

from hotstate.clients.claude.driver import Claude
from hotstate.clients.codex.driver import Codex
from hotstate.clients.codex.mock_model import MockModel
from hotstate.clients.copilot.driver import Copilot
from support import ROOT

_MACHINE = {"x86_64": "x64", "aarch64": "arm64"}.get(platform.machine(), platform.machine())
_SYSTEM = f"{platform.system().lower()}-{_MACHINE}"
_BINARIES = {
    "codex": f"@openai/codex-{_SYSTEM}/vendor/*/bin/codex",
    "claude": f"@anthropic-ai/claude-code-{_SYSTEM}/claude",
    "opencode": f"opencode-{_SYSTEM}/bin/opencode",
    "copilot": f"@github/copilot-{_SYSTEM}/copilot",
}


@pytest.fixture(scope="session")
def binary():
    def find(client):
        found = next((ROOT / ".check/clients/node_modules").glob(_BINARIES[client]), None)
        if found is None:
            must_run = os.environ.get("CI") and os.name != "nt"
            (pytest.fail if must_run else pytest.skip)(
                f"no real {client}: tools/check.py gets it from npm"
            )
        return str(found)

    return find


@pytest.fixture
def start_codex(binary, tmp_path):
    """The same driver as `doctor --live`, trusting every hook of the test's own project."""
    with contextlib.ExitStack() as stack:

        def start(cwd, trust=True):
            model = stack.enter_context(MockModel())
            codex = Codex(binary("codex"), str(cwd), str(tmp_path.resolve() / "codex"), model)
            stack.enter_context(codex).trust(lambda hook: trust)
            return codex

        yield start


@pytest.fixture
def claude(binary, project, tmp_path):
    with Claude(binary("claude"), project.root, tmp_path.resolve() / "home") as client:
        client.options += ["--allowedTools", "Bash,Agent,Write,mcp__hotstate"]
        yield client


@pytest.fixture
def copilot(binary, project, tmp_path, tmp_path_factory):
    with Copilot(binary("copilot"), project.root, tmp_path.resolve() / "home") as client:
        client.environment["XDG_CACHE_HOME"] = str(tmp_path_factory.getbasetemp() / "unpacked")
        client.trust(project.root)
        yield client
