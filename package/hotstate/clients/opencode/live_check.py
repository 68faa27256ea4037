"""`doctor --live` in OpenCode."""

import json
from collections.abc import Iterator
from pathlib import Path

from hotstate.client_table import OPENCODE
from hotstate.clients.headless import SUMMARY
from hotstate.clients.live_check import Run
from hotstate.clients.opencode.driver import FULL_CONTEXT, OpenCode


def play_events(run: Run) -> Iterator[tuple[str, str]]:
    # OpenCode loads the plugins of its start folder even if project config is disabled.
    # So it starts in an empty folder, and only our plugin is told where the project is.
    start, wrapper = Path(run.scratch, "start"), Path(run.scratch, "plugin.js")
    start.mkdir()
    plugin = json.dumps(Path(run.context.workspace, OPENCODE.hook_file).as_uri())
    wrapper.write_text(
        f"import {{ Hotstate }} from {plugin}\n"
        f"export const Check = () => Hotstate({{ directory: {json.dumps(run.context.cwd)} }})\n",
        encoding="utf-8",
    )
    with OpenCode(run.binary, str(start), run.scratch) as opencode:
        opencode.environment["OPENCODE_DISABLE_PROJECT_CONFIG"] = "true"
        opencode.config["plugin"] = [wrapper.as_uri()]
        yield "startup", opencode.say("First prompt.")
        opencode.sizes.append(FULL_CONTEXT)
        request = opencode.say("A full context.", resume=True)
        yield "compaction", request if SUMMARY in request else ""


def play_commands(run: Run, commands: list[str]) -> str:
    with OpenCode(run.binary, run.context.cwd, run.scratch) as opencode:
        opencode.calls += [("bash", {"command": line, "description": "Test"}) for line in commands]
        return opencode.say("Run them.")
