"""How `doctor` tests the hooks: with events of its own, or with the real client and a mock model.

The prompt and tool hooks write to `runtime/`, so they run in a scratch copy with test entries.
"""

import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol, cast

from hotstate import layout
from hotstate.bundle.context import Context
from hotstate.bundle.manifest import OFF_VARIABLE
from hotstate.bundle.snapshot import Snapshot
from hotstate.client_table import Client
from hotstate.clients.interface import Finding, failure, ok, setup_of, warning
from hotstate.clients.running import running
from hotstate.errors import UserError
from hotstate.event_table import CUES, EDIT_EVENT, FAILURE_EVENT
from hotstate.install.launch import InstallOptions, Launch, shell_command
from hotstate.install.plan import Plan
from hotstate.install.program import template
from hotstate.json_types import JsonObject
from hotstate.memory.store import Store
from hotstate.note.compile import compile_note
from hotstate.note.frame import TITLE

CUED_COMMAND, CUE = "cat quokka.txt", "quokka.txt has a test cue."
HELD_COMMAND, HOLD = "mkdir wombat", "This is a test hold."
_RECALLED, _TASK = "The numbat lantern is violet.", "Try each hook."
# The filler keeps the test entries out of the note.
_FACTS = [CUE, _RECALLED, f'{HOLD} <!-- before="{HELD_COMMAND}" -->', *map(str, range(1000))]


def copy_project(
    context: Context, client: Client, scratch: str, options: InstallOptions
) -> Context:
    """It has the project's entries too, in case one of those makes a hook fail."""
    root, snapshot = Path(scratch, "project"), Snapshot(context)
    texts = {name: snapshot.text_file(name).text for name in layout.ENTRY_FILES}
    texts = {
        name: text for name, text in texts.items() if text or name in layout.KIND_FILES.values()
    }
    facts = layout.KIND_FILES["fact"]
    texts[facts] = "".join(f"- {fact}\n" for fact in _FACTS) + "\n" + texts[facts]
    texts[layout.state_file(layout.DEFAULT_WORKSTREAM)] = f"## Objective\n\n{_TASK}\n"
    texts[layout.MANIFEST] = template(f"bundle/{layout.MANIFEST}").decode()
    for name, text in texts.items():
        (root / layout.BUNDLE / name).parent.mkdir(parents=True, exist_ok=True)
        (root / layout.BUNDLE / name).write_bytes(text.encode())
    (root / CUED_COMMAND.split()[-1]).touch()
    if context.is_plugin:
        return Context(str(root), str(root), context.program)
    shutil.copytree(context.program, root / client.program)
    (root / client.hook_file).parent.mkdir(exist_ok=True)
    if client.is_guest:  # it will run the whole file, so that gets only our entries
        plan = Plan(str(root))
        hooks_only = replace(options, features=options.features - {"mcp"})
        setup_of(client.host).install(plan, hooks_only, False)
        plan.apply()
    else:
        shutil.copy(Path(context.program).parents[2] / client.hook_file, root / client.hook_file)
    return Context(str(root), str(root), str(root / client.program))


def check_hooks(context: Context, client: Client, options: InstallOptions) -> Finding:
    """Send an event through each hook command of `context.program`, and check the answer."""
    try:
        with tempfile.TemporaryDirectory(prefix="hotstate-", ignore_cleanup_errors=True) as scratch:
            copy = copy_project(context, client, os.path.realpath(scratch), options)
            environment = {client.start_folder_variable or "PWD": copy.root}
            if copy.is_plugin:
                running(client).add_trust(scratch, copy.root)
                environment[client.home_variable] = scratch
            lines = _command_lines(copy, client, options)
            for event, line in lines.items():
                if fault := _fault_of(copy, event, line, environment):
                    fix = "Install hotstate again. If this stays, report it with this output."
                    return failure("hook events", f"The {event} hook {fault}", fix)
    except OSError as error:
        fix = "Run `doctor` again outside any sandbox."
        return warning("hook events", f"They could not be tested ({error.strerror}).", fix)
    return ok("hook events", f"All {len(lines)} hooks gave the right answer to a test event.")


def _command_lines(context: Context, client: Client, options: InstallOptions) -> dict[str, str]:
    if not context.is_plugin:
        launch = Launch(options, client.host)
        line_for = launch.windows_hook if os.name == "nt" else launch.posix_hook
        return {event: line_for(event) for event in options.events(client)}
    table = json.loads(Path(context.program, "hooks", f"{client.host.name}.json").read_bytes())
    hooks = {event: groups[0]["hooks"][0] for event, groups in table["hooks"].items()}
    key = "commandWindows" if os.name == "nt" else "command"
    return {event: hook.get(key) or hook["command"] for event, hook in hooks.items()}


def _fault_of(context: Context, event: str, line: str, environment: dict[str, str]) -> str:
    payload, expected = _test_event(event, CUES in context.features)
    if os.name == "nt":  # the clients fill these in; a POSIX shell takes them from the environment
        line = re.sub(r"\$\{(\w*PLUGIN_ROOT)}", r"%\1%", line)
    roots = dict.fromkeys(("PLUGIN_ROOT", "CLAUDE_PLUGIN_ROOT"), context.program)
    try:
        output = subprocess.check_output(
            shell_command(line),
            input=json.dumps({"session_id": event, **payload}).encode(),
            cwd=context.root,
            env=os.environ | environment | roots | {OFF_VARIABLE: ""},
            stderr=subprocess.DEVNULL,
            timeout=30,
        )
        reply = dict(json.loads(output))
    except (subprocess.SubprocessError, ValueError, TypeError):
        return "gave no valid reply."
    text = str(reply.get("hookSpecificOutput", ""))
    # With the note, a warning is about the memory, which `doctor` checks by itself.
    if all(part in text for part in expected) and (_TASK in text or "systemMessage" not in reply):
        return ""
    return f"gave a wrong answer to a test event. {reply.get('systemMessage', '')}".rstrip()


def _test_event(event: str, has_cues: bool) -> tuple[JsonObject, list[str]]:
    """A payload, and the texts that the answer must have."""
    if event in ("PreToolUse", EDIT_EVENT):
        return {"tool_name": "Bash", "tool_input": {"command": HELD_COMMAND}}, ["deny", HOLD]
    if event in ("PostToolUse", FAILURE_EVENT):
        call = {"tool_name": "Bash", "tool_input": {"command": CUED_COMMAND}}
        return call, [CUE] if has_cues else []
    if event == "UserPromptSubmit":
        return {"prompt": "Which colour is the numbat lantern?"}, [_RECALLED]
    if event == "SessionStart":
        return {"source": "resume"}, [_TASK, "Carry on from here"]
    return {}, [_TASK] if event == "SubagentStart" else []


@dataclass(frozen=True)
class Run:
    """One start of a client, with the hooks of `context.program`, in the empty folder `scratch`."""

    binary: str
    context: Context
    options: InstallOptions
    scratch: str


class Player(Protocol):
    """A client's `driver.py`. No hook or server of the project runs, except ours."""

    def play_events(self, run: Run) -> Iterator[tuple[str, str]]:
        """With the session hook alone: each event, and the text that the model then gets."""

    def play_commands(self, run: Run, commands: list[str]) -> str:
        """With all our hooks: the model runs these. Returns the text of its last request."""


def prove(context: Context, client: Client, options: InstallOptions) -> list[Finding]:
    binary = shutil.which(client.name)
    if binary is None:
        message = f"There is no `{client.name}` on PATH, so delivery was not tested."
        return [failure(client.name, message, f"Run this again where {client.title} is on PATH.")]
    player, findings = cast(Player, client.module("driver")), []
    try:
        with tempfile.TemporaryDirectory(prefix="hotstate-", ignore_cleanup_errors=True) as scratch:
            scratch = os.path.realpath(scratch)
            copy = copy_project(context, client, scratch, options)
            # Copilot runs every hook of a project, so it is tested in a copy that has only ours.
            context = copy if client.is_guest else context
            run = Run(binary, context, options, tempfile.mkdtemp(dir=scratch))
            for event, request in player.play_events(run):
                findings.append(_verdict(event, "The note", _has_note(context, request)))
            if CUES in context.features:
                run = Run(binary, copy, options, tempfile.mkdtemp(dir=scratch))
                request = player.play_commands(run, [CUED_COMMAND, HELD_COMMAND])
                has_run = os.path.exists(os.path.join(copy.root, HELD_COMMAND.split()[-1]))
                is_held = HOLD in request and not has_run
                findings.append(_verdict("cue", "A test entry about a file", CUE in request))
                findings.append(_verdict("hold", "The reason for holding a test command", is_held))
    except (UserError, OSError, subprocess.TimeoutExpired) as error:
        fix = f"Upgrade {client.title}; inside a sandbox, ask to run this command outside it."
        findings.append(failure(client.name, f"The test could not go on: {error}", fix))
    return findings


def _has_note(context: Context, request: str) -> bool:
    """The throwaway home has other paths and no personal memory, so the note is not equal."""
    body = compile_note(Store(Snapshot(context))).body
    first_entry = "".join(body.entries.splitlines(keepends=True)[:2])
    return all(part in request for part in (TITLE, body.state, first_entry, f"/{layout.INDEX}"))


def _verdict(check: str, what: str, has_arrived: bool) -> Finding:
    if has_arrived:
        return ok(check, f"{what} reached the model.")
    return failure(check, f"{what} did not reach the model.", "Fix the findings above.")
