"""`check.py --windows`: the core tests on Windows CPython under Wine, in two code pages."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from checkout import ROOT

CORE_TESTS = (
    "tests",
    *(f"--ignore=tests/{name}" for name in ("clients", "mcp", "tools", "memory/test_model.py")),
)
LOCALES = {"cp1252": "C.UTF-8", "cp932": "ja_JP.UTF-8"}
_NEEDS = {
    "wine": "wine and wine64",
    "localedef": "locales",
    "micromamba": "micromamba",
    "unshare": "util-linux",
    "ip": "iproute2",
}
# Wine starts network services of its own, so it gets a network that has only loopback.
_WINE = (
    *("unshare", "--map-root-user", "--net"),
    *("sh", "-c", 'ip link set lo up && exec wine "$@"', "wine"),
)


def check(folder: Path, python: Path, arguments: list[str]) -> int:
    if missing := [package for tool, package in _NEEDS.items() if not shutil.which(tool)]:
        sys.exit(f"--windows needs these installed first: {', '.join(missing)}.")
    _set_up(folder)
    path = f"{folder / 'pwsh/bin'}{os.pathsep}{os.environ['PATH']}"
    powershell = [str(python), "-m", "pytest", "-q", "-m", "powershell"]
    failed = subprocess.call(powershell, cwd=ROOT, env=os.environ | {"PATH": path})
    try:
        for code_page, locale in LOCALES.items():
            print(f"Windows CPython, {code_page}:", flush=True)
            probe = f"import locale, sys; sys.exit(locale.getpreferredencoding() != {code_page!r})"
            failed |= _wine(folder, locale, "python", "-c", probe)
            tests = ["-q", "-p", "no:cacheprovider", "-m", "not powershell and not slow"]
            failed |= _wine(
                folder, locale, "python", "-m", "pytest", *tests, *(arguments or CORE_TESTS)
            )
    finally:
        subprocess.call(["wineserver", "-k"], env=_environment(folder, "C.UTF-8"))
    return int(bool(failed))


def _set_up(folder: Path) -> None:
    create = ["micromamba", "create", "--quiet", "--yes", "-c", "conda-forge", "-p"]
    if not (folder / "pwsh").exists():
        subprocess.run([*create, str(folder / "pwsh"), "powershell"], check=True)
    if not (folder / "py").exists():
        packages = ["--platform", "win-64", "python=3.11", "pytest", "hypothesis"]
        subprocess.run([*create, str(folder / "py"), *packages, "markdown-it-py"], check=True)
        for pure in (folder / "py/lib").glob("python3.*/site-packages"):  # laid out as for Linux
            shutil.copytree(pure, folder / "py/Lib/site-packages", dirs_exist_ok=True)
        shutil.rmtree(folder / "py/lib", ignore_errors=True)
        # conda-forge has no Windows build of this one.
        target = ["--target", str(folder / "py/Lib/site-packages"), "--only-binary", ":all:"]
        wheel = ["--platform", "win_amd64", "--python-version", "3.11", "time-machine"]
        subprocess.run([sys.executable, "-m", "pip", "install", "-q", *target, *wheel], check=True)
    if not (folder / "locale").exists():
        (folder / "locale").mkdir()
        japanese = str(folder / "locale" / LOCALES["cp932"])
        subprocess.run(["localedef", "-i", "ja_JP", "-f", "UTF-8", japanese], check=True)
    if not (folder / "prefix").exists():
        _wine(folder, "C.UTF-8", "winecfg", "-v", "win10")


def _environment(folder: Path, locale: str) -> dict[str, str]:
    return {
        "PATH": os.environ["PATH"],
        "HOME": str(folder),
        "LC_ALL": locale,
        "LOCPATH": str(folder / "locale"),
        "WINEPREFIX": str(folder / "prefix"),
        "WINEDEBUG": "-all",
        # Wine's own C runtime gets file locks wrong; Microsoft's comes with this Python.
        "WINEDLLOVERRIDES": "mscoree,mshtml=;ucrtbase=n,b",
        "WINEPATH": f"Z:{folder}/py;Z:{folder}/py/Library/bin",
    }


def _wine(folder: Path, locale: str, *command: str) -> int:
    environment, quiet = _environment(folder, locale), subprocess.DEVNULL
    # Start Wine's services first, or they would inherit the pipe and hold it open.
    subprocess.call(
        [*_WINE, "cmd", "/c", "exit"], env=environment, stdin=quiet, stdout=quiet, stderr=quiet
    )
    # Windows Python dies at start if its output is a regular file, so it gets a pipe.
    with subprocess.Popen(
        [*_WINE, *command],
        cwd=ROOT,
        env=environment,
        stdin=quiet,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as process:
        for line in process.stdout or ():
            print(line.decode(errors="replace").rstrip(), flush=True)
    return process.returncode
