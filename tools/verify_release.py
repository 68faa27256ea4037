"""Verify a built release by using it in a throwaway project.

usage: python tools/verify_release.py [DIST]
"""

import hashlib
import json
import os
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

from build_release import INNER_SUMS, OUTER_SUMS
from checkout import ROOT
from hotstate.install.launch import shell_command
from hotstate.install.program import checksum_list
from release_audit import MARKETPLACE
from stored_hook import run_stored

POLICY, OBJECTIVE = "Verify before release. 公開前に確認。", "Prove this release."
SOURCES = ("startup", "resume", "clear", "fork", "compact")


class Failed(Exception):
    pass


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise Failed(otherwise)


def snapshot(folder: Path) -> dict[Path, tuple[bytes, int] | None]:
    return {
        path: (path.read_bytes(), path.stat().st_mtime_ns) if path.is_file() else None
        for path in folder.rglob("*")
    }


def python(*arguments: str | Path, cwd: Path) -> None:
    result = subprocess.run([sys.executable, "-I", *arguments], cwd=cwd, capture_output=True)
    output = (result.stdout + result.stderr).decode(errors="replace")
    require(result.returncode == 0, f"{Path(arguments[0]).name} {arguments[1]} failed: {output}")


def unpack(dist: Path, scratch: Path) -> Path:
    digest, _, name = (dist / OUTER_SUMS).read_text(encoding="utf-8").strip().partition("  ")
    actual = hashlib.sha256((dist / name).read_bytes()).hexdigest()
    require(actual == digest, f"{name} does not match {OUTER_SUMS}")
    with zipfile.ZipFile(dist / name) as archive:
        tops = {member.partition("/")[0] for member in archive.namelist()}
        require(len(tops) == 1, "the ZIP does not have exactly one top folder")
        files = {member.partition("/")[2]: archive.read(member) for member in archive.namelist()}
        listed = files.pop(INNER_SUMS, b"")
        require(listed == checksum_list(files), f"the files do not match {INNER_SUMS}")
        archive.extractall(scratch)
    return scratch / tops.pop()


def checks(dist: Path, scratch: Path) -> Iterator[str]:
    """Yields each check as it passes; raises Failed at the first that does not."""
    installer = unpack(dist, scratch) / "install.py"
    yield "both checksum lists match"
    project = scratch / "a project 日本語"
    project.mkdir()
    program, bundle = project / ".codex/hooks/hotstate/run.py", project / "AI_MEMORY_BUNDLE"

    def injected(source: str) -> str:
        reply = run_stored(str(project), {"source": source, "session_id": "verify"})
        return str(reply.get("hookSpecificOutput", {}).get("additionalContext", ""))

    python(installer, project, cwd=scratch)
    require("Nothing is saved yet." in injected("startup"), "a new install does not start empty")
    yield "it installs, with an empty memory"

    python(program, "remember", "policy", POLICY, cwd=project)
    python(program, "state", "--objective", OBJECTIVE, cwd=project)
    before = snapshot(project)
    for source in SOURCES:
        note = injected(source)
        require(POLICY in note and OBJECTIVE in note, f"the note on {source} lacks what was saved")
        require(len(note.encode()) <= 4096, f"the note on {source} is over 4,096 bytes")
    yield f"the stored hook command injects the note on {', '.join(SOURCES)}"
    require(snapshot(project) == before, "the hook wrote to the project")
    yield "the hook wrote nothing"

    kept = {path: was for path, was in before.items() if was and path.suffix != ".pyc"}
    python(installer, project, cwd=scratch)
    require(kept.items() <= snapshot(project).items(), "a second install overwrote a file")
    yield "a second install overwrites nothing"

    memory = snapshot(bundle)
    python(program, "uninstall", cwd=project)
    require(snapshot(bundle) == memory, "uninstall changed the memory")
    require(list(project.iterdir()) == [bundle], "uninstall left more than the memory")
    yield "uninstall keeps the memory, and nothing else"

    marketplace = json.loads((installer.parent / MARKETPLACE).read_bytes())
    plugin = (installer.parent / marketplace["plugins"][0]["source"]).resolve()
    require(POLICY not in _plugin_reply(plugin, project, scratch), "the plugin served a stranger")
    config = f"[projects.{json.dumps(str(project))}]\ntrust_level = 'trusted'\n"
    (scratch / "config.toml").write_text(config, encoding="utf-8")
    require(POLICY in _plugin_reply(plugin, project, scratch), "the plugin does not give the note")
    yield "the plugin's hook serves the project, once it is trusted"


def _plugin_reply(plugin: Path, project: Path, codex_home: Path) -> str:
    manifest = json.loads((plugin / ".codex-plugin/plugin.json").read_bytes())
    hook = json.loads((plugin / manifest["hooks"]).read_bytes())["hooks"]["SessionStart"][0][
        "hooks"
    ][0]
    line = hook["commandWindows" if os.name == "nt" else "command"]
    command = shell_command(line.replace("${PLUGIN_ROOT}", str(plugin)))
    environment = os.environ | {"CODEX_HOME": str(codex_home)}
    output = subprocess.check_output(command, cwd=project, env=environment, input=b"{}")
    return str(json.loads(output))


def verify(dist: Path) -> int:
    with tempfile.TemporaryDirectory(prefix="hotstate-verify-") as scratch:
        try:
            for passed in checks(dist, Path(scratch).resolve()):
                print(f"ok    {passed}")
        except (
            Failed,
            OSError,
            ValueError,
            zipfile.BadZipFile,
            subprocess.SubprocessError,
        ) as error:
            print(f"FAIL  {error}")
            return 1
    return 0


if __name__ == "__main__":
    if len(sys.argv) > 2 or sys.argv[-1].startswith("-"):
        sys.exit(__doc__)
    sys.exit(verify(Path(sys.argv[1]) if sys.argv[1:] else ROOT / "dist"))
