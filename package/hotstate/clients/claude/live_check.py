"""`doctor --live` in Claude Code."""

import json
from collections.abc import Iterator

from hotstate.client_table import CLAUDE
from hotstate.clients.claude.driver import Claude
from hotstate.clients.claude.setup import hook_entry
from hotstate.clients.headless import SUMMARY
from hotstate.clients.live_check import Run
from hotstate.install.launch import Launch


def play_events(run: Run) -> Iterator[tuple[str, str]]:
    with _claude(run, ["SessionStart"]) as claude:
        yield "startup", claude.say("First prompt.")
        request = claude.say("/compact", "After compaction.", resume=True)
        yield "compaction", request if SUMMARY in request else ""
        yield "clear", claude.say("/clear", "After clear.", resume=True)


def play_commands(run: Run, commands: list[str]) -> str:
    with _claude(run, run.options.events(CLAUDE)) as claude:
        claude.options += ["--allowedTools", "Bash"]
        claude.calls += [("Bash", {"command": command}) for command in commands]
        return claude.say("Run them.")


def _claude(run: Run, events: list[str]) -> Claude:
    claude, launch = Claude(run.binary, run.context.cwd, run.scratch), Launch(run.options, CLAUDE)
    claude.options += ["--setting-sources", "user", "--strict-mcp-config"]
    if run.context.is_plugin:
        claude.trust(run.context.root)
        claude.options += ["--plugin-dir", run.context.program]
    else:
        hooks = {event: [{"hooks": [hook_entry(launch, event)]}] for event in events}
        claude.options += ["--settings", json.dumps({"hooks": hooks})]
    return claude
