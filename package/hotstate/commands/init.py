"""Install, adopt, upgrade or repair."""

import os
import stat
from collections.abc import Sequence
from dataclasses import dataclass, replace

from hotstate import git
from hotstate.bundle.context import Context, find_root, locate
from hotstate.bundle.manifest import FORMAT, reason_for_off
from hotstate.bundle.mirror import find_mirror
from hotstate.bundle.snapshot import MISSING, Snapshot
from hotstate.client_table import CLIENTS, DEFAULT_CLIENT, PROGRAM, Client
from hotstate.clients.interface import guest_setup_of, setup_of
from hotstate.commands.common import installation
from hotstate.commands.common.result import Result
from hotstate.commands.common.transaction import save
from hotstate.commands.restore import restore_deleted_files
from hotstate.errors import UserError
from hotstate.event_table import OPTIONAL_FEATURES
from hotstate.fs.files import Folder
from hotstate.install import bundle_files, interpreter, packagers, program
from hotstate.install.launch import InstallOptions
from hotstate.install.plan import Plan
from hotstate.json_types import JsonObject
from hotstate.layout import BUNDLE, IGNORE_ALL
from hotstate.memory.store import Store
from hotstate.note.compile import compile_note
from hotstate.note.invocation import command
from hotstate.search.documents import tracked_documents
from hotstate.upgrade import merge_driver, version_0_2
from hotstate.upgrade.convert import was_ever_shared


@dataclass
class Installed(Result):
    project_root: str
    features: dict[Client, set[str]]
    changes: dict[str, str]
    dry_run: bool
    notices: list[str]
    note: str = ""
    command: str = ""
    reason_for_off: str = ""

    @property
    def next_steps(self) -> list[str]:
        return [(guest_setup_of(c) if c.is_guest else setup_of(c)).NEXT_STEP for c in self.features]

    def to_json(self) -> JsonObject:
        return {
            "project_root": self.project_root,
            "hosts": {client.name: sorted(on) for client, on in self.features.items()},
            "changes": self.changes,
            "dry_run": self.dry_run,
            "next_steps": self.next_steps,
            "notices": self.notices,
            "note": self.note,
            "command": self.command,
        }

    def describe(self) -> str:
        clients = ", ".join(
            f"{client.name} ({', '.join(sorted(on))})" if on else client.name
            for client, on in self.features.items()
        )
        outcome = "Dry run: nothing was changed" if self.dry_run else "hotstate is installed"
        lines = [
            f"{outcome} in {self.project_root}, for {clients or 'the plugin'}.",
            *self._change_lines(),
        ]
        lines += dict.fromkeys(self.notices)
        if not self.dry_run:
            if self.reason_for_off:
                lines.append(f"Every hook is off, so no chat gets the note: {self.reason_for_off}.")
            else:
                lines += ["", "Each chat will begin with this note:", "", self.note, ""]
            off = [
                f for f in OPTIONAL_FEATURES if any(f not in on for on in self.features.values())
            ]
            if off:
                flags = " ".join(f"--{feature}" for feature in off)
                lines.append(f"Some hooks are off. To turn them on: {self.command} init {flags}")
            lines.append(f"To check it: {self.command} doctor (add --live to test delivery)")
            lines += [f"One step is left to you: {step}" for step in self.next_steps]
        return "\n".join(lines)

    def _change_lines(self) -> list[str]:
        changes: dict[str, str] = {}
        is_program_changed = any(name.endswith(f"/{PROGRAM}/run") for name in self.changes)
        for name, how in self.changes.items():
            folder, inside, _ = name.partition(f"/{PROGRAM}/")
            has_program = f"{folder}/{PROGRAM}/.gitignore" != name or is_program_changed
            if inside and has_program:  # one line for all of the program's files
                changes.setdefault(f"{folder}/{PROGRAM}/ (the program)", how)
            else:
                changes[name] = how
        would = "would be " if self.dry_run else ""
        return [f"  {would}{how:<8} {name}" for name, how in changes.items()] or ["  Up to date."]


def run(
    context: Context,
    clients: Sequence[str] = (),
    minimal: bool = False,
    dry_run: bool = False,
    **flags: bool,
) -> Installed:
    """`flags` turn on optional hook features and "mcp". What is on already stays on."""
    root, main = context.workspace, installation.main_folder(context)
    is_plain = not (clients or minimal or any(flags.values()))
    if is_plain and (context.is_plugin or _is_served_by_plugin(context, main)):
        return _set_up_for_plugin(context, dry_run)
    plan = Plan(root)
    in_worktree = main != root
    main_plan = Plan(main) if in_worktree else plan
    installed = installation.installed_clients(main_plan)
    named = [CLIENTS[name] for name in dict.fromkeys(clients)] or installed or [DEFAULT_CLIENT]
    chosen = list(dict.fromkeys(client.host for client in named))
    _check_folder(plan, main, [client.name for client in chosen if client not in installed])
    bundle_plan = Plan(main) if in_worktree else plan
    _set_up_bundle(bundle_plan, context, dry_run)

    python = interpreter.choose(root)
    tag = installation.stored_tag(main_plan) or f"hotstate-{os.urandom(4).hex()}"
    windows_python = interpreter.windows_name(installation.stored_windows_python(main_plan))
    if DEFAULT_CLIENT in chosen and not in_worktree:
        version_0_2.replace_adapter(plan, tag)
    asked = {feature for feature, on in flags.items() if on}
    features = {}
    # Every installed copy is upgraded, because two versions would each rebuild HOT_STATE.md.
    copies = list(dict.fromkeys(chosen + installed))
    for client in copies:
        on = installation.installed_features(main_plan, client)
        options = InstallOptions(tag, on, windows_python)
        Folder(root).path(client.program)  # refuses a link: a copy finds its project by its path
        if client in chosen:
            options = _with_request(options, asked, minimal, is_new=client not in installed)
            features[client] = options.features
            _set_up_client(plan, client, options, in_worktree)
        if not in_worktree:
            program.install(plan, client, python, options)

    if not installed and installation.installed_plugins().keys() >= set(named):
        plan.notices.append(
            "You have the plugin, so this project needs no hooks of its own. "
            "`uninstall` removes them and keeps the memory, which the plugin then serves."
        )
    features = {client: features[client.host] for client in named}
    result = Installed(root, features, plan.changes(), dry_run, plan.notices)
    if not dry_run:
        installation.apply(plan)
        if in_worktree:
            installation.apply(bundle_plan)
            result.notices += bundle_plan.notices
        else:
            for client in copies:
                program.compile_bytecode(installation.program_of(root, client), python)
        context = locate(root, installation.program_of(main, chosen[0]))
        for client in (client for client in named if not client.is_guest):
            own = locate(root, installation.program_of(main, client))
            result.notices += setup_of(client).advice(own).values()
        _build_note(result, context)
    _keep_out_of_packages(result, context)
    return result


def _is_served_by_plugin(context: Context, main: str) -> bool:
    """Then a plain `init` is a repair of the memory, and must not add a second set of hooks."""
    has_memory = os.path.isdir(context.bundle.root) or Snapshot(context).team
    if not has_memory or installation.installed_clients(Plan(main)):
        return False
    return bool(installation.installed_plugins()) and Snapshot(context).manifest.format != 0


def _set_up_for_plugin(context: Context, dry_run: bool) -> Installed:
    """Only the bundle, so that it works inside a sandbox. A worktree uses its main checkout's."""
    plan = Plan(context.root)
    _check_folder(plan, plan.root, [])
    _set_up_bundle(plan, context, dry_run)
    result = Installed(plan.root, {}, plan.changes(), dry_run, plan.notices)
    if not dry_run:
        installation.apply(plan)
        served = locate(context.cwd, context.program)
        result.notices.append(
            "The plugin loads it in every chat, once the project is trusted and, in Codex, "
            "the hotstate hooks are approved in /hooks."
        )
        _build_note(result, served)
    _keep_out_of_packages(result, context)
    return result


def _keep_out_of_packages(result: Installed, context: Context) -> None:
    plan = packagers.close_gaps(context.workspace)
    for name, how in plan.changes().items():
        path = os.path.relpath(os.path.join(plan.root, name), context.workspace)
        result.changes[path.replace(os.sep, "/")] = how
    result.notices += plan.notices
    if not result.dry_run:
        installation.apply(plan)


def _set_up_bundle(plan: Plan, context: Context, dry_run: bool) -> None:
    """A bundle of an older format is left to the save that ends `init`, which converts it."""
    snapshot, mirror = Snapshot(context), find_mirror(context)
    snapshot.manifest.refuse_newer()
    has_history = snapshot.journal_size or (mirror and mirror.listing(""))
    if has_history and (not snapshot.files or MISSING in snapshot.read_errors.values()):
        if dry_run:
            plan.notices.append(f"The missing files of {BUNDLE} would be restored.")
        else:
            plan.notices += restore_deleted_files(context)
            snapshot = Snapshot(context)
    if not snapshot.files and len(tracked_documents(plan.root)) > 1:
        plan.notices.append(
            "This project has documents. Agent: offer the user once to point the memory at them, "
            'and if they agree, follow "Point the memory at the documents" in index.md.'
        )
    if snapshot.files and snapshot.manifest.format != FORMAT:
        plan.notices += [f"{BUNDLE} would be converted to format {FORMAT}."] if dry_run else []
    else:
        is_new_in_old_project = not snapshot.files and was_ever_shared(context.workspace)
        uses_private_folder = snapshot.uses_private_folder or is_new_in_old_project
        bundle_files.install(plan, context.bundle, uses_private_folder)


def _with_request(
    current: InstallOptions, asked: set[str], minimal: bool, is_new: bool
) -> InstallOptions:
    if minimal:
        kept = current.features - set(OPTIONAL_FEATURES)
        return replace(current, features=kept | asked, removes_others=True)
    if is_new:
        asked = asked | set(OPTIONAL_FEATURES)
    return replace(current, features=current.features | asked)


def _set_up_client(plan: Plan, client: Client, options: InstallOptions, in_worktree: bool) -> None:
    if in_worktree:
        plan.write(f"{client.program}/.gitignore", IGNORE_ALL)
    skill = installation.skill_of(client)
    bundle_files.write_unless_edited(plan, skill, program.template(installation.SKILL))
    setup_of(client).install(plan, options, in_worktree)


def _build_note(result: Installed, context: Context) -> None:
    try:
        result.notices += save(context, "init", lambda draft: None)[1].notices
    except UserError as error:
        if Snapshot(context).manifest.format != FORMAT:
            raise
        result.notices.append(f"Warning: {error}")  # the hook compiles the note by itself
    result.notices += merge_driver.remove(context)  # a conversion in a sandbox had to leave it
    snapshot = Snapshot(context)
    if not snapshot.branch_files and git.exposed_files(context.root):
        result.notices.append(f"Warning: git tracks private files. To stop that: {git.UNTRACK}")
    result.note = compile_note(Store(snapshot)).text
    result.command, result.reason_for_off = command(context), reason_for_off(context.bundle)


def _check_folder(plan: Plan, main: str, new_clients: list[str]) -> None:
    if plan.root == os.path.realpath(os.path.expanduser("~")):
        raise UserError(
            "This is your home folder, whose client settings are user-wide. Give a project."
        )
    if os.stat(plan.root).st_mode & stat.S_ISVTX:
        raise UserError(
            "This folder has the sticky bit, as /tmp has, and hooks run no program from such a "
            "shared folder. Give a project's own folder, or run `chmod -t` on it."
        )
    if main != plan.root and new_clients:
        raise UserError(
            f"This is a linked worktree, which uses its main checkout's hooks. First run "
            f"`init --host {new_clients[0]}` in {main}, then here."
        )
    outer = find_root(plan.root)
    if main == plan.root and outer not in (None, plan.root):
        plan.notices.append(f"This folder gets a memory of its own, apart from that of {outer}.")
