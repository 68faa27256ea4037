"""Drives `codex app-server` against a mock of the Responses API."""

import contextlib
import json
import os
import queue
import shutil
import subprocess
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from subprocess import DEVNULL, PIPE

from hotstate.bundle.checkout import find_checkout, folders_up_to_top
from hotstate.clients.codex.config import read_config
from hotstate.clients.codex.running import RUNNING
from hotstate.clients.codex.setup import hook_entry
from hotstate.clients.headless import MockedClient, run_client, words
from hotstate.clients.probe import Run
from hotstate.clients.values import table_at
from hotstate.errors import UserError
from hotstate.event_table import EVENTS
from hotstate.json_types import JsonObject

SUMMARISE = "hotstate mock: summarise."
FULL_CONTEXT = 100_000
_TIMEOUT_SECONDS = 90
_TRUST_KEYS = ("trusted_hash", "trusted_content_hash")


def says(text: str) -> JsonObject:
    content = [{"type": "output_text", "text": text}]
    return {"type": "message", "role": "assistant", "content": content}


def calls(name: str, **arguments: object) -> JsonObject:
    return {"type": "function_call", "name": name, "arguments": json.dumps(arguments)}


class Codex(MockedClient):
    """Trusts the project in `cwd`, but none of its hooks until `trust` is called."""

    def __init__(self, binary: str, cwd: str, home: str) -> None:
        super().__init__(binary, cwd, home)
        self.script: list[tuple[JsonObject, int]] = []  # the model's next items, and their tokens
        self.compactions = 0
        self.settings = self.environment["CODEX_HOME"] = os.path.join(home, ".codex")
        os.makedirs(self.settings, exist_ok=True)
        # Given on the command line, these also beat whatever the project's own config says.
        self.overrides: dict[str, object] = {
            "model": "mock",
            "model_provider": "hotstate_mock",
            "model_providers.hotstate_mock.name": "mock",
            "model_providers.hotstate_mock.base_url": f"{self.origin}/v1",
            "model_providers.hotstate_mock.request_max_retries": 0,
            "model_providers.hotstate_mock.stream_max_retries": 0,
            "compact_prompt": SUMMARISE,
            "model_auto_compact_token_limit": FULL_CONTEXT,
            "approval_policy": "never",
            "sandbox_mode": "workspace-write",
            "sandbox_workspace_write.exclude_slash_tmp": True,
            "check_for_update_on_startup": False,
            "analytics.enabled": False,
            "features.plugins": False,
            "notify": [],
        }
        # The folders whose config Codex loads.
        checkout, self.layers = find_checkout(cwd), folders_up_to_top(cwd)
        self.layers += [checkout.in_main(f) for f in self.layers if checkout and checkout.main]
        for folder in self.layers:
            RUNNING.add_trust(self.settings, folder)
        self._process: subprocess.Popen[bytes] | None = None
        self._serial = 0

    def __exit__(self, *_: object) -> None:
        self.stop()
        super().__exit__()

    def reply_to(self, request: JsonObject) -> list[JsonObject]:
        item, tokens = says("Mock reply."), 10
        if SUMMARISE in json.dumps(request["input"][-1:]):
            self.compactions += 1
            item = says("Mock summary.")
        else:
            self.turns.append(request)
            if self.script:
                item, tokens = self.script.pop(0)
        serial = len(self.turns) + self.compactions
        identity = {"id" if item["type"] == "message" else "call_id": f"item_{serial}"}
        response = {"id": f"response_{serial}"}
        usage = {"input_tokens": tokens, "output_tokens": 0, "total_tokens": tokens}
        return [
            {"type": "response.created", "response": response},
            {"type": "response.output_item.done", "item": item | identity},
            {"type": "response.completed", "response": response | {"usage": usage}},
        ]

    def developer_messages(self) -> list[str]:
        """What hooks, and Codex itself, put before the model in the latest turn."""
        items = [item for item in self.turns[-1]["input"] if item.get("role") == "developer"]
        return [part.get("text", "") for item in items for part in item.get("content", ())]

    def configure(self, *lines: str) -> None:
        with open(os.path.join(self.settings, "config.toml"), "a", encoding="utf-8") as file:
            file.write("\n".join(lines) + "\n")

    def install_plugin(self, marketplace: str) -> None:
        """With Codex's own two commands."""
        self.stop()
        self.overrides |= {"features.plugins": True, "features.remote_plugin": False}
        for arguments in (["marketplace", "add", marketplace], ["add", "hotstate@hotstate"]):
            command = [self.binary, "plugin", *arguments]
            run_client(command, self.settings, self.environment)

    def hooks(self) -> list[JsonObject]:
        return list(self.call("hooks/list", cwds=[self.cwd])["data"][0]["hooks"])

    def trust(self, wanted: Callable[[JsonObject], bool]) -> int:
        chosen = list(filter(wanted, self.hooks()))
        self.stop()
        for hook in chosen:
            # A plugin's hook has a second hash, of the plugin's files.
            hashes = dict(zip(_TRUST_KEYS, hook["currentHash"].split("/"), strict=False))
            lines = (f"{key} = {_quoted(value)}" for key, value in hashes.items())
            self.configure(f"[hooks.state.{_quoted(hook['key'])}]", *lines)
        return len(chosen)

    def new_chat(self, **options: object) -> str:
        return str(self.call("thread/start", cwd=self.cwd, **options)["thread"]["id"])

    def resume(self, chat: str) -> None:
        self.stop()  # a chat that the server still holds fires no hook
        self.call("thread/resume", threadId=chat)

    def say(self, chat: str, text: str) -> str:
        """Returns the id of the turn."""
        return self._play_turn("turn/start", threadId=chat, input=[{"type": "text", "text": text}])

    def compact(self, chat: str) -> None:
        self._play_turn("thread/compact/start", threadId=chat)

    def call(self, method: str, **params: object) -> JsonObject:
        messages = self._request(method, params)
        reply = next(m for m in messages if m.get("id") == self._serial and "method" not in m)
        return dict(reply["result"])

    def stop(self) -> None:
        process, self._process = self._process, None
        if process is not None and process.stdin is not None:
            with contextlib.suppress(OSError):
                process.stdin.close()
            try:
                process.wait(15)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()

    def _start(self) -> None:
        command = [self.binary, "app-server"]
        for key, value in self.overrides.items():
            command += ["-c", f"{key}={json.dumps(value)}"]
        self._process = subprocess.Popen(
            command, cwd=self.cwd, env=self.environment, stdin=PIPE, stdout=PIPE, stderr=DEVNULL
        )
        self._inbox: queue.Queue[JsonObject | None] = queue.Queue()
        threading.Thread(target=_pump, args=(self._process, self._inbox), daemon=True).start()
        self.call("initialize", clientInfo={"name": "hotstate", "version": "1"})
        self._send({"method": "initialized"})

    def _send(self, message: JsonObject) -> None:
        assert self._process is not None and self._process.stdin is not None
        with contextlib.suppress(OSError):  # if Codex has ended, waiting for the reply says so
            self._process.stdin.write(json.dumps(message).encode() + b"\n")
            self._process.stdin.flush()

    def _request(self, method: str, params: JsonObject) -> Iterator[JsonObject]:
        """Yields what Codex sends from then on."""
        if self._process is None:
            self._start()
        self._serial += 1
        self._send({"id": self._serial, "method": method, "params": params})
        with contextlib.suppress(queue.Empty):
            while (message := self._inbox.get(timeout=_TIMEOUT_SECONDS)) is not None:
                if "error" in message:
                    raise UserError(f"Codex refused {method}: {message['error']}")
                yield message
        raise UserError("`codex app-server` ended or fell silent.")

    def _play_turn(self, method: str, **params: object) -> str:
        messages = self._request(method, params)
        ends = (m["params"] for m in messages if m.get("method") == "turn/completed")
        turn = next(end["turn"] for end in ends if end["threadId"] == params["threadId"])
        if turn["status"] == "failed":
            raise UserError(f"Codex's turn failed: {turn.get('error')}")
        return str(turn["id"])


def _pump(process: "subprocess.Popen[bytes]", inbox: "queue.Queue[JsonObject | None]") -> None:
    assert process.stdout is not None
    with process.stdout as lines:
        for line in lines:
            with contextlib.suppress(ValueError):
                inbox.put(dict(json.loads(line)))
    inbox.put(None)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def play_events(run: Run) -> Iterator[tuple[str, str]]:
    with _codex(run, ["SessionStart"]) as codex:
        for event, messages in play(codex):
            yield event, "\n".join(messages)


def play_commands(run: Run, commands: list[str]) -> str:
    with _codex(run, list(EVENTS)) as codex:
        codex.overrides["sandbox_mode"] = "danger-full-access"  # it may not start in another one
        codex.script += [(calls("exec_command", cmd=command), 10) for command in commands]
        codex.say(codex.new_chat(), "Run them.")
        return words(codex.turns[-1])


@contextlib.contextmanager
def _codex(run: Run, events: list[str]) -> Iterator[Codex]:
    """It trusts our hooks for these events, and no other hook."""
    context, names = run.context, {event.lower() for event in events}
    entries = [] if context.is_plugin else [hook_entry(run.options, event) for event in events]
    commands = [entry[key] for entry in entries for key in ("command", "commandWindows")]

    def is_ours(hook: JsonObject) -> bool:
        is_known = bool(hook.get("pluginId")) or hook.get("command") in commands
        return is_known and hook["eventName"].lower() in names

    with Codex(run.binary, context.cwd, run.scratch) as codex:
        _switch_off_servers(codex)
        if context.is_plugin:
            codex.install_plugin(_marketplace_with(context.program, run.scratch))
        if not codex.trust(is_ours):
            raise UserError("Codex finds no hook here. Without git, start in the project's root.")
        yield codex


def _marketplace_with(plugin: str, scratch: str) -> str:
    folder = Path(scratch, "marketplace")
    shutil.copytree(plugin, folder / "plugin")
    (folder / ".claude-plugin").mkdir()
    listing = {"name": "hotstate", "plugins": [{"name": "hotstate", "source": "./plugin"}]}
    (folder / ".claude-plugin/marketplace.json").write_text(json.dumps(listing))
    return str(folder)


def play(codex: Codex) -> Iterator[tuple[str, list[str]]]:
    """After each event and one prompt: its name, and the developer messages that are new."""
    chat = codex.new_chat()
    codex.say(chat, "First prompt.")
    earlier = codex.developer_messages()
    yield "startup", earlier
    codex.resume(chat)
    codex.say(chat, "After resume.")
    yield "resume", codex.developer_messages()[len(earlier) :]
    chat = codex.new_chat(sessionStartSource="clear")
    codex.say(chat, "After clear.")
    yield "clear", codex.developer_messages()
    codex.compact(chat)
    codex.say(chat, "After compaction.")
    yield "compaction", codex.developer_messages() if codex.compactions else []


def _switch_off_servers(codex: Codex) -> None:
    """Trusting the project would also start its MCP servers, which are commands too."""
    for folder in codex.layers:
        for name in table_at(read_config(os.path.join(folder, ".codex")), "mcp_servers"):
            if not name.replace("-", "").replace("_", "").isalnum():
                raise UserError(f"the project's MCP server {name!r} can't be switched off for it.")
            codex.overrides[f"mcp_servers.{name}.enabled"] = False
