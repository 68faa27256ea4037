"""Hand edits run no command, and a command in a sandbox can't write the mirror. Hooks do both."""

import contextlib

from hotstate.bundle.mirror import find_mirror, is_up_to_date
from hotstate.bundle.snapshot import Snapshot
from hotstate.fs.lock import LockTimeout, write_lock
from hotstate.hooks.event import Event
from hotstate.layout import JOURNAL
from hotstate.memory.privacy import guard_private_files

_WAIT_SECONDS = 0.2  # if a command holds the lock, the next hook does the work


def catch_up_on_changes(event: Event) -> None:
    snapshot, bundle, mirror = event.snapshot, event.context.bundle, find_mirror(event.context)
    if snapshot.manifest.is_newer or not (snapshot.files or (mirror and mirror.size(JOURNAL))):
        return
    if snapshot.is_journalled() and (not mirror or is_up_to_date(mirror, bundle)):
        return
    from hotstate.history.current import History, finish_writing
    from hotstate.memory.store import Store

    guard_private_files(bundle)
    with contextlib.suppress(LockTimeout), write_lock(bundle, _WAIT_SECONDS):
        store = Store(Snapshot(event.context))
        History(store).save()
        finish_writing(store.snapshot)
