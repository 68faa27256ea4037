"""A scratch copy of a project with known test entries, in which `doctor` can run every hook.

The prompt and tool hooks write to `runtime/`, and `doctor` changes nothing in the real project.
"""

import json
import os
import shutil
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

from hotstate.bundle.context import Context
from hotstate.bundle.manifest import OFF_VARIABLE
from hotstate.bundle.snapshot import Snapshot
from hotstate.client_table import Client
from hotstate.clients.interface import setup_of
from hotstate.clients.plugin import plugin_support_of
from hotstate.event_table import CUES, EDIT_EVENT, FAILURE_EVENT
from hotstate.install.finding import Finding, failure, ok, warning
from hotstate.install.launch import InstallOptions, Launch, shell_command
from hotstate.install.plan import Plan
from hotstate.install.program import template
from hotstate.json_types import JsonObject
from hotstate.layout import (
    BUNDLE,
    DEFAULT_WORKSTREAM,
    ENTRY_FILES,
    KIND_FILES,
    MANIFEST,
    state_file,
)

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
    texts = {name: snapshot.text_file(name).text for name in ENTRY_FILES}
    texts = {name: text for name, text in texts.items() if text or name in KIND_FILES.values()}
    facts = KIND_FILES["fact"]
    texts[facts] = "".join(f"- {fact}\n" for fact in _FACTS) + "\n" + texts[facts]
    texts[state_file(DEFAULT_WORKSTREAM)] = f"## Objective\n\n{_TASK}\n"
    texts[MANIFEST] = template(f"bundle/{MANIFEST}").decode()
    for name, text in texts.items():
        (root / BUNDLE / name).parent.mkdir(parents=True, exist_ok=True)
        (root / BUNDLE / name).write_bytes(text.encode())
    (root / CUED_COMMAND.split()[-1]).touch()
    if context.is_plugin:
        return Context(str(root), str(root), context.program)
    shutil.copytree(context.program, root / client.program)
    (root / client.hook_file).parent.mkdir(exist_ok=True)
    if client.is_guest:  # it will run the whole file, so that gets only our entries
        plan = Plan(str(root))
        setup_of(client).install(plan, replace(options, features=options.features - {"mcp"}), False)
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
                plugin_support_of(client).add_trust(scratch, copy.root)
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
    lines = {}
    hooks = json.loads(Path(context.program, "hooks", f"{client.host.name}.json").read_bytes())[
        "hooks"
    ]
    for event, groups in hooks.items():
        hook = groups[0]["hooks"][0]
        lines[event] = (os.name == "nt" and hook.get("commandWindows")) or hook["command"]
    return lines


def _fault_of(context: Context, event: str, line: str, environment: dict[str, str]) -> str:
    payload, expected = _test_event(event, CUES in context.features)
    if os.name == "nt":  # the clients fill these in; a POSIX shell takes them from the environment
        line = line.replace("${PLUGIN_ROOT}", "%PLUGIN_ROOT%").replace(
            "${CLAUDE_PLUGIN_ROOT}", "%PLUGIN_ROOT%"
        )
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
