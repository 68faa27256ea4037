"""`doctor --live` with any client: play events and calls, and read what the model is sent."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from importlib import import_module
from typing import Protocol, cast

from hotstate.bundle.context import Context
from hotstate.bundle.snapshot import Snapshot
from hotstate.client_table import Client
from hotstate.clients import probe
from hotstate.errors import UserError
from hotstate.event_table import CUES
from hotstate.install.finding import Finding, failure, ok
from hotstate.install.launch import InstallOptions
from hotstate.layout import INDEX
from hotstate.memory.store import Store
from hotstate.note.compile import compile_note
from hotstate.note.frame import TITLE


class Run:
    """One start of a client, with the hooks of `context.program`, in the new folder `scratch`."""

    def __init__(
        self, binary: str, context: Context, options: InstallOptions, scratch: str
    ) -> None:
        self.binary, self.context, self.options, self.scratch = binary, context, options, scratch
        os.makedirs(scratch)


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
    player = cast(Player, import_module(f"hotstate.clients.{client.name}.driver"))
    findings = []
    try:
        with tempfile.TemporaryDirectory(prefix="hotstate-", ignore_cleanup_errors=True) as scratch:
            scratch = os.path.realpath(scratch)
            copy = probe.copy_project(context, client, scratch, options)
            # Copilot runs every hook of a project, so it is tested in a copy that has only ours.
            context = copy if client.is_guest else context
            run = Run(binary, context, options, os.path.join(scratch, "events"))
            for event, request in player.play_events(run):
                findings.append(_verdict(event, "The note", _has_note(context, request)))
            if CUES in context.features:
                run = Run(binary, copy, options, os.path.join(scratch, "commands"))
                request = player.play_commands(run, [probe.CUED_COMMAND, probe.HELD_COMMAND])
                has_run = os.path.exists(os.path.join(copy.root, probe.HELD_COMMAND.split()[-1]))
                is_held = probe.HOLD in request and not has_run
                findings.append(_verdict("cue", "A test entry about a file", probe.CUE in request))
                findings.append(_verdict("hold", "The reason for holding a test command", is_held))
    except (UserError, OSError, subprocess.TimeoutExpired) as error:
        fix = f"Upgrade {client.title}; inside a sandbox, ask to run this command outside it."
        findings.append(failure(client.name, f"The test could not go on: {error}", fix))
    return findings


def _has_note(context: Context, request: str) -> bool:
    """The throwaway home has other paths and no personal memory, so the note is not equal."""
    body = compile_note(Store(Snapshot(context))).body
    first_entry = "".join(body.entries.splitlines(keepends=True)[:2])
    return all(part in request for part in (TITLE, body.state, first_entry, f"/{INDEX}"))


def _verdict(check: str, what: str, has_arrived: bool) -> Finding:
    if has_arrived:
        return ok(check, f"{what} reached the model.")
    return failure(check, f"{what} did not reach the model.", "Fix the findings above.")
