"""Install, adopt, upgrade or repair."""

import os
import stat
from collections.abc import Sequence

from hotstate import git
from hotstate.bundle.context import Context, find_root, locate
from hotstate.bundle.manifest import FORMAT, reason_for_off
from hotstate.bundle.mirror import find_mirror
from hotstate.bundle.snapshot import MISSING, Snapshot
from hotstate.client_table import CLIENTS, DEFAULT_CLIENT, PROGRAM, Client
from hotstate.clients.interface import setup_of
from hotstate.commands.common import installation
from hotstate.commands.common.result import Result
from hotstate.commands.common.transaction import save
from hotstate.commands.restore import restore_deleted_files
from hotstate.errors import UserError
from hotstate.event_table import OPTIONAL_FEATURES
from hotstate.fs.files import Folder
from hotstate.install import interpreter, packagers, program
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


def run(
    context: Context,
    clients: Sequence[str] = (),
    minimal: bool = False,
    dry_run: bool = False,
    **flags: bool,
) -> Result:
    """`flags` turn on optional hook features and "mcp". What is on already stays on."""
    asked = {flag for flag, on in flags.items() if on}
    is_plain = not (clients or minimal or asked)
    if is_plain and (context.is_plugin or _is_served_by_plugin(context)):
        plan, features, start = Plan(context.root), {}, (context.cwd, context.program)
        _set_up_for_plugin(plan, context, dry_run)
    else:
        plan = Plan(context.workspace)
        features = _install(plan, context, clients, minimal, asked, dry_run)
        start = (plan.root, installation.program_of(context.root, next(iter(features))))
    data: JsonObject = {"project_root": plan.root, "dry_run": dry_run, "note": "", "command": ""}
    if not dry_run:
        served = locate(*start)
        data |= {"note": _build_note(served, plan.notices), "command": command(served)}
    ignore_files = packagers.close_gaps(context.workspace)
    if not dry_run:
        installation.apply(ignore_files)
    data["next_steps"] = [setup_of(client).NEXT_STEP for client in features]
    data["hosts"] = {client.name: sorted(on) for client, on in features.items()}
    data["changes"] = plan.changes(plan.root) | ignore_files.changes(context.workspace)
    data["notices"] = plan.notices + ignore_files.notices
    return Result(_lines(data, reason_for_off(context.bundle)), data)


def _install(
    plan: Plan,
    context: Context,
    names: Sequence[str],
    minimal: bool,
    asked: set[str],
    dry_run: bool,
) -> dict[Client, set[str]]:
    """The project's own hooks. Returns the features that are now on, for each named client."""
    root, main, in_worktree = plan.root, context.root, context.is_in_worktree
    main_plan = Plan(main) if in_worktree else plan
    installed = installation.installed_clients(main_plan)
    named = [CLIENTS[name] for name in dict.fromkeys(names)] or installed or [DEFAULT_CLIENT]
    chosen = list(dict.fromkeys(client.host for client in named))
    _check_folder(plan, main, [client.name for client in chosen if client not in installed])
    _set_up_bundle(main_plan, context, dry_run)
    python = interpreter.choose(root)
    tag = installation.stored_tag(main_plan) or f"hotstate-{os.urandom(4).hex()}"
    windows_python = interpreter.windows_name(installation.stored_windows_python(main_plan))
    if DEFAULT_CLIENT in chosen and not in_worktree:
        version_0_2.replace_adapter(plan, tag)
    # Every installed copy is upgraded, because two versions would each rebuild HOT_STATE.md.
    features = {c: installation.installed_features(main_plan, c) for c in chosen + installed}
    for client, on in features.items():
        Folder(root).path(client.program)  # refuses a link: a copy finds its project by its path
        if client in chosen and minimal:
            on = features[client] = asked | (on - set(OPTIONAL_FEATURES))
        elif client in chosen:
            on.update(asked, () if client in installed else OPTIONAL_FEATURES)
        options = InstallOptions(tag, on, windows_python, removes_others=minimal)
        if client in chosen:
            if in_worktree:
                plan.write(f"{client.program}/.gitignore", IGNORE_ALL)
            skill = program.template(installation.SKILL)
            program.write_unless_edited(plan, installation.skill_of(client), skill)
            setup_of(client).install(plan, options, in_worktree)
        if not in_worktree:
            program.install_copy(plan, client, python, options)
    if not installed and installation.installed_plugins().keys() >= set(named):
        plan.notices.append(
            "You have the plugin, so this project needs no hooks of its own. "
            "`uninstall` removes them and keeps the memory, which the plugin then serves."
        )
    if in_worktree:
        plan.notices += main_plan.notices
        changes = _change_lines(main_plan.changes(main), "would be " if dry_run else "")
        plan.notices += ["In the main checkout:", *changes] if changes else []
    if not dry_run:
        installation.apply(plan)
        if in_worktree:
            installation.apply(main_plan)
        for client in () if in_worktree else features:
            program.compile_bytecode(installation.program_of(root, client), python)
        for client in (client for client in named if not client.is_guest):
            own = locate(root, installation.program_of(main, client))
            plan.notices += setup_of(client).advice(own).values()
    return {client: features[client.host] for client in named}


def _set_up_for_plugin(plan: Plan, context: Context, dry_run: bool) -> None:
    """Only the bundle, so that it works inside a sandbox. A worktree uses its main checkout's."""
    _check_folder(plan, plan.root, [])
    _set_up_bundle(plan, context, dry_run)
    if not dry_run:
        installation.apply(plan)
        plan.notices.append(
            "The plugin loads it in every chat, once the project is trusted and, in Codex, "
            "the hotstate hooks are approved in /hooks."
        )


def _build_note(context: Context, notices: list[str]) -> str:
    try:
        notices += save(context, "init", lambda draft: None)[1].notices
    except UserError as error:
        if Snapshot(context).manifest.format != FORMAT:
            raise
        notices.append(f"Warning: {error}")  # the hook compiles the note by itself
    notices += merge_driver.remove(context)  # a conversion in a sandbox had to leave it
    snapshot = Snapshot(context)
    if not snapshot.branch_files and git.exposed_files(context.root):
        notices.append(f"Warning: git tracks private files. To stop that: {git.UNTRACK}")
    return compile_note(Store(snapshot)).text


def _is_served_by_plugin(context: Context) -> bool:
    """Then a plain `init` is a repair of the memory, and must not add a second set of hooks."""
    has_memory = os.path.isdir(context.bundle.root) or Snapshot(context).team
    if not has_memory or installation.installed_clients(Plan(context.root)):
        return False
    return bool(installation.installed_plugins()) and Snapshot(context).manifest.format != 0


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
        program.install_bundle(plan, context.bundle, uses_private_folder)


def _check_folder(plan: Plan, main: str, new_clients: list[str]) -> None:
    if plan.root == os.path.realpath(os.path.expanduser("~")):
        raise UserError("This is your home folder, whose settings are user-wide. Give a project.")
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


def _lines(data: JsonObject, reason_for_off: str) -> list[str]:
    hosts, dry_run, command = data["hosts"], data["dry_run"], data["command"]
    clients = ", ".join(f"{name} ({', '.join(on)})" if on else name for name, on in hosts.items())
    outcome = "Dry run: nothing was changed" if dry_run else "hotstate is installed"
    lines = [f"{outcome} in {data['project_root']}, for {clients or 'the plugin'}."]
    lines += _change_lines(data["changes"], "would be " if dry_run else "") or ["  Up to date."]
    lines += dict.fromkeys(data["notices"])
    if dry_run:
        return lines
    if reason_for_off:
        lines.append(f"Every hook is off, so no chat gets the note: {reason_for_off}.")
    else:
        lines += ["", "Each chat will begin with this note:", "", data["note"], ""]
    if off := [f"--{f}" for f in OPTIONAL_FEATURES if any(f not in on for on in hosts.values())]:
        lines.append(f"Some hooks are off. To turn them on: {command} init {' '.join(off)}")
    lines.append(f"To check it: {command} doctor (add --live to test delivery)")
    return lines + [f"One step is left to you: {step}" for step in data["next_steps"]]


def _change_lines(changes: dict[str, str], tense: str) -> list[str]:
    """One line stands for all of the program's files. A worktree gets only their ignore file."""
    listed: dict[str, str] = {}
    for name, how in changes.items():
        folder, inside, file = name.partition(f"/{PROGRAM}/")
        is_program = inside and (file != ".gitignore" or f"{folder}{inside}run" in changes)
        listed.setdefault(f"{folder}{inside} (the program)" if is_program else name, how)
    return [f"  {tense}{how:<8} {name}" for name, how in listed.items()]
