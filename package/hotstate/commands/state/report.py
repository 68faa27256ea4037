"""What `state` returns."""

from dataclasses import dataclass, field

from hotstate.commands.common.render import brief, with_notices
from hotstate.commands.common.result import Result
from hotstate.json_types import JsonObject
from hotstate.layout import DEFAULT_WORKSTREAM
from hotstate.memory.state import StateView

_PARKED_LISTED = 20


@dataclass(frozen=True)
class StateReport(Result):
    state: StateView
    saved_at: str | None
    was_saved: bool = False
    finished: bool = False
    is_check: bool = False
    task: str | None = None  # "new" or "same", if a save had to decide that
    parked: list[StateView] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)

    def succeeded(self) -> bool:
        return not (self.is_check and self.state.open)

    def to_json(self) -> JsonObject:
        data = self.state.to_json() | {"saved": self.saved_at, "task": self.task}
        if self.was_saved:
            data |= {"finished": self.finished, "notices": self.notices}
        else:
            data["parked"] = [state.to_json() for state in self.parked]
        if self.is_check:
            data["ok"] = self.succeeded()
        return data

    def describe(self) -> str:
        if self.finished:
            return with_notices(
                ["Finished. The task is in `log`, and out of the note."], self.notices
            )
        title = "Saved the state" if self.was_saved else "State"
        if self.state.workstream != DEFAULT_WORKSTREAM:
            title += f" of workstream {self.state.workstream}"
        lines = [title + ":"]
        lines += ["  " + line for line in self.state.lines() or ["No state is saved."]]
        if self.is_check:
            still_open = len(self.state.open)
            lines.append(f"Not done: {still_open} open." if still_open else "Nothing is open.")
        elif self.parked:
            lines.append("Parked tasks (take one up with `state --resume NAME`):")
            lines += [f"  {s.workstream}: {brief(s.subject)}" for s in self.parked[:_PARKED_LISTED]]
            if more := self.parked[_PARKED_LISTED:]:
                lines.append(f"  and {len(more):,} more (--json has all)")
        return with_notices(lines, self.notices)
