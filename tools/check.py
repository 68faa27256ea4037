"""Set up all that the checks need, then run lint, types and tests.

usage: python tools/check.py [--windows] [arguments for pytest]

`-m slow` runs the tests that are otherwise left out to save time, most of them with real clients.
The hook tests also run on the newest CPython that micromamba or PATH has. Everything that it
installs goes in .check/. With --windows it runs the core tests on Windows CPython under Wine
instead, and the stored Windows command under PowerShell.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from checkout import ROOT

WORK = ROOT / ".check"
NEWEST_KNOWN = (3, 15)  # .github/workflows/check.yml names it too
PYTEST = (
    "-m",
    "pytest",
    "-q",
    "-n",
    "auto",
    "--dist",
    "worksteal",
    "-m",
    "not powershell and not slow",
)
TEST_PACKAGES = (
    "hypothesis==6.177.3",
    "pytest==9.2.0",
    "pytest-xdist==3.9.0",
    "time-machine==3.6.0",
)
PACKAGES = (*TEST_PACKAGES, "markdown-it-py==4.4.0", "mcp==2.4.1", "mypy==2.5.0", "ruff==0.17.8")
CLIENTS = (
    "@openai/codex@0.177.3",
    "@anthropic-ai/claude-code@2.1.358",
    "opencode-ai@1.19.5",
    "@github/copilot@1.0.102",
)


def run(*command: str | Path) -> None:
    print("+", *command, flush=True)
    subprocess.run(command, cwd=ROOT, check=True)


def install_once(folder: Path, pins: tuple[str, ...], *command: str | Path) -> None:
    receipt = folder / "installed.txt"
    if not receipt.exists() or receipt.read_text() != " ".join(pins):
        run(*command, *pins)
        receipt.write_text(" ".join(pins))


def version_of(python: str | Path) -> tuple[int, ...]:
    script = "import sys; print(*sys.version_info[:2])"
    done = subprocess.run([python, "-c", script], capture_output=True, text=True, check=False)
    return tuple(map(int, done.stdout.split()))


def make_environment(base: str | Path, packages: tuple[str, ...]) -> Path:
    folder = WORK / "venv-{}.{}".format(*version_of(base))
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if not python.exists():
        run(base, "-m", "venv", folder)
    install_once(folder, packages, python, "-m", "pip", "install", "--quiet")
    return python


def newest_python() -> str:
    folder = WORK / "newest"
    if shutil.which("micromamba") and not folder.exists():
        create = ["micromamba", "create", "--quiet", "--yes", "-c", "conda-forge", "-p"]
        subprocess.run([*create, str(folder), "python"], check=False)
    names = [folder / "bin/python", folder / "python.exe", *(f"python3.{n}" for n in range(12, 30))]
    found = [path for name in names if (path := shutil.which(str(name)))]
    return max([sys.executable, *found], key=version_of)


def check_hooks_on_newest_python() -> None:
    newest = newest_python()
    version = "{}.{}".format(*version_of(newest))
    if version_of(newest) < NEWEST_KNOWN:
        wanted = "{}.{}".format(*NEWEST_KNOWN)
        print(f"SKIPPED the hook tests on Python {wanted}: micromamba and PATH gave {version}.")
    if newest != sys.executable:
        print(f"The hook tests, on Python {version}:")
        run(make_environment(newest, TEST_PACKAGES), *PYTEST, "tests/hooks")


def fetch_clients() -> str:
    """Why the tests with real clients can't run, or "" if they can."""
    npm = shutil.which("npm")
    if npm is None:
        return "npm was not found"
    folder = WORK / "clients"
    folder.mkdir(exist_ok=True)
    options = ("--ignore-scripts", "--no-audit", "--no-fund", "--prefix", folder)
    try:
        install_once(folder, CLIENTS, npm, "install", *options)
    except subprocess.CalledProcessError:
        return "npm could not install them"
    return ""


def main(arguments: list[str]) -> int:
    python = make_environment(sys.executable, PACKAGES)
    if "--windows" in arguments:
        import wine

        arguments.remove("--windows")
        return wine.check(WORK / "windows", python, arguments)
    run(python, "-m", "ruff", "check")
    run(python, "-m", "ruff", "format", "--check")
    run(python, "-m", "mypy")
    # The drivers of the real clients are written for POSIX.
    obstacle = "they are not driven on Windows" if os.name == "nt" else fetch_clients()
    skipped = f"the tests with the real clients (tests/clients): {obstacle}"
    if obstacle and os.environ.get("CI") and os.name != "nt":
        sys.exit(f"CI may not skip {skipped}.")
    try:
        run(python, *PYTEST, *arguments)
        if not arguments:
            check_hooks_on_newest_python()
    finally:
        if obstacle:
            print(f"SKIPPED {skipped}.")
    return 0


if __name__ == "__main__":
    if sys.hexversion < 0x030B0000:
        sys.exit("The checks need Python 3.11 or later.")
    try:
        sys.exit(main(sys.argv[1:]))
    except subprocess.CalledProcessError as failed:
        sys.exit(failed.returncode)
