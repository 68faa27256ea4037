"""Hand edits run no command, and a command in a sandbox can't write the mirror. Hooks do both."""

import contextlib

from hotstate.bundle.context import Context
from hotstate.bundle.mirror import find_mirror, is_up_to_date
from hotstate.bundle.snapshot import Snapshot
from hotstate.fs.lock import LockTimeout, write_lock
from hotstate.hooks.event import Event
from hotstate.layout import JOURNAL
from hotstate.memory.privacy import guard_private_files

_WAIT_SECONDS = 0.2  # if a command holds the lock, the next hook does the work


def catch_up_on_changes(event: Event) -> None:
    snapshot, mirror = event.snapshot, find_mirror(event.context)
    if snapshot.manifest.is_newer or not (snapshot.files or (mirror and mirror.size(JOURNAL))):
        return
    if not snapshot.is_journalled() or (mirror and not is_up_to_date(mirror, event.context.bundle)):
        _catch_up(event.context)


def _catch_up(context: Context) -> None:
    from hotstate.history.current import History, finish_writing
    from hotstate.memory.store import Store

    guard_private_files(context.bundle)
    with contextlib.suppress(LockTimeout), write_lock(context.bundle, _WAIT_SECONDS):
        store = Store(Snapshot(context))
        History(store).save()
        finish_writing(store.snapshot)
