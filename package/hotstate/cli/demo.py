"""`install.py --demo`: the main job, in a scratch project that is then removed."""

import os
import shlex
import sys
import tempfile

from hotstate.bundle.context import Context
from hotstate.cli import main as cli
from hotstate.cli import terminal
from hotstate.clients.codex.stored_hook import run_stored
from hotstate.commands import init

_SAVES = (
    ["remember", "policy", "Use pnpm, never npm.", "--source", "user"],
    ["remember", "preference", "返答は日本語で。"],
    ["remember", "decision", "Bill through Stripe: it handles EU tax for us."],
    ["remember", "fact", "The API listens on 8080."],
    ["remember", "fact", "The API listens on 8443.", "--replaces", "listens on 8080"],
    ["state", "--objective", "Move billing to Stripe.", "--next", "Make test_refund_partial pass."],
)


def main() -> int:
    with tempfile.TemporaryDirectory(prefix="hotstate-demo-") as scratch:
        project = os.path.realpath(scratch)
        init.run(Context(project, project))
        terminal.write("Installed hotstate in a scratch project.", sys.stdout)
        for arguments in _SAVES:
            terminal.write(f"\n$ hotstate {shlex.join(arguments)}", sys.stdout)
            if status := cli.main(["-C", project, *arguments]):
                return status
        reply = run_stored(project, {"source": "compact"})
    terminal.write("\nAfter a compaction, the command in .codex/hooks.json injects:\n", sys.stdout)
    terminal.write(reply["hookSpecificOutput"]["additionalContext"], sys.stdout)
    return 1 if "systemMessage" in reply else 0
