"""What `--personal` changes about a command: its bundle, and what may be saved there."""

import os

from hotstate.bundle.context import PERSONAL_KINDS, Context, personal_context
from hotstate.commands.common.result import Result, run_command
from hotstate.commands.common.transaction import explain_write_error
from hotstate.commands.common.validation import checked_kind
from hotstate.errors import UsageError, UserError
from hotstate.fields import FIELDS
from hotstate.fs.atomic import write_copy
from hotstate.install.program import template
from hotstate.json_types import JsonObject
from hotstate.layout import DEFAULT_WORKSTREAM, KIND_FILES, MANIFEST, state_file


def run_personal(name: str, options: JsonObject) -> Result:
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
    return run_command(name, context, options)


def _create(context: Context) -> None:
    names = [*KIND_FILES.values(), MANIFEST, state_file(DEFAULT_WORKSTREAM)]
    try:
        os.makedirs(context.bundle.root, mode=0o700, exist_ok=True)
        for name in names:
            if not os.path.lexists(context.bundle.path(name)):
                write_copy(context.bundle, name, template(f"bundle/{name}"))
    except OSError as error:
        raise UserError(explain_write_error(error, context)) from error
