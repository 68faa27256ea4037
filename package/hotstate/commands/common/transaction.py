"""The path that every change takes: lock, read, change, write, rebuild the note."""

import contextlib
import errno
import json
import os
import sys
from collections.abc import Callable

from hotstate.anchors.history import GitHistory
from hotstate.anchors.names import names_in
from hotstate.anchors.record import update_record, write_record
from hotstate.bundle.checkout import ancestors
from hotstate.bundle.context import Context
from hotstate.bundle.manifest import read_manifest
from hotstate.bundle.snapshot import Snapshot
from hotstate.errors import UserError
from hotstate.fs.atomic import ConcurrentEdit
from hotstate.fs.lock import write_lock
from hotstate.history.current import History, finish_writing
from hotstate.json_types import TYPE_CHECKING
from hotstate.layout import ANCHORS, BUNDLE
from hotstate.memory.draft import Draft
from hotstate.memory.privacy import guard_private_files
from hotstate.note.compile import Note, compile_note, compile_personal, write_hot_state

_ATTEMPTS = 5
DENIED = (errno.EROFS, errno.EACCES, errno.EPERM)


if TYPE_CHECKING:
    from typing import TypeVar

    Value = TypeVar("Value")


class Saved:
    """The memory and this chat's note after a change, and what to tell the user."""

    def __init__(self, draft: Draft, note: Note) -> None:
        self.draft, self.note, self.notices = draft, note, draft.notices


def _rebuild_caches(draft: Draft) -> Note:
    """Record the anchors, and rewrite HOT_STATE.md with this chat's note. Returns that note."""
    if not draft.context.is_personal:
        update_record(draft, draft.fresh)
        try:
            write_record(draft)
        except (OSError, UserError) as error:
            draft.notices.append(f"Saved, but {ANCHORS} was not written: {error}")
    note = compile_note(draft)
    body = compile_personal(draft)[0] if draft.context.is_personal else note.body
    try:
        draft.notices += write_hot_state(draft.snapshot, body)
    except (OSError, UserError) as error:  # the hook compiles the note by itself
        draft.notices.append(f"Saved, but HOT_STATE.md was not rebuilt: {error}")
    return note


def save(
    context: Context, action: str, change: "Callable[[Draft], Value]"
) -> "tuple[Value, Saved]":
    """Apply `change` and write the result. It runs again if an editor saves in between."""
    if context.is_read_only:
        raise UserError("Nothing was saved, because this chat or server is read-only.")
    try:
        read_manifest(context.bundle).refuse_newer()
        guard_private_files(context.bundle)
        with write_lock(context.bundle):
            for _ in range(_ATTEMPTS - 1):
                with contextlib.suppress(ConcurrentEdit):
                    return _attempt(context, action, change)
            return _attempt(context, action, change)
    except OSError as error:
        raise UserError(explain_write_error(error, context)) from error


def _attempt(
    context: Context, action: str, change: "Callable[[Draft], Value]"
) -> "tuple[Value, Saved]":
    draft, notices = Draft(Snapshot(context)), []
    History(draft, is_writer=True).save()
    if draft.snapshot.needs_conversion:
        from hotstate.upgrade.convert import convert

        notices = convert(context)
        draft.reload(Snapshot(context))
        History(draft, quiet=True).save()
    draft.notices += notices
    try:
        value = change(draft)
        has_names = any(names_in(entry.text) for entry in draft.fresh)
        if has_names and (head := GitHistory(context).head):
            draft.record["head"] = head  # from this, their anchors can be found again
        draft.commit(action)
    except UserError as error:
        finish_writing(draft.snapshot)
        error.args = ("\n".join([str(error), *notices]),)  # the conversion was made all the same
        raise
    if "final" in draft.record:  # it lacks the changed lines, so they are journalled masked
        draft.reload(Snapshot(context))
        History(draft, quiet=True).save()
    finish_writing(draft.snapshot)
    note = _rebuild_caches(draft)
    if note.overflow and draft.record["events"]:
        draft.notices.append("Policies and pins do not all fit the note. Merge or forget some.")
    return value, Saved(draft, note)


def explain_write_error(error: OSError, context: Context) -> str:
    cause = f"Can't write {error.filename or BUNDLE} ({error.strerror}). Nothing was saved."
    if error.errno in DENIED and _belongs_to_another_user(str(error.filename)):
        return f"{cause} It belongs to another user, perhaps after sudo. Run chown -R on {BUNDLE}."
    if error.errno not in DENIED:
        return f"{cause} Free some disk space or fix that path, then try again."
    folder = json.dumps(context.bundle.root, ensure_ascii=False)
    if context.is_personal:
        return (
            f"{cause} Personal memory is outside the project, where a sandbox can't write. Ask the "
            "user to approve running this one command outside the sandbox."
        )
    return (
        f"{cause} If this is an agent's sandbox, it can write only where the chat started. "
        "Options: ask for approval to run this command outside the sandbox; start the client in "
        "the project's root; use hotstate's MCP tools; or have the user add to "
        f"Codex's config.toml: [sandbox_workspace_write] writable_roots = [{folder}], or with "
        f'default_permissions, [permissions.NAME.filesystem] {folder} = "write". '
        "Otherwise make the folder writable, or close the program that holds the file."
    )


def _belongs_to_another_user(path: str) -> bool:
    existing = next(filter(os.path.lexists, ancestors(os.path.abspath(path))), "")
    return sys.platform != "win32" and os.lstat(existing).st_uid != os.geteuid()
