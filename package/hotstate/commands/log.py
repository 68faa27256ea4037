"""Each change, newest first, with every checkpoint of the state."""

from hotstate.bundle.context import Context
from hotstate.bundle.snapshot import Snapshot
from hotstate.commands.common.result import Result, brief
from hotstate.history.current import History
from hotstate.json_types import JsonObject
from hotstate.memory.journal import masked_events
from hotstate.memory.state import StateView
from hotstate.memory.store import Store

_EVENTS_LISTED = 20


def run(context: Context, limit: int = 0) -> Result:
    history = History(Store(Snapshot(context)))
    records = history.records()
    undone = {record.get("undoes") for record in records}
    listed = [record for record in records if record["events"] and "quiet" not in record]
    changes, blocks = [], []
    last_states: dict[str, object] = {}
    for record in listed[-limit:] if limit > 0 else listed:
        events, is_undone = masked_events(record), record["id"] in undone
        change = {key: record[key] for key in ("id", "at", "action")}
        changes.append(change | {"events": events, "undone": is_undone})
        block = [f"{readable_time(record['at'])}  {record['action']}{' (undone)' * is_undone}"]
        for event in events[:_EVENTS_LISTED]:
            block += ["  " + line for line in event_lines(event, last_states)]
        if more := events[_EVENTS_LISTED:]:
            block.append(f"  and {len(more):,} more (--json has all)")
        blocks.append("\n".join(block))
    lines = blocks[::-1]
    if history.damaged:
        lines.append(f"Warning: {history.damaged} lines of the journal can't be read.")
    data = {"changes": changes[::-1], "damaged": history.damaged}
    return Result(lines or ["Nothing has changed yet."], data)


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
