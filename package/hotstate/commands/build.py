"""Rewrite HOT_STATE.md."""

from hotstate.bundle.context import Place
from hotstate.commands import status
from hotstate.commands.common.transaction import save
from hotstate.json_types import Data

describe = status.describe


def run(place: Place) -> Data:
    notices = save(place, "build", lambda draft: {}).data
    data = status.run(place)
    return data | notices | {"ok": data["status"] in ("PASS", "DEGRADED")}
