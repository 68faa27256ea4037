"""How well cues, the note's task places and `similar` choose, on labelled projects.

The data is {"projects": [...]}. A project has `root`, `entries` (id, kind, text, added), `calls`
(tool, command or path, output if it failed, relevant, acceptable), `states` (objective, next, todo,
relevant) and `reversals` (old, new). A `when.json` beside it has the signs of each entry, by id.
"""

import json
from collections import Counter
from pathlib import Path

import checkout  # noqa: F401
from hotstate.commands.common.saved_entries import similar_to
from hotstate.cues.call import read_call
from hotstate.cues.index import build_index
from hotstate.cues.match import MOST_GUESSES, best_matches
from hotstate.entry import Entry
from hotstate.fs.files import TextFile
from hotstate.json_types import JsonObject
from hotstate.markdown.document import Document
from hotstate.memory.state import State
from hotstate.note.select import picks_for_task
from hotstate.search.similar import Similar

NOTE_PLACES = 24
MEASURES = (
    ("cues: in time", "in_time", "needed"),
    ("cues: fitting", "fitting", "shown"),
    ("cues: silent", "silent", "quiet_calls"),
    ("note: the task's entries", "covered", "wanted"),
    ("reversals named", "named", "reversals"),
)


def measure_cues(project: JsonObject, entries: list[Entry], counts: Counter[str]) -> None:
    """Walk through the calls as one chat whose note is empty."""
    index = build_index(entries)
    shown: set[str] = set()
    needed: set[str] = set()

    for step in project["calls"]:
        payload = {
            "tool_name": {"shell": "Bash", "read": "Read", "edit": "Edit"}[step["tool"]],
            "tool_input": {"command": step.get("command"), "file_path": step.get("path")},
            "tool_response": step.get("output", ""),
        }
        call = read_call(payload, project["root"], project["root"], succeeded="output" not in step)
        offers = [offer for offer in best_matches(call, index) if offer.entry.id not in shown]
        sent = [offer.entry for offer in offers if offer.is_asked_for]
        sent += [offer.entry for offer in offers if not offer.is_asked_for][:MOST_GUESSES]
        cues = {entry.id for entry in [*sent, *filter(None, map(index.later_than, sent))]} - shown
        shown |= cues
        first_needed = set(step["relevant"]) - needed
        needed |= first_needed
        counts.update(needed=len(first_needed), in_time=len(first_needed & shown), shown=len(cues))
        counts.update(fitting=len(cues & {*step["relevant"], *step["acceptable"]}))
        if not step["relevant"]:
            counts.update(quiet_calls=1, silent=not cues)


def measure_notes(project: JsonObject, entries: list[Entry], counts: Counter[str]) -> None:
    """The task's entries get their places first, and the newest fill the rest."""
    newest_first = [entry for entry in reversed(entries) if entry.kind != "policy"]
    for task in project["states"]:
        state = State("task", Document("task", TextFile(None), "state"))
        state.set("objective", task["objective"], {})
        state.set("next", task["next"], {})
        for item in task["todo"]:
            state.add_todo(item, {})
        picked = [
            e for pick in picks_for_task(state, entries) for e in (pick.later, pick.entry) if e
        ]
        ids = [entry.id for entry in dict.fromkeys(picked + newest_first)][:NOTE_PLACES]
        counts.update(wanted=len(task["relevant"]), covered=len(set(task["relevant"]) & set(ids)))
        for pair in project["reversals"]:
            counts.update(old_alone=pair["old"] in ids and pair["new"] not in ids)


def measure_reversals(project: JsonObject, entries: list[Entry], counts: Counter[str]) -> None:
    reversed_by = {pair["new"]: pair["old"] for pair in project["reversals"]}
    for at, entry in enumerate(entries):
        named = [other.id for other in similar_to(entry, Similar(entries[: at + 1]))]
        counts.update(saves=1, all_named=len(named))
        if entry.id in reversed_by:
            counts.update(reversals=1, named=reversed_by[entry.id] in named)


def measure(path: Path) -> bool:
    """Print the figures; True if a target was missed."""
    projects, signs = json.loads(path.read_bytes())["projects"], path.with_name("when.json")
    print("Without signs")
    missed = measure_all(projects, {}, (0.70, 0.90, 0.94, 0.80, 6 / 12))
    if signs.exists():
        print("With signs")
        missed |= measure_all(
            projects, json.loads(signs.read_bytes()), (0.88, 0.92, 0, 0.85, 11 / 12)
        )
    return missed


def measure_all(projects: list[JsonObject], signs: JsonObject, targets: tuple[float, ...]) -> bool:
    counts: Counter[str] = Counter()
    for project in projects:
        entries = []
        for line, item in enumerate(project["entries"]):
            meta = {"when": "|".join(signs[item["id"]])} if signs.get(item["id"]) else {}
            entries.append(Entry(item["kind"], item["text"], item["id"], item["added"], meta))
            entries[-1].start = line
        for part in (measure_cues, measure_notes, measure_reversals):
            part(project, entries, counts)
    missed = counts["old_alone"] > 2
    for (what, hits, total), target in zip(MEASURES, targets, strict=True):
        share = counts[hits] / counts[total]
        print(f"{what:<28}{counts[hits]}/{counts[total]} = {share:.1%} (at least {target:.0%})")
        missed |= round(share, 2) < round(target, 2)  # the targets are whole percentages
    print(f"note: old decision alone    {counts['old_alone']} (at most 2)")
    print(f"related entries named       {counts['all_named']} in {counts['saves']} saves")
    return missed
