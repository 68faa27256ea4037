"""Questions for git. Nothing here stages or commits."""

import subprocess


def ask(folder: str, *arguments: str) -> list[str]:
    """The lines that git prints; none if there is no git or no repository."""
    command = ["git", "-c", "core.fsmonitor=false", "-c", "core.quotePath=false", *arguments]
    try:
        result = subprocess.run(command, cwd=folder, input=b"", capture_output=True, timeout=30)
    except (OSError, subprocess.TimeoutExpired):
        return []
    return result.stdout.decode(errors="replace").splitlines()
