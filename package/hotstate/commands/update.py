"""Many changes in one call: all of them are written, or none."""

import contextlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

from hotstate.bundle.context import Context
from hotstate.commands import edit, forget, remember, state
from hotstate.commands.common.render import entries_json, entry_line, whole, with_notices
from hotstate.commands.common.result import Result
from hotstate.commands.common.saved_entries import (
    Change,
    SavedEntry,
    explain,
    pushed_out,
    pushed_out_lines,
)
from hotstate.commands.common.schema import batch_schema, checked, parse_json
from hotstate.commands.common.transaction import save
from hotstate.commands.common.validation import read_input
from hotstate.commands.state import StateReport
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


@dataclass
class Applied:
    forgotten: list[Entry]
    edited: list[Entry]
    remembered: list[Change]
    state: StateReport | None = None


@dataclass(frozen=True)
class Updated(Result):
    applied: Applied
    saved: list[SavedEntry]
    pushed_out: list[Entry]
    notices: list[str]

    def to_json(self) -> JsonObject:
        return {
            "saved": [saved.to_json() for saved in self.saved],
            "edited": entries_json(self.applied.edited),
            "forgotten": entries_json(self.applied.forgotten),
            "state": self.applied.state.to_json() if self.applied.state else None,
            "pushed_out": entries_json(self.pushed_out),
            "notices": self.notices,
        }

    def describe(self) -> str:
        lines = [f"Forgot {entry.id}: {whole(entry)}" for entry in self.applied.forgotten]
        lines += ["Now: " + entry_line(entry) for entry in self.applied.edited]
        lines += [line for saved in self.saved for line in saved.lines()]
        lines += pushed_out_lines(self.pushed_out)
        if self.applied.state:
            lines.append(self.applied.state.describe())
        return with_notices(lines or ["There was nothing to change."], self.notices)


def run(context: Context, file: str, allow_secret: bool = False) -> Updated:
    text = read_input(file, MAX_MESSAGE_BYTES).text
    # Claude Code asks before any command that has JSON in it, whatever the user has allowed.
    is_toml = re.match(r"\s*(?:#|\[+[a-z]+]|[a-z]+ *=)", text)
    try:
        given = _parse_toml(text) if is_toml else parse_json(text)
    except (ValueError, RecursionError) as error:
        raise UsageError(
            f"The update is not valid {'TOML' if is_toml else 'JSON'} ({error}). Nothing was "
            "saved; index.md has an example."
        ) from None
    return run_batch(context, checked(given, batch_schema(), "update"), allow_secret)


def _parse_toml(text: str) -> object:
    import tomllib  # slow to import

    return tomllib.loads(text)


def run_batch(context: Context, batch: JsonObject, allow_secret: bool = False) -> Updated:
    """`batch` has already been checked against its schema."""
    applied, saved = save(context, "update", lambda draft: _apply(draft, batch, allow_secret))
    entries = explain(applied.remembered, saved)
    return Updated(applied, entries, pushed_out(saved), saved.notices)


def _apply(draft: Draft, batch: JsonObject, allow_secret: bool) -> Applied:
    draft.record["batch"] = short_hash(json.dumps(batch, sort_keys=True))
    earlier = _earlier_runs(draft, batch)
    if earlier:
        batch = _still_to_do(draft, batch, earlier)
    ran_today = any(record["at"].startswith(today()) for record in earlier)
    applied = Applied([], [], [])
    errors: list[str] = []
    for where, wanted in _items(batch, "forget"):
        with _collect_error(errors, where):
            applied.forgotten.append(forget.apply(draft, draft.find(str(wanted))))
    for where, item in _items(batch, "edit"):
        with _collect_error(errors, where):
            applied.edited.append(
                edit.apply(draft, edit.Request(**item, allow_secret=allow_secret))
            )
    for where, item in _items(batch, "remember"):
        with _collect_error(errors, where):
            request = remember.Request(**item, allow_secret=allow_secret)
            applied.remembered.append(remember.apply(draft, request, count_again=not ran_today))
    if "state" in batch:
        with _collect_error(errors, "state"):
            wanted_state = state.Request(**batch["state"], allow_secret=allow_secret)
            applied.state = state.apply(draft, wanted_state)
    if errors:
        listed = "".join(f"\n  {error}" for error in errors[:20])
        raise UserError(f"Nothing was saved. Fix these and send the update again:{listed}")
    return applied


def _items(batch: JsonObject, part: str) -> Iterator[tuple[str, JsonObject]]:
    """Each different item of one part, with its name for error messages."""
    items = batch.get(part, [])
    for number, item in enumerate(items):
        if item not in items[:number]:
            yield f"{part}[{number}]", item


@contextlib.contextmanager
def _collect_error(errors: list[str], where: str) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        errors.append(f"{where}: {error}")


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
    return batch | {
        "forget": [target for target in forgets if target],
        "edit": [item for item in edits if item["entry"]],
        "remember": [
            item | {"replaces": _target(item.get("replaces", ""), untouched)} for item in saves
        ],
    }


def _target(wanted: str, entries: list[Entry]) -> str | None:
    found = [entry for entry in matching(entries, wanted) if entry.withheld_reason != ARCHIVED]
    if len(found) > 1:
        return wanted  # the step will report that it is ambiguous
    return found[0].id if found else None
