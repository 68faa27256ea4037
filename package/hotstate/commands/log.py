"""Each change, newest first, with every checkpoint of the state."""

from dataclasses import dataclass

from hotstate.bundle.context import Context
from hotstate.bundle.snapshot import Snapshot
from hotstate.commands.common.render import brief
from hotstate.commands.common.result import Result
from hotstate.history.current import History
from hotstate.json_types import JsonObject
from hotstate.memory.journal import masked_events
from hotstate.memory.state import StateView
from hotstate.memory.store import Store

_EVENTS_LISTED = 20


@dataclass(frozen=True)
class LoggedChange:
    id: str
    at: str
    action: str
    events: list[JsonObject]  # as the journal has them
    undone: bool


@dataclass(frozen=True)
class Log(Result):
    changes: list[LoggedChange]  # newest first
    damaged: int

    def to_json(self) -> JsonObject:
        return {"changes": [vars(change) for change in self.changes], "damaged": self.damaged}

    def describe(self) -> str:
        lines: list[str] = []
        last_states: dict[str, object] = {}
        blocks = [_change_lines(change, last_states) for change in reversed(self.changes)]
        for block in reversed(blocks):
            lines += block
        if self.damaged:
            lines.append(f"Warning: {self.damaged} lines of the journal can't be read.")
        return "\n".join(lines) or "Nothing has changed yet."


def run(context: Context, limit: int = 0) -> Log:
    history = History(Store(Snapshot(context)))
    records = history.records()
    undone = {record.get("undoes") for record in records}
    listed = [record for record in records if record["events"] and "quiet" not in record]
    changes = [
        LoggedChange(r["id"], r["at"], r["action"], masked_events(r), r["id"] in undone)
        for r in reversed(listed[-limit:] if limit > 0 else listed)
    ]
    return Log(changes, history.damaged)


def readable_time(at: str) -> str:
    return at[:19].replace("T", " ")


def event_lines(event: JsonObject, last_states: dict[str, object]) -> list[str]:
    """`last_states` keeps a checkpoint from being printed twice."""
    state, was = event.get("state"), event.get("was")
    if not isinstance(state, dict):
        lines = [f"{event['what']} {event.get('kind', '')} {event.get('id', '')}".strip()]
        if event.get("text"):
            lines[0] += f": {brief(str(event['text']), 200)}"
        if was:
            lines.append(f"  was: {brief(str(was), 200)}")
        return lines
    name = str(state.get("workstream"))
    lines = [f"{event['what']} ({name})", *_state_lines(state)]
    if isinstance(was, dict) and was != last_states.get(name) and _state_lines(was):
        lines += ["over this:", *_state_lines(was)]
    last_states[name] = state
    return lines


def _state_lines(state: JsonObject) -> list[str]:
    return ["  " + line for line in StateView.from_json(state).lines()]


def _change_lines(change: LoggedChange, last_states: dict[str, object]) -> list[str]:
    undone = " (undone)" if change.undone else ""
    lines = [f"{readable_time(change.at)}  {change.action}{undone}"]
    for event in change.events[:_EVENTS_LISTED]:
        lines += ["  " + line for line in event_lines(event, last_states)]
    if more := change.events[_EVENTS_LISTED:]:
        lines.append(f"  and {len(more):,} more (--json has all)")
    return lines
