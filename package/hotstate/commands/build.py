"""Rewrite HOT_STATE.md."""

from hotstate.base import Data
from hotstate.commands import status
from hotstate.commands._saving import save
from hotstate.memory.place import Place

describe = status.describe


def run(place: Place) -> Data:
    notices = save(place, "build", lambda draft: {}).data
    data = status.run(place)
    return data | notices | {"ok": data["status"] in ("PASS", "DEGRADED")}
