"""Drives `copilot -p` against a mock of the Chat Completions API."""

import json
import os
from collections.abc import Iterator

from hotstate.clients.copilot.running import RUNNING
from hotstate.clients.headless import SUMMARY, ChatCompletionsClient, ToolCall
from hotstate.clients.probe import Run
from hotstate.event_table import CUES
from hotstate.json_types import JsonObject

FULL_CONTEXT = 88_000


class Copilot(ChatCompletionsClient):
    asks_for_summary = "history is being compacted"

    def __init__(self, binary: str, cwd: str, home: str) -> None:
        super().__init__(binary, cwd, home)
        self.options = ["--allow-all-tools"]
        self.settings = os.path.join(home, ".copilot")
        os.makedirs(self.settings, exist_ok=True)
        self.environment |= {
            "COPILOT_OFFLINE": "true",
            "COPILOT_MODEL": "mock",
            "COPILOT_PROVIDER_BASE_URL": f"{self.origin}/v1",
            "COPILOT_PROVIDER_MAX_PROMPT_TOKENS": "100000",
        }

    def trust(self, folder: str) -> None:
        RUNNING.add_trust(self.settings, folder)

    def say(self, prompt: str, resume: bool = False) -> str:
        return self.run("-p", prompt, *self.options, *["--continue"] * resume)

    def answer(self, path: str, request: JsonObject) -> tuple[int, str, str]:
        if request.get("stream"):
            return super().answer(path, request)
        start, end = self.reply_to(request)
        end["choices"][0]["message"] = start["choices"][0]["delta"]
        return 200, "application/json", json.dumps(end)


def shell(command: str) -> ToolCall:
    return "powershell" if os.name == "nt" else "bash", {"command": command, "description": "Test"}


def play_events(run: Run) -> Iterator[tuple[str, str]]:
    with _copilot(run) as copilot:
        yield "startup", copilot.say("First prompt.")
        yield "resume", copilot.say("Second prompt.", resume=True)
        if CUES in run.context.features:
            copilot.sizes.append(FULL_CONTEXT)
            copilot.calls += [shell("sleep 1")] * 3  # it compacts in the background
            request = copilot.say("A full context.", resume=True)
            yield "compaction", request if SUMMARY in request else ""


def play_commands(run: Run, commands: list[str]) -> str:
    with _copilot(run) as copilot:
        copilot.calls += map(shell, commands)
        return copilot.say("Run them.")


def _copilot(run: Run) -> Copilot:
    copilot = Copilot(run.binary, run.context.cwd, run.scratch)
    copilot.environment["XDG_CACHE_HOME"] = os.path.dirname(run.scratch)  # it unpacks itself once
    copilot.trust(run.context.root)
    if run.context.is_plugin:
        copilot.options += ["--plugin-dir", run.context.program]
    return copilot
