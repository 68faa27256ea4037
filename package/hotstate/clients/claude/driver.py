"""Drives `claude -p` against a mock of the Messages API."""

import json
import os
from collections.abc import Iterator

from hotstate.client_table import CLAUDE
from hotstate.clients.claude.running import RUNNING
from hotstate.clients.claude.setup import hook_entry
from hotstate.clients.headless import SUMMARY, HeadlessClient, ToolCall
from hotstate.clients.probe import Run
from hotstate.install.hook_file import hook_table
from hotstate.install.launch import Launch
from hotstate.json_types import JsonObject

STREAMED = ("-p", "--verbose", "--input-format", "stream-json", "--output-format", "stream-json")


class Claude(HeadlessClient):
    def __init__(self, binary: str, cwd: str, home: str) -> None:
        super().__init__(binary, cwd, home)
        self.options = ["--permission-mode", "default"]
        self.environment |= {
            "ANTHROPIC_BASE_URL": self.origin,
            "ANTHROPIC_API_KEY": "mock",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_TMPDIR": self.environment["TMPDIR"],
        }

    def trust(self, folder: str) -> None:
        RUNNING.add_trust(self.home, folder)

    def say(self, *prompts: str, resume: bool = False) -> str:
        arguments = [*STREAMED, *self.options, *["--continue"] * resume]
        return self.run(*arguments, stdin="".join(map(typed, prompts)))

    def stream(self, text: str, call: ToolCall | None, tokens: int) -> list[JsonObject]:
        serial = os.urandom(4).hex()
        block: JsonObject = {"type": "text", "text": ""}
        delta = {"type": "text_delta", "text": text}
        if call:
            block = {"type": "tool_use", "id": f"toolu_{serial}", "name": call[0], "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
        usage = {"input_tokens": tokens, "output_tokens": 1}
        message = {"id": f"msg_{serial}", "type": "message", "role": "assistant", "content": []}
        stop = {"stop_reason": "tool_use" if call else "end_turn"}
        return [
            {"type": "message_start", "message": {**message, "model": "mock", "usage": usage}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": stop, "usage": usage},
            {"type": "message_stop"},
        ]


def typed(prompt: str) -> str:
    return json.dumps({"type": "user", "message": {"role": "user", "content": prompt}}) + "\n"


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
        hooks = hook_table(events, lambda event: hook_entry(launch, event))
        claude.options += ["--settings", json.dumps(hooks)]
    return claude
