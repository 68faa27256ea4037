"""Install, adopt, upgrade or repair."""

import os
import stat

from hotstate.bundle.context import Context, find_root, locate
from hotstate.bundle.layout import BUNDLE
from hotstate.client_table import CLIENTS, DEFAULT_CLIENT, PROGRAM
from hotstate.clients.interface import setup_of
from hotstate.commands import note
from hotstate.commands.common import installation
from hotstate.commands.common.transaction import save
from hotstate.errors import UserError
from hotstate.fs.files import Folder
from hotstate.install import bundle_files, interpreter, program
from hotstate.install.launch import InstallOptions
from hotstate.install.plan import Plan
from hotstate.json_types import JsonObject
from hotstate.note.invocation import command


def run(
    context: Context, hosts: list[str] | None = None, dry_run: bool = False, **wanted: bool
) -> JsonObject:
    """`wanted` may turn on recall, remind and mcp. What is on already stays on."""
    root, main = context.workspace, installation.main_folder(context)
    plan = Plan(root)
    in_worktree = main != root
    main_plan = Plan(main) if in_worktree else plan
    installed = installation.installed_clients(main_plan)
    named = [CLIENTS[name] for name in dict.fromkeys(hosts or ())]
    clients = named or installed or [DEFAULT_CLIENT]
    _check_folder(plan, main, [client.name for client in clients if client not in installed])
    if not in_worktree or os.path.lexists(os.path.join(root, BUNDLE)):
        bundle_files.install(plan, Folder(os.path.join(root, BUNDLE)))

    python = interpreter.choose(root)
    tag = installation.stored_tag(main_plan) or f"hotstate-{os.urandom(4).hex()}"
    windows_python = interpreter.windows_name(installation.stored_windows_python(main_plan))
    asked = {feature for feature, on in wanted.items() if on}
    features = {}
    # Every installed copy is upgraded, because two versions would each rebuild HOT_STATE.md.
    copies = list(dict.fromkeys(clients + installed))
    for client in copies:
        features[client] = installation.installed_features(main_plan, client)
        if client in clients:
            features[client] |= asked
        options = InstallOptions(tag, features[client], windows_python)
        Folder(root).path(client.program)  # refuses a link: a copy finds its project by its path
        if not in_worktree:
            program.install(plan, client, python, options)
        if client in clients:
            if in_worktree:
                plan.write(f"{client.program}/.gitignore", program.IGNORE_ALL)
            skill = installation.skill_of(client)
            bundle_files.write_unless_edited(plan, skill, program.template("SKILL.md"))
            setup_of(client).install(plan, options, in_worktree)

    data: JsonObject = {
        "project_root": root,
        "hosts": {client.name: sorted(features[client]) for client in clients},
        "changes": plan.changes(),
        "dry_run": dry_run,
        "next_steps": [setup_of(client).NEXT_STEP for client in clients],
        "notices": plan.notices,
    }
    if dry_run:
        return data
    installation.apply(plan)
    if not in_worktree:
        for client in copies:
            program.compile_bytecode(installation.program_of(root, client), python)
    context = locate(root, installation.program_of(main, clients[0]))
    try:
        plan.notices += save(context, "init", lambda draft: {}).data["notices"]
    except UserError as error:  # all is installed, and the hook compiles the note by itself
        plan.notices.append(f"Warning: {error}")
    return data | {"note": note.run(context)["note"], "command": command(context)}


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


def describe(data: JsonObject) -> str:
    changes: dict[str, str] = {}
    for name, how in data["changes"].items():
        folder, inside, _ = name.partition(f"/{PROGRAM}/")
        changes[f"{folder}/{PROGRAM}/ (the program)" if inside else name] = how
    clients = ", ".join(f"{n} ({', '.join(on)})" if on else n for n, on in data["hosts"].items())
    state = "Dry run: nothing was changed" if data["dry_run"] else "hotstate is installed"
    lines = [f"{state} in {data['project_root']}, for {clients}."]
    would = "would be " if data["dry_run"] else ""
    lines += [f"  {would}{how:<8} {name}" for name, how in changes.items()] or ["  Up to date."]
    lines += dict.fromkeys(data["notices"])
    if data["dry_run"]:
        return "\n".join(lines)
    lines += ["", "Each chat will begin with this note:", "", data["note"], ""]
    if not any("remind" in features for features in data["hosts"].values()):
        lines.append("For long tasks, add --remind: it asks the agent to save before it forgets.")
    lines.append(f"To check it: {data['command']} doctor (add --live for proof with Codex)")
    return "\n".join(lines + [f"One step is left to you: {step}" for step in data["next_steps"]])
