"""Drives `opencode run` against a mock of the Chat Completions API."""

import json
from collections.abc import Iterator
from pathlib import Path

from hotstate.client_table import OPENCODE
from hotstate.clients.headless import SUMMARY, ChatCompletionsClient
from hotstate.clients.probe import Run
from hotstate.json_types import JsonObject

FULL_CONTEXT = 99_000


class OpenCode(ChatCompletionsClient):
    def __init__(self, binary: str, cwd: str, home: str) -> None:
        super().__init__(binary, cwd, home)
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{self.origin}/v1", "apiKey": "mock"},
            "models": {"model": {"limit": {"context": 100_000, "output": 4000}}},
        }
        self.config: JsonObject = {"model": "mock/model", "small_model": "mock/model"}
        self.config["provider"] = {"mock": provider}
        offline = ("OPENCODE_DISABLE_MODELS_FETCH", "OPENCODE_DISABLE_AUTOUPDATE")
        self.environment |= dict.fromkeys((*offline, "npm_config_offline"), "true")

    def say(self, prompt: str, resume: bool = False) -> str:
        self.environment["OPENCODE_CONFIG_CONTENT"] = json.dumps(self.config)
        return self.run("run", *["--continue"] * resume, stdin=prompt)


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
