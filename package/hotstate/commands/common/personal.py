"""What `--personal` changes about a command: its bundle, and what may be saved there."""

import contextlib
import os

from hotstate.bundle.context import PERSONAL_KINDS, Context, personal_context
from hotstate.bundle.snapshot import Snapshot
from hotstate.bundle.tasks import choose_workstream
from hotstate.commands.common.result import Result, run_command
from hotstate.commands.common.transaction import explain_write_error, save
from hotstate.commands.common.validation import checked_kind
from hotstate.errors import UsageError, UserError
from hotstate.fields import FIELDS
from hotstate.fs.atomic import write_copy
from hotstate.install.program import template
from hotstate.json_types import JsonObject
from hotstate.layout import DEFAULT_WORKSTREAM, KIND_FILES, MANIFEST, state_file
from hotstate.note.frame import Frame
from hotstate.note.hot_state import HotStateFile


def run_personal(name: str, options: JsonObject, project: Context | None) -> Result:
    """`project` is where the command was run, if that is in a project."""
    context = personal_context()
    if given := [key for key, field in FIELDS.items() if field.project_only and options.get(key)]:
        raise UsageError(f"--{given[0]} is about one project, so it can't go with --personal.")
    if name == "remember" and checked_kind(options["kind"]) not in PERSONAL_KINDS:
        raise UsageError("--personal is for a policy or a preference. Save the rest in a project.")
    if name == "remember":
        _create(context)
    elif not os.path.isdir(context.bundle.root):
        if name in ("list", "search"):
            return Result(["No entries."], {"entries": [], "expired": 0, "unread": {}})
        raise UserError("There is no personal memory yet. Save some with `remember --personal`.")
    result = run_command(name, context, options)
    if project and name not in ("list", "search", "log") and _note_budget_changed(project):
        with contextlib.suppress(UserError):  # its hook then compiles the note by itself
            save(project, "build", lambda draft: None)
    return result


def _create(context: Context) -> None:
    names = [*KIND_FILES.values(), MANIFEST, state_file(DEFAULT_WORKSTREAM)]
    try:
        os.makedirs(context.bundle.root, mode=0o700, exist_ok=True)
        for name in names:
            if not os.path.lexists(context.bundle.path(name)):
                write_copy(context.bundle, name, template(f"bundle/{name}"))
    except OSError as error:
        raise UserError(explain_write_error(error, context)) from error


def _note_budget_changed(project: Context) -> bool:
    """Whether the project's stored body was packed for a personal section of another size."""
    snapshot = Snapshot(project)
    body, frame = HotStateFile(snapshot).valid_body(), Frame(snapshot, choose_workstream(snapshot))
    return body is not None and body.room != frame.room
