"""Rewrite HOT_STATE.md."""

from dataclasses import dataclass

from hotstate.bundle.context import Context
from hotstate.commands import status
from hotstate.commands.common.render import with_notices
from hotstate.commands.common.result import Result
from hotstate.commands.common.transaction import save
from hotstate.commands.status import Status
from hotstate.json_types import JsonObject


@dataclass(frozen=True)
class Built(Result):
    checked: Status
    notices: list[str]

    def succeeded(self) -> bool:
        return self.checked.status in ("PASS", "DEGRADED")

    def to_json(self) -> JsonObject:
        return self.checked.to_json() | {"notices": self.notices, "ok": self.succeeded()}

    def describe(self) -> str:
        return with_notices([self.checked.describe()], self.notices)


def run(context: Context) -> Built:
    _, saved = save(context, "build", lambda draft: None)
    return Built(status.run(context), saved.notices)
