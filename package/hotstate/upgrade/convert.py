"""Bring a bundle to the present format. Each step can run again after an interruption."""

import os
import re

from hotstate import git, layout
from hotstate.bundle.context import Context
from hotstate.bundle.manifest import FORMAT, read_manifest
from hotstate.errors import UserError
from hotstate.fs.atomic import write_files
from hotstate.fs.files import Folder
from hotstate.install.plan import Plan
from hotstate.install.program import install_bundle, template
from hotstate.memory.transfer import document_of
from hotstate.upgrade import merge_driver, old_history
from hotstate.upgrade.encodings import convert_files, readable
from hotstate.upgrade.originals import ORIGINALS, add_private, keep_original
from hotstate.upgrade.other_bundles import merge_other_bundles
from hotstate.upgrade.shared_files import convert_shared_files, rescue_overwritten_files
from hotstate.upgrade.version_0_2 import archive_machinery

_MARK_IN_GIT = f"{layout.BUNDLE}/{layout.OLD_BRANCH_MARK}"


def convert(context: Context) -> list[str]:
    """The caller holds the lock. Returns what the user should be told."""
    bundle, notices = context.bundle, []
    if not context.may_change_team and Folder(context.workspace).modified(_MARK_IN_GIT):
        raise UserError(
            "Nothing was saved: the team's entries must first be converted to the present format. "
            "Send it with the update tool, which the user can approve."
        )
    version = read_manifest(bundle).format
    if version == 0:
        notices += archive_machinery(bundle)
    copies = old_history.safety_copies(context) if version != FORMAT else []
    if copies:
        notices += old_history.restore_wiped_bundle(context, copies[0])
    if version != FORMAT:
        notices += convert_files(bundle)
        old_history.import_old_stores(context, copies[0] if copies else None)
    if context.is_personal:
        os.chmod(bundle.root, 0o700)
    else:
        is_marked = os.path.lexists(bundle.path(layout.OLD_BRANCH_MARK))
        if is_marked:
            notices += rescue_overwritten_files(context)
        if is_marked or was_ever_shared(context.workspace):
            _move_to_private_folder(context, with_entries=not is_marked)
        notices += convert_shared_files(context)
        notices += merge_other_bundles(context, copies[1:])
        notices += merge_driver.remove(context)
    if version != FORMAT:
        old_history.remove_copies(context, copies)
        notices += _set_up(context)
    return notices


def was_ever_shared(workspace: str) -> bool:
    """Whether some commit tracks files of the bundle, which its checkout would overwrite."""
    is_marked = os.path.lexists(os.path.join(workspace, _MARK_IN_GIT))
    return is_marked or bool(git.ask(workspace, "rev-list", "--all", "-1", "--", _MARK_IN_GIT))


def _move_to_private_folder(context: Context, with_entries: bool) -> None:
    """Without `with_entries`, the files are git's just now, and stay where they are."""
    bundle = context.bundle
    os.makedirs(bundle.path(layout.PRIVATE_FOLDER), exist_ok=True)
    for name, place in layout.IN_PRIVATE_FOLDER.items():
        data = readable(bundle.read(name))
        if data is None:
            continue
        if name not in layout.ENTRY_FILES:
            if bundle.read(place) is None:
                write_files(bundle, {place: data} | ({name: None} if with_entries else {}))
        elif with_entries and not (source := document_of(name, data)).read_error:
            if source.entries:
                keep_original(bundle, f"{ORIGINALS}/{name}", data)
            add_private(context, source, source.entries)
            write_files(bundle, {name: None})


def _set_up(context: Context) -> list[str]:
    """The new version is written last, so that an interrupted conversion starts again."""
    bundle, plan = context.bundle, Plan(context.root)
    uses_private_folder = os.path.isdir(bundle.path(layout.PRIVATE_FOLDER))
    name = layout.MANIFESTS[0] if uses_private_folder else layout.MANIFEST
    old = bundle.read(name) or b""
    new, count = re.subn(rb"(?m)^(\W*version\W*=).*?(?=\r?$)", rb'\1 "%d"' % FORMAT, old, count=1)
    new = re.sub(rb"(?m)^share *=.*\n?", b"", new)
    if not count:
        settings = re.findall(rb"(?m)^(?:enabled|personal) *=.*", old)
        new = template(f"bundle/{layout.MANIFEST}") + b"".join(line + b"\n" for line in settings)
        if old:
            keep_original(bundle, f"archive/{layout.MANIFEST}", old)
    if not context.is_personal:
        install_bundle(plan, bundle, uses_private_folder)
        plan.discard_changes([f"{layout.BUNDLE}/{name}"])
        plan.apply()
    write_files(bundle, {name: new})
    return plan.notices
