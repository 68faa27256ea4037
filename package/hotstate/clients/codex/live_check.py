"""Play each lifecycle event in the real Codex, and look for the note in the model's request."""

import os
import shutil
import tempfile
from collections.abc import Iterator

from hotstate.bundle.context import Context
from hotstate.bundle.snapshot import Snapshot
from hotstate.clients.codex.driver import Codex
from hotstate.clients.codex.mock_model import MockModel
from hotstate.clients.codex.trust import read_config, table
from hotstate.errors import UserError
from hotstate.install.finding import Finding, failure, ok
from hotstate.note.deliver import deliver
from hotstate.text.strings import size


def prove(context: Context, commands: tuple[str, str]) -> list[Finding]:
    """`commands` are the POSIX and Windows forms of our session hook."""
    binary = shutil.which("codex")
    if binary is None:
        fix = "Run this again where the Codex CLI is on PATH."
        return [failure("codex", "There is no `codex` on PATH, so delivery was not tested.", fix)]
    findings = []
    try:
        with (
            tempfile.TemporaryDirectory(prefix="hotstate-", ignore_cleanup_errors=True) as scratch,
            MockModel() as model,
            Codex(binary, context.cwd, os.path.realpath(scratch), model) as codex,
        ):
            _switch_off_servers(codex)
            # Only the very command that init writes: no other hook of the project gets to run.
            if not codex.trust(lambda hook: hook.get("command") in commands):
                fix = "Run `init`. Without git, Codex finds hooks only in the project's root."
                return [failure("hook", "Codex does not find our session hook from here.", fix)]
            for source, copies in play(codex):
                findings.append(_verdict(context, model, source, copies))
    except (UserError, OSError) as error:
        fix = "Upgrade Codex; inside its sandbox, ask to run this command outside it."
        findings.append(failure("codex", f"The test could not go on: {error}", fix))
    return findings


def play(codex: Codex) -> Iterator[tuple[str, list[str]]]:
    """After each event and one prompt: its source, and the developer messages that are new."""
    chat = codex.new_chat()
    codex.say(chat, "First prompt.")
    earlier = codex.model.developer_messages()
    yield "startup", earlier
    codex.resume(chat)
    codex.say(chat, "After resume.")
    yield "resume", codex.model.developer_messages()[len(earlier) :]
    chat = codex.new_chat(sessionStartSource="clear")
    codex.say(chat, "After clear.")
    yield "clear", codex.model.developer_messages()
    codex.compact(chat)
    codex.say(chat, "After compaction.")
    yield "compact", codex.model.developer_messages()


def _verdict(context: Context, model: MockModel, source: str, messages: list[str]) -> Finding:
    note, _ = deliver(Snapshot(context), source)
    event = "compaction" if source == "compact" else source
    if note in messages and (source != "compact" or model.compactions):
        return ok(event, f"The note reached the model whole ({size(note):,} bytes).")
    return failure(event, "The note did not reach the model.", "Fix the findings above.")


def _switch_off_servers(codex: Codex) -> None:
    """Trusting the project would also start its MCP servers, which are commands too."""
    for folder in codex.layers:
        for name in table(read_config(os.path.join(folder, ".codex")), "mcp_servers"):
            if not name.replace("-", "").replace("_", "").isalnum():
                raise UserError(f"the project's MCP server {name!r} can't be switched off for it.")
            codex.overrides[f"mcp_servers.{name}.enabled"] = False
