"""Rewrite HOT_STATE.md."""

from hotstate.bundle.context import Context
from hotstate.commands import status
from hotstate.commands.common.result import Result
from hotstate.commands.common.transaction import save


def run(context: Context) -> Result:
    _, saved = save(context, "build", lambda draft: None)
    checked = status.run(context)
    ok = checked.data["status"] in ("PASS", "DEGRADED")
    return Result([checked.text], checked.data | {"ok": ok}, saved.notices, ok)
