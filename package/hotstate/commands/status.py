"""Validate HOT_STATE.md, with the statuses and keys of Codex-Auxiliary-Memory 0.2."""

import os

from hotstate.bundle.context import Context
from hotstate.bundle.layout import DEFAULT_WORKSTREAM, INDEX, MANIFEST, state_file
from hotstate.bundle.manifest import NEWER, error_of
from hotstate.bundle.snapshot import Snapshot
from hotstate.commands.common.render import with_notices
from hotstate.json_types import JsonObject
from hotstate.note.hot_state import HotStateFile, current_state_hash

_REBUILD = "The hook compiles a fresh note meanwhile; `build` rewrites the file."
_MESSAGES = {
    "OK": "HOT_STATE.md matches the memory files.",
    "OVERFLOW": "Policies and pins do not all fit the note. Merge or forget some.",
    "PROBLEMS": "Part of the memory is withheld or unreadable. `note` says which.",
    "SOURCE_HASH_MISMATCH": f"The memory changed after HOT_STATE.md was built. {_REBUILD}",
    "ENTRY_EXPIRED": f"An entry expired after HOT_STATE.md was built. {_REBUILD}",
    "HOT_STATE_MISSING": f"There is no HOT_STATE.md. {_REBUILD}",
    "REQUIRED_SOURCE_MISSING": "The manifest, index.md or state/current.md is missing: run init.",
    "FORMAT_NEWER": f"The bundle {NEWER}.",
}


def run(context: Context) -> JsonObject:
    snapshot = Snapshot(context)
    stored = HotStateFile(snapshot)
    status, code = stored.verdict()
    required = (MANIFEST, INDEX, state_file(DEFAULT_WORKSTREAM))
    if not all(os.path.isfile(os.path.join(context.bundle.root, name)) for name in required):
        status, code = "UNVERIFIED", "REQUIRED_SOURCE_MISSING"
    elif error_of(snapshot.files.get(MANIFEST, b"")) == NEWER:
        status, code = "UNVERIFIED", "FORMAT_NEWER"
    return {
        "status": status,
        "code": code,
        "message": _MESSAGES.get(code, f"HOT_STATE.md is not as hotstate built it. {_REBUILD}"),
        "bytes": len(stored.data or b""),
        "source_current_sha256": current_state_hash(snapshot),
        "project_root": context.root,
        "bundle_root": context.bundle.root,
        "ok": status == "PASS",
    }


def describe(data: JsonObject) -> str:
    line = f"{data['status']} ({data['code']}, file of {data['bytes']:,} bytes): {data['message']}"
    return with_notices([line], data)
