"""Set up all that the checks need, then run lint, types and tests.

usage: python tools/check.py [--windows] [arguments for pytest]

Everything that it installs goes in .check/. With --windows it runs the core tests on Windows
CPython under Wine instead, and the stored Windows command under PowerShell.
"""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

from checkout import ROOT

WORK = ROOT / ".check"
PACKAGES = (
    "hypothesis==6.177.3",
    "markdown-it-py==4.4.0",
    "mcp==2.4.1",
    "mypy==2.5.0",
    "pytest==9.2.0",
    "pytest-xdist==3.9.0",
    "ruff==0.17.8",
    "time-machine==3.6.0",
)
CLIENTS = ("@openai/codex@0.177.3", "@anthropic-ai/claude-code@2.1.358", "opencode-ai@1.19.5")


def run(*command: str | Path) -> None:
    print("+", *command, flush=True)
    subprocess.run(command, cwd=ROOT, check=True)


def install_once(folder: Path, pins: tuple[str, ...], *command: str | Path) -> None:
    receipt = folder / "installed.txt"
    if not receipt.exists() or receipt.read_text() != " ".join(pins):
        run(*command, *pins)
        receipt.write_text(" ".join(pins))


def make_environment() -> Path:
    folder = WORK / f"venv-{sys.version_info.major}.{sys.version_info.minor}"
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if not python.exists():
        venv.create(folder, with_pip=True, symlinks=os.name != "nt")
    install_once(folder, PACKAGES, python, "-m", "pip", "install", "--quiet")
    return python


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
    python = make_environment()
    if "--windows" in arguments:
        import wine

        arguments.remove("--windows")
        return wine.check(WORK / "windows", python, arguments)
    run(python, "-m", "ruff", "check")
    run(python, "-m", "ruff", "format", "--check")
    run(python, "-m", "mypy")
    # The drivers of the real clients are written for POSIX.
    obstacle = "they are not driven on Windows" if os.name == "nt" else fetch_clients()
    skipped = f"the tests with the real Codex, Claude Code and OpenCode (tests/clients): {obstacle}"
    if obstacle and os.environ.get("CI") and os.name != "nt":
        sys.exit(f"CI may not skip {skipped}.")
    try:
        run(python, "-m", "pytest", "-q", "-n", "auto", "-m", "not powershell", *arguments)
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
