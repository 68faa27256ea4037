"""Many changes in one call: all of them are written, or none."""

import json
from collections.abc import Callable

from hotstate.bundle.context import Context
from hotstate.commands import edit, forget, remember, state
from hotstate.commands.common.render import brief, entry_line, with_notices
from hotstate.commands.common.schema import BATCH, checked
from hotstate.commands.common.transaction import save
from hotstate.errors import UsageError, UserError
from hotstate.json_types import JsonObject
from hotstate.markdown.entry import ARCHIVED, Entry
from hotstate.memory import journal
from hotstate.memory.draft import Draft
from hotstate.memory.store import matching
from hotstate.text.dates import today
from hotstate.text.strings import short_hash
from hotstate.text.words import text_key


def run(context: Context, text: str, allow_secret: bool = False) -> JsonObject:
    try:
        batch = checked(json.loads(text, object_pairs_hook=_without_repeats), BATCH, "update")
    except (ValueError, RecursionError) as error:
        raise UsageError(
            f"The update is not valid JSON ({error}). Nothing was saved; index.md has an example."
        ) from None
    assert isinstance(batch, dict)
    saved = save(context, "update", lambda draft: _apply(draft, batch, allow_secret))
    remember.explain(saved)
    return saved.data


def _apply(draft: Draft, batch: JsonObject, allow_secret: bool) -> JsonObject:
    draft.record["batch"] = short_hash(json.dumps(batch, sort_keys=True))
    earlier = _earlier_runs(draft)
    batch = _still_to_do(draft, batch, earlier) if earlier else batch
    ran_today = any(record["at"].startswith(today()) for record in earlier)
    steps: dict[str, Callable[[JsonObject], JsonObject]] = {
        "forget": lambda item: forget.apply(draft, str(item)),
        "edit": lambda item: edit.apply(draft, **item, allow_secret=allow_secret),
        "remember": lambda item: remember.apply(
            draft, **item, allow_secret=allow_secret, count_again=not ran_today
        ),
        "state": lambda item: state.apply(draft, **item, allow_secret=allow_secret),
    }
    shown = remember.shown_in_note(draft)
    results: dict[str, list[JsonObject]] = {name: [] for name in steps}
    errors = []
    for name, step in steps.items():
        items = [batch[name]] if name == "state" and name in batch else batch.get(name, [])
        for number, item in enumerate(items):
            if item in items[:number]:
                continue
            try:
                results[name].append(step(item))
            except UserError as error:
                errors.append(f"\n  {name}[{number}]: {error}")
    if errors:
        raise UserError(
            "Nothing was saved. Mend these and send the update again:" + "".join(errors[:20])
        )
    return {
        "shown": shown,
        "saved": results["remember"],
        "edited": results["edit"],
        "forgotten": results["forget"],
        "state": results["state"][0] if results["state"] else None,
    }


def _earlier_runs(draft: Draft) -> list[JsonObject]:
    """The journal's records of this very batch."""
    bundle, digest = draft.context.bundle, draft.record["batch"]
    if digest.encode() not in journal.read_bytes(bundle):
        return []
    return [
        record for record in journal.Journal(bundle).in_effect() if record.get("batch") == digest
    ]


def _still_to_do(draft: Draft, batch: JsonObject, earlier: list[JsonObject]) -> JsonObject:
    """A repeated batch, less what is done. Its fragments never meant the words that it wrote."""
    events = [event for record in earlier for event in record["events"]]
    edited = {str(event.get("id")) for event in events if event.get("was")}
    saves = batch.get("remember", [])
    own = {text_key(item["text"]) for item in saves}
    editable = [entry for entry in draft.live() if text_key(entry.text) not in own]
    untouched = [entry for entry in editable if entry.id not in edited] + draft.archived()

    def target(wanted: str, entries: list[Entry]) -> str | None:
        found = [entry for entry in matching(entries, wanted) if entry.withheld_reason != ARCHIVED]
        return wanted if len(found) > 1 else found[0].id if found else None

    edits = [item | {"entry": target(item["entry"], editable)} for item in batch.get("edit", ())]
    return batch | {
        "forget": [found for item in batch.get("forget", ()) if (found := target(item, untouched))],
        "edit": [item for item in edits if item["entry"]],
        "remember": [
            item | {"replaces": target(item.get("replaces", ""), untouched)} for item in saves
        ],
    }


def _without_repeats(pairs: list[tuple[str, object]]) -> JsonObject:
    if len(dict(pairs)) < len(pairs):
        raise ValueError("a key is given twice, so one value would be lost")
    return dict(pairs)


def describe(data: JsonObject) -> str:
    lines = [f"Forgot {item['id']}: {brief(item['text'])}" for item in data["forgotten"]]
    lines += ["Now: " + entry_line(item) for item in data["edited"]]
    lines += [line for item in data["saved"] for line in remember.describe_saved(item)]
    lines += remember.describe_pushed_out(data)
    lines += [state.describe(data["state"])] if data["state"] else []
    return with_notices(lines or ["There was nothing to change."], data)
