"""Rewrite HOT_STATE.md."""

from hotstate.bundle.context import Context
from hotstate.commands import status
from hotstate.commands.common.transaction import save
from hotstate.json_types import JsonObject

describe = status.describe


def run(context: Context) -> JsonObject:
    notices = save(context, "build", lambda draft: {}).data
    data = status.run(context)
    return data | notices | {"ok": data["status"] in ("PASS", "DEGRADED")}
