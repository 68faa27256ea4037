"""Run a project's stored Codex hook command through the shell, as Codex would."""

import json
import os
import subprocess

from hotstate.client_table import CODEX, PROGRAM
from hotstate.install.launch import shell_command
from hotstate.json_types import JsonObject


def stored_line(project: str, event: str = "SessionStart") -> str:
    with open(os.path.join(project, CODEX.hook_file), encoding="utf-8") as file:
        groups = json.load(file)["hooks"][event]
    handler = next(h for group in groups for h in group["hooks"] if PROGRAM in h.get("command", ""))
    return str(handler["commandWindows" if os.name == "nt" else "command"])


def run_stored(
    project: str, payload: JsonObject, event: str = "SessionStart", cwd: str = ""
) -> JsonObject:
    """The hook's reply. Raises if it fails or prints anything but one JSON object."""
    result = subprocess.run(
        shell_command(stored_line(project, event)),
        input=json.dumps({"hook_event_name": event, **payload}).encode(),
        cwd=cwd or project,
        capture_output=True,
        timeout=60,
        check=True,
    )
    return dict(json.loads(result.stdout))
