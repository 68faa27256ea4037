"""Commands in a sandbox can't write the safety copy, and hand edits run no command. Hooks can."""

import contextlib

from hotstate.bundle.context import Context
from hotstate.bundle.copy_location import SYNCED
from hotstate.bundle.snapshot import Snapshot
from hotstate.fs.lock import LockTimeout, WriteLock
from hotstate.hooks.event import Event
from hotstate.layout import BASELINE_FOLDER
from hotstate.memory.privacy import guard_private_files

_WAIT_SECONDS = 0.2  # if a command holds the lock, the next hook does the work


def catch_up_on_changes(event: Event) -> None:
    snapshot = event.snapshot
    if snapshot.copy.folder is None or snapshot.was_wiped:
        synced = event.context.bundle.read_if_possible(f"{BASELINE_FOLDER}/{SYNCED}")
    else:
        synced = snapshot.copy.read(SYNCED)
    # A newer format is never written to, and an older branch's files are no change of the user's.
    if snapshot.manifest.is_newer or snapshot.branch_files or not snapshot.manifest.exists:
        return
    if synced != snapshot.sync_mark():
        _catch_up(event.context)


def _catch_up(context: Context) -> None:
    from hotstate.memory.store import Store
    from hotstate.recovery.catch_up import record_hand_changes, refresh_copies

    with contextlib.suppress(LockTimeout), WriteLock(context.bundle, _WAIT_SECONDS):
        guard_private_files(context.bundle)
        store = Store(Snapshot(context))
        record_hand_changes(store)
        refresh_copies(store)
