"""Copilot gets no files of its own: it would run both those and Claude Code's."""

from hotstate.bundle.context import Context
from hotstate.clients.copilot.running import RUNNING
from hotstate.clients.interface import Finding, ok, warning
from hotstate.event_table import CUES, RECALL, REMIND
from hotstate.install.plan import Plan
from hotstate.note.invocation import own_profile

NEXT_STEP = (
    "start Copilot CLI in this folder, and tell it to trust the folder from now on. It asks before "
    "each save, unless you add --mcp to `init` and then choose not to be asked again."
)


def diagnose(context: Context, plan: Plan) -> list[Finding]:
    findings = [ok("trust", "Your Copilot config trusts this project.")]
    if not RUNNING.trusts(context):
        message = "This project is not trusted, so Copilot CLI loads no hook."
        findings = [warning("trust", message, f"To use it there, {NEXT_STEP}")]
    if context.checkout and context.root != context.checkout.top:
        message = "Copilot CLI reads hooks only in the top folder of its work tree."
        findings.append(warning("hook", message, "Install the hotstate plugin in Copilot CLI."))
    if not own_profile(context):
        message = "It asks before each save. To be asked once, run: init --host copilot --mcp"
        findings.append(ok("saving", message))
    if not context.features & {CUES, RECALL, REMIND}:
        message = "With only the session hook, the note does not come back after a compaction."
        findings.append(warning("compaction", message, "Run `init --cues`."))
    return findings
