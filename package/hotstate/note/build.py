"""Write `HOT_STATE.md`. The caller holds the lock."""

import hashlib
import os

from hotstate.bundle.snapshot import Snapshot
from hotstate.fs.atomic import Replacement, replace_files
from hotstate.layout import HOT_STATE
from hotstate.note.body import Body
from hotstate.note.hot_state import HotStateFile, compose


def write_hot_state(snapshot: Snapshot, body: Body) -> list[str]:
    """`body` is that of the default workstream. Returns what the user should be told."""
    bundle, stored = snapshot.context.bundle, HotStateFile(snapshot)
    data = compose(snapshot, body)
    replacements = [Replacement(bundle.path(HOT_STATE), stored.data, data)]
    notices = []
    if stored.data and stored.hand_written:
        name = f"archive/HOT_STATE-{hashlib.sha256(stored.data).hexdigest()[:12]}.md"
        if not os.path.exists(bundle.path(name)):
            replacements.insert(0, Replacement(bundle.path(name), None, stored.data))
        notices.append(f"{HOT_STATE} had been written by hand. That text is now in {name}.")
    if data != stored.data:
        replace_files(replacements, durable=bool(notices))  # a compiled note can be made again
    return notices
