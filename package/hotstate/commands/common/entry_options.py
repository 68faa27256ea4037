"""The options that `remember` and `edit` share, and the fields that they set in an entry."""

import os
import re

from hotstate.bundle import watch
from hotstate.bundle.context import Context
from hotstate.bundle.watch import GONE, parse_watched
from hotstate.commands.common.options import COMMANDS
from hotstate.commands.common.validation import checked_day, checked_text
from hotstate.entry import BEFORE_EDIT, STORED_BAR, Entry
from hotstate.errors import UsageError, UserError
from hotstate.event_table import CUES
from hotstate.fields import FIELDS, FLAG, LIST
from hotstate.fs.files import Folder, is_within
from hotstate.json_types import JsonObject
from hotstate.layout import BUNDLE
from hotstate.memory.draft import Draft
from hotstate.text.globs import split_globs, with_slashes

OPTION_FIELDS = [option.key for option in COMMANDS["remember"].options if option.key in FIELDS]
_MAX_TEXT_CHARACTERS = 500
_MAX_LIST_CHARACTERS = 2000


def checked_fields(draft: Draft, options: JsonObject, allow_secret: bool) -> dict[str, str]:
    """The fields for the options that were given. An empty value removes a field."""
    fields = {}
    for key, given in options.items():
        if FIELDS[key].form == FLAG:
            fields[key] = "true" if given else ""
            continue
        values = given if FIELDS[key].form == LIST else [given]
        stored = [_stored_form(draft.context, key, value) for value in values if value.strip()]
        text = checked_text(draft, "|".join(dict.fromkeys(stored)), allow_secret, may_be_empty=True)
        most = _MAX_LIST_CHARACTERS if FIELDS[key].form == LIST else _MAX_TEXT_CHARACTERS
        if (len(text) > most and key != "watch") or "\n" in text:
            raise UserError(f"--{key} takes at most {most:,} characters, on one line. Shorten it.")
        fields[key] = text
    if fields.get("watch"):
        fields["watch"] = watch_field(draft.context, fields["watch"].split("|"))
    if fields.get("path") and not draft.context.is_personal:
        draft.notices += missing_folders(draft.context, split_globs(fields["path"]))
    has_own_hooks = draft.context.installed_program()  # if not, the plugin may serve the project
    if fields.get("before") and has_own_hooks and CUES not in draft.context.features:
        draft.notices.append("--before needs the tool hooks, which `init --cues` turns on.")
    return fields


def missing_folders(context: Context, globs: list[str]) -> list[str]:
    """An entry with a path leaves the note, so with a wrong pattern it would never arrive."""
    rooted = (glob for glob in globs if "/" in glob.rstrip("/"))  # the others match at any depth
    folders = {g: re.split(r"[*?{\[!]", g)[0].rpartition("/")[0].strip("/") for g in rooted}
    return [
        f"The project has no folder {folder}/, so {glob} matches no file. "
        "Patterns start at the project's root. `edit ID --path GLOB` corrects one."
        for glob, folder in folders.items()
        if folder and not os.path.lexists(os.path.join(context.workspace, folder))
    ]


def check_edit_reminder(draft: Draft, entry: Entry, options: JsonObject) -> None:
    """After a save that was given `options`."""
    if BEFORE_EDIT not in entry.before or not options.keys() & {"before", "path"}:
        return
    if not entry.paths:
        raise UsageError("--before edit needs a --path that names some files, not all. Add one.")
    from hotstate.commands.common.installation import edit_hook_findings  # slow, and seldom needed

    try:
        draft.notices += [f"{f.message} {f.fix}" for f in edit_hook_findings(draft.context)]
    except UserError as error:
        draft.notices.append(f"The hook for `--before edit` could not be checked: {error}")


def watched_again(draft: Draft, entry: Entry) -> str:
    """The entry's `watch` field for its files as they are now, without those that are gone."""
    now = draft.snapshot.watched
    names = parse_watched(entry.value("watch"))
    return watch_field(draft.context, [name for name in names if now.get(name) != GONE])


def report_dropped_fields(draft: Draft, old: Entry, new: Entry, opening: str) -> None:
    """Name each option of `old` that `new` lacks, wholly or in part."""
    for key, field in FIELDS.items():
        if key in OPTION_FIELDS and old.values(key):
            was, now = (
                set(parse_watched(e.value(key)) if key == "watch" else e.values(key))
                for e in (old, new)
            )
            if not now or (field.form == LIST and not was <= now):
                draft.notices.append(f"{opening} {old.id}: {key}={old.masked(old.value(key))}")


def _stored_form(context: Context, key: str, given: str) -> str:
    """Check one value of an option. Unless it is named here, it is simply a line of text."""
    if key == "expires":
        return "" if given == "never" else checked_day(given, 1)
    if key == "watch":
        return _project_name(context, given)
    if key == "path":
        return _project_globs(context, given)
    if key == "evidence":
        return _reference(context, given)
    if key == "before":
        _check_single_command(given)
    if key == "when" and not all(word and " " not in word for word in given.split("|")):
        given = given.replace("|", STORED_BAR)  # but `a|b` is two signs
    if key == "when" and not re.search("[ぁ-ん](?:[、。]|$)", given):  # a list, and not a sentence
        given = given.replace("、", "|")
    return " ".join(given.split())


def _project_name(context: Context, given: str) -> str:
    """Convert a path, relative to the current folder or else the project, to its stored form."""
    given = given.replace("\\", "/")
    if "|" in given or not given.isprintable():
        raise UserError("A watched path can't hold '|' or a control character. Rename the file.")
    base = context.cwd if os.path.lexists(os.path.join(context.cwd, given)) else context.workspace
    path = os.path.realpath(os.path.join(base, given))
    if not is_within(path, context.workspace) or is_within(path, context.bundle.root):
        raise UserError(f"Can't watch {given}: choose a file inside the project, outside {BUNDLE}.")
    return os.path.relpath(path, context.workspace).replace(os.sep, "/")


def _project_globs(context: Context, given: str) -> str:
    root = context.workspace.replace(os.sep, "/") + "/"
    globs = split_globs(with_slashes(given).replace(root, ""))
    for glob in globs:
        if ".." in glob.split("/") or glob.startswith("~") or glob[1:3] == ":/":
            raise UsageError(f"Give --path from the project's root, like src/**, not {glob!r}.")
    return "|".join(globs)


def _check_single_command(given: str) -> None:
    from hotstate.cues import shell  # slow to import, and seldom needed

    is_one = "|" not in given and len(shell.split_commands(given)) == 1
    if not is_one or not shell.is_run_by(given, shell.commands_in(given)):
        raise UsageError("Give --before one command, such as 'git push'. Repeat it for another.")


def _reference(context: Context, given: str) -> str:
    context.check_may_read_chats()
    from hotstate.chats.reference import VERIFIED, open_reference  # slow, and seldom needed

    status = open_reference(given).status
    if status != VERIFIED:
        raise UserError(f"That passage is {status}. Run `evidence` again for a new reference.")
    return given


def watch_field(context: Context, names: list[str]) -> str:
    """Build the `watch` field from the files as they are now."""
    digests = {name: watch.digest(Folder(context.workspace), name) for name in names}
    if missing := [name for name, value in digests.items() if value == GONE]:
        raise UserError(
            f"Can't watch {missing[0]}: it is not a regular file of at most "
            f"{watch.MAX_WATCHED_BYTES >> 20} MB. Give --watch a file that exists, or '' for none."
        )
    if len(digests) > (most := watch.MAX_WATCHED_PATHS):
        raise UserError(f"An entry can watch at most {most} files. Split the entry.")
    return "|".join(f"{name}@{value}" for name, value in digests.items())
