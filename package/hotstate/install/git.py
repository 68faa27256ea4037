"""Questions for git. Nothing here stages or commits."""

import subprocess

from hotstate.bundle.layout import BUNDLE
from hotstate.memory.sharing import SHARED_FILES, is_shared


def ask(folder: str, *arguments: str) -> list[str]:
    """The lines that git prints; none if there is no git or no repository."""
    command = ["git", "-c", "core.fsmonitor=false", "-c", "core.quotePath=false", *arguments]
    try:
        result = subprocess.run(command, cwd=folder, input=b"", capture_output=True, timeout=30)
    except (OSError, subprocess.TimeoutExpired):
        return []
    return result.stdout.decode(errors="replace").splitlines()


def exposed_files(project: str) -> list[str]:
    """The private files that git tracks, or would add."""
    listed = ask(project, "ls-files", "--cached", "--others", "--exclude-standard", BUNDLE)
    allowed = (".gitignore", *SHARED_FILES) if is_shared(project) else ()
    return [name for name in listed if name.partition("/")[2] not in allowed]
