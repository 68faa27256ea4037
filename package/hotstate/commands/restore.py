"""Undo an accident: a wiped bundle, an emptied file, a conflict copy."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from hotstate.bundle.context import Context
from hotstate.bundle.snapshot import Snapshot
from hotstate.commands.common.render import with_notices
from hotstate.commands.common.result import Result
from hotstate.commands.common.transaction import save
from hotstate.json_types import JsonObject
from hotstate.layout import DEFAULT_WORKSTREAM, ENTRY_FILES, state_file
from hotstate.memory.draft import Draft
from hotstate.memory.losses import Loss, new_losses, recorded_losses
from hotstate.memory.privacy import guard_private_files
from hotstate.memory.store import Store
from hotstate.recovery.restore import Restoration


@dataclass(frozen=True)
class Restored(Result):
    done: list[str]
    notices: list[str]

    def to_json(self) -> JsonObject:
        return {"done": self.done, "notices": self.notices}

    def describe(self) -> str:
        nothing = "Nothing is lost. `search --all` finds text that a person or git removed."
        return with_notices(self.done or ([] if self.notices else [nothing]), self.notices)


def run(context: Context, accept: bool = False) -> Restored:
    steps = [Restoration.accept_losses]
    if not accept:
        steps = [
            Restoration.from_own_copy,
            Restoration.from_lost_files,
            Restoration.from_conflict_copies,
        ]
    return _run_steps(context, "restore", steps)


def restore_missing_files(context: Context) -> list[str]:
    """For `init`, before it would create them empty. Returns what the user should be told."""
    snapshot = Snapshot(context)
    created = (*ENTRY_FILES, state_file(DEFAULT_WORKSTREAM))
    if not snapshot.was_wiped and not any(
        loss.lost and loss.file not in snapshot.files and loss.file in created
        for loss in _losses(snapshot)
    ):
        return []
    steps = [Restoration.from_own_copy, lambda step: step.from_lost_files(only_deleted=True)]
    result = _run_steps(context, "init", steps)
    return result.done + result.notices


def _losses(snapshot: Snapshot) -> list[Loss]:
    store = Store(snapshot)
    return recorded_losses(store) + new_losses(store)


def _run_steps(
    context: Context, action: str, steps: Sequence[Callable[[Restoration], None]]
) -> Restored:
    def change(draft: Draft) -> list[str]:
        done = []
        for step in steps:  # each sees the files as the one before left them
            restoration = Restoration(draft)
            step(restoration)
            restoration.apply()
            done += restoration.lines
        for line in done if action == "restore" else ():  # `undo` passes over an `init`
            draft.log_final_change(line)
        guard_private_files(context.bundle)
        return done

    done, saved = save(context, action, change)
    return Restored(done, saved.notices)
