import contextlib
import os
import platform
import shutil
import zipfile

import pytest

import build_release
from hotstate.clients.claude.driver import Claude
from hotstate.clients.codex.driver import Codex
from hotstate.clients.copilot.driver import Copilot
from release_audit import shipped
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
            codex = Codex(binary("codex"), str(cwd), str(tmp_path.resolve() / "codex/home"))
            stack.enter_context(codex).trust(lambda hook: trust)
            return codex

        yield start


@pytest.fixture(scope="session")
def marketplaces(tmp_path_factory):
    folder = tmp_path_factory.mktemp("marketplaces").resolve()
    for name in (*shipped(ROOT), "tools/release_files.txt"):
        (folder / "checkout" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / "checkout" / name)
    assert build_release.build(folder / "checkout") == 0
    with zipfile.ZipFile(next(folder.glob("checkout/dist/*.zip"))) as archive:
        for member in archive.infolist():  # with the modes, as `unzip` does
            os.chmod(archive.extract(member, folder), member.external_attr >> 16 & 0o777)
    return {"checkout": folder / "checkout", "zip": folder / build_release.TOP}


@pytest.fixture
def codex_with(start_codex, marketplaces):
    def start(cwd, source="zip", trusts=lambda hook: True):
        codex = start_codex(cwd, trust=False)
        codex.install_plugin(str(marketplaces.get(source, source)))
        codex.trust(trusts)
        return codex

    return start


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
