"""One entry, whole, with the passage that it came from."""

from dataclasses import asdict

from hotstate.bundle.context import Context
from hotstate.bundle.layout import ARCHIVE, KIND_FILES
from hotstate.bundle.snapshot import Snapshot
from hotstate.bundle.watch import parse_watched
from hotstate.chats.reference import QUOTED, open_reference
from hotstate.commands.common.render import flags_of
from hotstate.errors import UserError
from hotstate.json_types import JsonObject
from hotstate.markdown.entry import ARCHIVED
from hotstate.memory.store import NoSuchEntry, Store
from hotstate.search.references import passages


def run(context: Context, entry: str, open_evidence: bool = True) -> JsonObject:
    store = Store(Snapshot(context))
    try:
        found = store.find(entry, archived=True)
    except NoSuchEntry:  # search gives passages of references an id too
        for passage in passages(store, with_archive=True)[0]:
            if passage.id == entry:
                return passage.view() | {"file": None, "watch": [], "evidence": None}
        raise
    file = ARCHIVE if found.withheld_reason == ARCHIVED else KIND_FILES[found.kind]
    evidence: JsonObject | None = None
    if reference := found.meta.get("evidence"):
        evidence = {"ref": reference, "status": "not opened", "date": None, "passage": None}
        try:
            evidence = asdict(open_reference(reference, found.text)) if open_evidence else evidence
        except UserError:
            evidence["status"] = "unreadable"
    watched = list(parse_watched(found.meta.get("watch", "")))
    return found.view() | {
        "file": f"{file}:{found.start + 1}",
        "watch": watched,
        "evidence": evidence,
    }


def describe(data: JsonObject) -> str:
    lines = [f"{data['kind']} {data['id']}{flags_of(data)}"]
    known = {"Under": data["heading"], "Added": data["added"], "File": data["file"]}
    known["Watches"] = ", ".join(data["watch"])
    lines += [f"{name}: {value}" for name, value in known.items() if value]
    lines += ["", data["text"]]
    if evidence := data["evidence"]:
        by_hash = " by hash" if evidence["passage"] else ""
        lines += ["", f"Evidence: {evidence['status']}{by_hash} ({evidence['ref']})"]
        if evidence["passage"]:
            lines.append(f"{QUOTED} {evidence['date']}")
            lines += ["> " + line for line in evidence["passage"].split("\n")]
    return "\n".join(lines)
