"""Bring back what an accident took, or one entry."""

from hotstate.bundle.context import Context
from hotstate.commands.common.result import Result, entry_line
from hotstate.commands.common.transaction import save
from hotstate.errors import UsageError
from hotstate.history.current import History, Loss
from hotstate.history.restore import put_back, restore_entry
from hotstate.layout import ENTRY_FILES
from hotstate.memory.draft import Draft
from hotstate.text.strings import counted


def run(context: Context, entry: str | None = None, accept: bool = False) -> Result:
    if entry is not None and accept:
        raise UsageError("Give either an entry to bring back, or --accept.")

    def change(draft: Draft) -> list[str]:
        if entry is not None:
            return ["Restored: " + entry_line(restore_entry(draft, entry))]
        accidents = History(draft).losses()
        return _restore(draft, accidents, accept) if accidents else []

    done, saved = save(context, "restore", change)
    nothing = "Nothing is lost. `search --all` finds removed text, for `restore ID`."
    return Result(done or [nothing], {"done": done}, saved.notices)


def restore_deleted_files(context: Context) -> list[str]:
    """For `init`, before it would create them empty. Returns what the user should be told."""

    def change(draft: Draft) -> list[str]:
        wipes = {
            accident: losses
            for accident, losses in History(draft).losses().items()
            if any(loss.was_deleted and loss.file in ENTRY_FILES for loss in losses)
        }
        return _restore(draft, wipes) if wipes else []

    done, saved = save(context, "init", change)
    return done + saved.notices


def _restore(draft: Draft, accidents: dict[str, list[Loss]], accept: bool = False) -> list[str]:
    """The latest accident first, because it has the latest wordings."""
    losses = [loss for found in reversed(accidents.values()) for loss in found]
    count = counted(sum(loss.count for loss in losses), "item")
    draft.record["settles"] = list(accidents)
    if accept:
        draft.add_event(f"accepted the loss of {count}")
        return [f"Accepted the loss of {count}. `search --all` still finds the text."]
    done = [line for loss in losses for line in put_back(draft, loss)]
    draft.add_event(f"restored {count}")
    return done
