"""`install.py --demo`: the main job, in a scratch project that is then removed."""

import contextlib
import json
import os
import shlex
import sys
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from hotstate.bundle.context import Context
from hotstate.cli import main as cli
from hotstate.cli import terminal
from hotstate.client_table import CLIENTS, DEFAULT_CLIENT
from hotstate.commands import init
from hotstate.hooks.main import respond

_SCRIPT = "seed.sh"
_SAVES = (
    ["remember", "policy", "Use pnpm, never npm.", "--source", "user"],
    ["remember", "preference", "返答は日本語で。"],
    ["remember", "decision", "Bill through Stripe: it handles EU tax for us."],
    ["remember", "fact", f"Run {_SCRIPT} before the tests."],
    ["remember", "lesson", "Stripe counts in cents: never send a float.", "--path", "billing/**"],
    ["state", "--objective", "Move billing to Stripe.", "--next", "Make test_refund_partial pass."],
)
_READ = "cat billing/refund.py"
_REQUEST = "Also support partial refunds in yen, and then update the docs."


def main() -> int:
    with tempfile.TemporaryDirectory(prefix="hotstate-demo-") as scratch:
        project = os.path.realpath(scratch)
        # The demo must neither read nor show the user's own chats and personal memory.
        homes = ["XDG_DATA_HOME", *(client.home_variable for client in CLIENTS.values())]
        os.environ.update(dict.fromkeys(homes, os.path.join(project, "home")))
        with contextlib.chdir(project):
            return _play(project)


def _play(project: str) -> int:
    init.run(Context(project, project))
    _say("Installed hotstate in a scratch project.")
    script = Path(project, _SCRIPT)
    script.touch()
    for arguments in _SAVES:
        _say(f"\n$ hotstate {shlex.join(arguments)}")
        if status := cli.main(["-C", project, *arguments]):
            return status
    _say(f"\n$ rm {_SCRIPT}")
    script.unlink()
    program = os.path.join(project, DEFAULT_CLIENT.program)
    note = respond("SessionStart", {"source": "compact"}, program)
    _say("\n1. After a compaction, the hook gives the model this note:\n")
    _say(note["hookSpecificOutput"]["additionalContext"])
    call = {"session_id": "demo", "tool_name": "Bash", "tool_input": {"command": _READ}}
    _say(f"\n2. When the agent runs `{_READ}`, this comes with the result:\n")
    _say(respond("PostToolUse", call, program)["hookSpecificOutput"]["additionalContext"])
    _write_interrupted_chat(project)
    _say('\n3. A chat was cut off (this one is made up). Told "carry on", the next runs `recap`:\n')
    return cli.main(["-C", project, "recap"]) or int("systemMessage" in note)


def _write_interrupted_chat(project: str) -> None:
    changed = {os.path.join(project, "billing", "refund.py"): {"type": "update"}}
    items = [
        {"type": "FileChange", "status": "completed", "changes": changed},
        {"type": "CommandExecution", "id": "1", "command": "pytest tests/billing", "exit_code": 1},
    ]
    records = [
        ("session_meta", {"cwd": project}),
        ("response_item", {"type": "message", "role": "user", "content": _REQUEST}),
        *(("event_msg", {"type": "item_completed", "item": item}) for item in items),
    ]
    folder, now = os.path.join(project, "home", "sessions"), datetime.now(UTC).isoformat()
    os.makedirs(folder)
    with open(os.path.join(folder, "earlier.jsonl"), "w", encoding="utf-8") as file:
        for kind, payload in records:
            file.write(json.dumps({"timestamp": now, "type": kind, "payload": payload}) + "\n")


def _say(text: str) -> None:
    terminal.write(text, sys.stdout)
