"""Many changes in one call: all of them are written, or none."""

import json
import re
import tomllib
from collections.abc import Callable
from typing import Any

from hotstate.bundle.context import Context
from hotstate.bundle.tasks import choose_workstream
from hotstate.commands import edit, forget, remember, state
from hotstate.commands.common.result import Result, entries_json, entry_line, whole
from hotstate.commands.common.saved_entries import describe_saves
from hotstate.commands.common.schema import batch_schema, checked, parse_json, unfenced
from hotstate.commands.common.task_choice import NEW
from hotstate.commands.common.transaction import save
from hotstate.commands.common.validation import read_input
from hotstate.entry import ARCHIVED, Entry
from hotstate.errors import UsageError, UserError
from hotstate.json_types import JsonObject
from hotstate.layout import JOURNAL, MAX_MESSAGE_BYTES
from hotstate.memory import journal
from hotstate.memory.draft import Draft
from hotstate.memory.store import matching
from hotstate.text.dates import today
from hotstate.text.strings import short_hash
from hotstate.text.words import text_key

_REMEMBERED_BYTES = 1 << 20  # of the journal, so that a long one does not slow a save


def run(context: Context, file: str, allow_secret: bool = False) -> Result:
    text = unfenced(read_input(file, MAX_MESSAGE_BYTES).text)
    # Claude Code asks before any command that has JSON in it, whatever the user has allowed.
    is_toml = re.match(r"\s*(?:#|\[+ *[a-z]|[a-z.]+[ \t]*=)", text)
    try:
        given = tomllib.loads(text) if is_toml else parse_json(text)
    except (ValueError, RecursionError) as error:
        raise UsageError(
            f"The update is not valid {'TOML' if is_toml else 'JSON'} ({error}). Nothing was "
            "saved; index.md has an example."
        ) from None
    return run_batch(context, checked(given, batch_schema(), "update"), allow_secret)


def run_batch(context: Context, batch: JsonObject, allow_secret: bool = False) -> Result:
    """`batch` has already been checked against its schema."""
    done, saved = save(context, "update", lambda draft: _apply(draft, batch, allow_secret))
    save_lines, listed, left = describe_saves(done["remember"], saved)
    lines = [f"Forgot {entry.id}: {whole(entry)}" for entry in done["forget"]]
    lines += ["Now: " + entry_line(entry) for entry in done["edit"]]
    lines += save_lines + [result.text for result in done["state"]]
    data: JsonObject = {"saved": listed, "state": done["state"][0].data if done["state"] else None}
    data |= {"edited": entries_json(done["edit"]), "forgotten": entries_json(done["forget"])}
    data["pushed_out"] = entries_json(left)
    return Result(lines or ["There was nothing to change."], data, saved.notices)


def _apply(draft: Draft, batch: JsonObject, allow_secret: bool) -> dict[str, list[Any]]:
    """For each part of the batch, what its steps returned."""
    draft.record["batch"] = short_hash(json.dumps(batch, sort_keys=True))
    if earlier := _earlier_runs(draft, batch):
        batch = _still_to_do(draft, batch, earlier)
    is_first = not any(record["at"].startswith(today()) for record in earlier)
    common: JsonObject = {"allow_secret": allow_secret}
    steps: dict[str, Callable[[Any], object]] = {
        "forget": lambda wanted: forget.apply(draft, draft.find(wanted)),
        "edit": lambda item: edit.apply(draft, **item, **common),
        "remember": lambda item: remember.apply(draft, **item, **common, count_again=is_first),
        "state": lambda item: state.apply(draft, state.Request(**item, **common)),
    }
    done: dict[str, list[Any]] = {part: [] for part in steps}
    errors = []
    for part, step in steps.items():
        items = [batch[part]] if part == "state" and part in batch else batch.get(part, [])
        for number, item in enumerate(items):
            try:
                done[part] += [] if item in items[:number] else [step(item)]
            except UserError as error:
                errors.append(f"\n  {part if part == 'state' else f'{part}[{number}]'}: {error}")
    if errors:
        listed = "".join(errors[:20])
        raise UserError(f"Nothing was saved. Fix these and send the update again:{listed}")
    return done


def _earlier_runs(draft: Draft, batch: JsonObject) -> list[JsonObject]:
    """The recent records of this same batch."""
    bundle, digest = draft.context.bundle, draft.record["batch"]
    start = max(0, bundle.size(JOURNAL) - _REMEMBERED_BYTES - 4 * len(json.dumps(batch)))
    if digest.encode() not in journal.read_bytes(bundle, start):
        return []
    records = journal.Journal(bundle, start).in_effect()
    return [record for record in records if record.get("batch") == digest]


def _still_to_do(draft: Draft, batch: JsonObject, earlier: list[JsonObject]) -> JsonObject:
    """Drop the steps that an earlier run applied. Don't match entries that the run itself wrote."""
    events = [event for record in earlier for event in record["events"]]
    edited = {str(event.get("id")) for event in events if event.get("was")}
    saves = batch.get("remember", [])
    own = {text_key(item["text"]) for item in saves}
    editable = [entry for entry in draft.live() if text_key(entry.text) not in own]
    untouched = [entry for entry in editable if entry.id not in edited] + draft.archived()
    forgets = [_target(wanted, untouched) for wanted in batch.get("forget", ())]
    edits = [item | {"entry": _target(item["entry"], editable)} for item in batch.get("edit", ())]
    if "state" in batch:
        was_finished = any(event["what"] == "finished" for event in events)
        batch = batch | {"state": _state_still_to_save(draft, batch["state"], was_finished)}
    return batch | {
        "forget": [target for target in forgets if target],
        "edit": [item for item in edits if item["entry"]],
        "remember": [
            item | {"replaces": _target(item.get("replaces", ""), untouched)} for item in saves
        ],
    }


def _state_still_to_save(draft: Draft, given: JsonObject, was_finished: bool) -> JsonObject:
    """It must not bring back the task that it finished, or open an item that is done since."""
    task = draft.state(choose_workstream(draft.snapshot, given.get("workstream")))
    saved = task.view()
    if was_finished and not task.is_open() and not saved.done:
        return {}
    is_same_task = given.get("objective", saved.objective) == saved.objective
    if not is_same_task or given.get("task") == NEW or "resume" in given:
        return given
    if done := [item for item in given.get("todo", ()) if item in saved.done]:
        draft.notices.append(f"Still done: {'; '.join(done)}. `state --todo` opens one again.")
    return given | {"todo": [item for item in given.get("todo", ()) if item not in done]}


def _target(wanted: str, entries: list[Entry]) -> str | None:
    found = [entry for entry in matching(entries, wanted) if entry.withheld_reason != ARCHIVED]
    if len(found) > 1:
        return wanted  # the step will report that it is ambiguous
    return found[0].id if found else None
