"""What `doctor --live` does with any client: play events, and look for the note in each request."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator

from hotstate.bundle.context import Context
from hotstate.bundle.snapshot import Snapshot
from hotstate.client_table import Client
from hotstate.errors import UserError
from hotstate.install.finding import Finding, failure, ok
from hotstate.layout import BUNDLE, INDEX
from hotstate.note.deliver import deliver
from hotstate.note.frame import TITLE

# Takes the client's binary and a scratch folder. Yields each event, and the text that it added.
Play = Callable[[str, str], Iterator[tuple[str, str]]]


def prove(context: Context, client: Client, play: Play) -> list[Finding]:
    binary = shutil.which(client.name)
    if binary is None:
        message = f"There is no `{client.name}` on PATH, so delivery was not tested."
        return [failure(client.name, message, f"Run this again where {client.title} is on PATH.")]
    findings = []
    try:
        with tempfile.TemporaryDirectory(prefix="hotstate-", ignore_cleanup_errors=True) as scratch:
            for event, request in play(binary, os.path.realpath(scratch)):
                findings.append(_verdict(context, event, request))
    except (UserError, OSError, subprocess.TimeoutExpired) as error:
        fix = f"Upgrade {client.title}; inside a sandbox, ask to run this command outside it."
        findings.append(failure(client.name, f"The test could not go on: {error}", fix))
    return findings


def _verdict(context: Context, event: str, request: str) -> Finding:
    """The throwaway home has other paths and no personal memory, so the note is not equal."""
    body = deliver(Snapshot(context), "startup")[1]
    first_entry = "".join(body.entries.splitlines(keepends=True)[:2])
    if all(part in request for part in (TITLE, body.state, first_entry, f"{BUNDLE}/{INDEX}")):
        return ok(event, "The note reached the model, from its title to its last line.")
    return failure(event, "The note did not reach the model.", "Fix the findings above.")
