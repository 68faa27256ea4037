"""Each change, newest first, with every checkpoint of the state."""

from hotstate.bundle.context import Context
from hotstate.commands.common.render import brief
from hotstate.commands.state import state_lines
from hotstate.json_types import JsonObject
from hotstate.memory.journal import Journal, map_texts
from hotstate.text.secrets import mask

_EVENTS_LISTED = 20


def run(context: Context, limit: int = 0) -> JsonObject:
    journal = Journal(context.bundle)
    changes = [
        {key: record[key] for key in ("id", "at", "action")}
        | {"events": map_texts(mask, record["events"]), "undone": record["id"] in journal.undone}
        for record in journal.records[-max(0, limit) :][::-1]
    ]
    return {"changes": changes, "damaged": journal.damaged}


def describe(data: JsonObject) -> str:
    blocks: list[list[str]] = []
    last_states: dict[str, object] = {}
    for change in reversed(data["changes"]):
        undone = " (undone)" if change["undone"] else ""
        lines = [f"{change['at'][:19].replace('T', ' ')}  {change['action']}{undone}"]
        for event in change["events"][:_EVENTS_LISTED]:
            lines += ["  " + line for line in event_lines(event, last_states)]
        if more := change["events"][_EVENTS_LISTED:]:
            lines.append(f"  and {len(more):,} more (--json has all)")
        blocks.append(lines)
    lines = [line for block in reversed(blocks) for line in block]
    if data["damaged"]:
        lines.append(f"Warning: {data['damaged']} lines of the journal can't be read.")
    return "\n".join(lines) or "No command has changed the memory yet. Hand edits are not logged."


def event_lines(event: JsonObject, last_states: dict[str, object]) -> list[str]:
    """`last_states` keeps a checkpoint from being printed twice."""
    state, was = event.get("state"), event.get("was")
    if not isinstance(state, dict):
        line = f"{event['what']} {event.get('kind', '')} {event.get('id', '')}".strip()
        line += f": {brief(str(event['text']), 200)}" if event.get("text") else ""
        return [line, *([f"  was: {brief(str(was), 200)}"] if was else [])]
    name = str(state.get("workstream"))
    lines = [f"{event['what']} ({name})", *("  " + line for line in state_lines(state))]
    if isinstance(was, dict) and was != last_states.get(name) and state_lines(was):
        lines += ["over this:", *("  " + line for line in state_lines(was))]
    last_states[name] = state
    return lines
