"""Validate HOT_STATE.md."""

import hashlib

from hotstate.anchors.record import checked_store
from hotstate.bundle.context import Context
from hotstate.bundle.manifest import FORMAT, NEWER
from hotstate.commands.common.result import Result
from hotstate.layout import DEFAULT_WORKSTREAM, IN_PRIVATE_FOLDER, INDEX, state_file
from hotstate.note.compile import compile_note, overflowing_workstreams
from hotstate.note.hot_state import OK, OVERFLOW, PROBLEMS, HotStateFile

_REBUILD = "The hook compiles a fresh note meanwhile; `build` rewrites the file."
_MESSAGES = {
    "OK": "HOT_STATE.md matches the memory files.",
    "OVERFLOW": "Policies and pins do not all fit the note. Merge or forget some.",
    "PROBLEMS": "Part of the memory is lost, withheld or unreadable. `note` says which.",
    "SOURCE_HASH_MISMATCH": f"The memory changed after HOT_STATE.md was built. {_REBUILD}",
    "ENTRY_EXPIRED": f"An entry expired after HOT_STATE.md was built. {_REBUILD}",
    "HOT_STATE_MISSING": f"There is no HOT_STATE.md. {_REBUILD}",
    "REQUIRED_SOURCE_MISSING": "The manifest, index.md or state/current.md is missing: run init.",
    "FORMAT_NEWER": f"The bundle {NEWER}.",
}


def run(context: Context) -> Result:
    store = checked_store(context)
    snapshot = store.snapshot
    stored = HotStateFile(snapshot)
    status, code = stored.verdict()
    required = [INDEX, state_file(DEFAULT_WORKSTREAM)]
    if snapshot.uses_private_folder and snapshot.manifest.format == FORMAT:
        required[0] = IN_PRIVATE_FOLDER[INDEX]
    if not snapshot.manifest.exists or not all(map(context.bundle.modified, required)):
        status, code = "UNVERIFIED", "REQUIRED_SOURCE_MISSING"
    elif snapshot.manifest.is_newer:
        status, code = "UNVERIFIED", "FORMAT_NEWER"
    elif code in (OK, PROBLEMS, OVERFLOW):  # the file is up to date, so judge this chat's note
        code = compile_note(store).body.status
        if code == OK and not context.chat and overflowing_workstreams(store):
            code = OVERFLOW  # outside a chat, the note of every task counts
        status = "PASS" if code == OK else "DEGRADED"
    current_task = snapshot.files.get(state_file(DEFAULT_WORKSTREAM), b"")
    message = _MESSAGES.get(code, f"HOT_STATE.md is not as hotstate built it. {_REBUILD}")
    size, ok = len(stored.data or b""), status == "PASS"
    data = {"status": status, "code": code, "message": message, "bytes": size, "ok": ok}
    data["source_current_sha256"] = hashlib.sha256(current_task).hexdigest().upper()
    data |= {"project_root": context.root, "bundle_root": context.bundle.root}
    return Result([f"{status} ({code}, file of {size:,} bytes): {message}"], data, ok=ok)
