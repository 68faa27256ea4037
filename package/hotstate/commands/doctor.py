"""Check installation, trust and store, read-only."""

import contextlib
import os
import shutil
from dataclasses import asdict, replace

from hotstate import __version__, git
from hotstate.bundle.activity import CHATS_FOLDER
from hotstate.bundle.context import Context
from hotstate.bundle.manifest import reason_for_off
from hotstate.bundle.mirror import find_mirror, is_up_to_date
from hotstate.bundle.snapshot import Snapshot
from hotstate.client_table import CLIENTS, Client, guests_of
from hotstate.clients.interface import FAIL, Finding, failure, ok, setup_of, warning
from hotstate.clients.probe import check_hooks, prove
from hotstate.clients.running import InstalledPlugin, running
from hotstate.clients.transcript import local_time
from hotstate.commands.common import installation
from hotstate.commands.common.result import Result
from hotstate.entry import SECRET, UNREADABLE
from hotstate.errors import NothingChanged, UserError
from hotstate.fs.files import Folder, is_link
from hotstate.install import interpreter, packagers, program
from hotstate.install.launch import InstallOptions
from hotstate.install.plan import Plan
from hotstate.json_types import JsonObject
from hotstate.layout import BUNDLE, JOURNAL
from hotstate.memory.store import Store
from hotstate.note import problems
from hotstate.note.compile import overflowing_workstreams
from hotstate.text.secrets import find_secret
from hotstate.text.strings import counted

_REINSTALL = "Run install.py from the release (or `hotstate init`) on this project again."
_FIXES = {
    problems.LOST: "Run `restore`. If it was meant, run that with --accept.",
    problems.CONFLICT_COPY: "Run `import` on it, and then delete it.",
    **dict.fromkeys((problems.FILE_MISSING, problems.OLDER_FORMAT), "Run `init`."),
}


def run(context: Context, live: bool = False) -> Result:
    clients = installation.installed_clients(Plan(context.root))
    plugins, findings, served = installation.installed_plugins(), [], set()
    if not (clients or plugins or context.is_plugin):
        findings.append(failure("hook", "No client has the hook.", _REINSTALL))
    for client, plugin in plugins.items():
        findings.append(_check_plugin(context, client, plugin))
        if findings[-1].fix is None:
            served.add(client)
            own = context.with_program(plugin.program)
            answers = check_hooks(own, client, _install_options(context, client))
            findings.append(replace(answers, check=f"{client.name}: plugin {answers.check}"))
    for client in clients:
        own = context.with_program(installation.program_of(context.root, client))
        for finding in _check_client(context, client, own):
            if client in served and finding.level == FAIL:
                fix = "Nothing is needed. `uninstall` removes the project's own hooks."
                finding = warning(finding.check, f"{finding.message} The plugin stands in.", fix)
            findings.append(_about(client, finding))
        findings += [_about(g, found) for g in guests_of(client) for found in _check_guest(own, g)]
    store = Store(Snapshot(context))
    findings += [*_check_store(store), _check_mirror(store.snapshot), *_check_git(store.snapshot)]
    for client in (client for client in CLIENTS.values() if client.has_own_memory):
        with contextlib.suppress(UserError):  # the checks of the client name a damaged config
            findings += setup_of(client).check_own_memory(context)
    for gap in packagers.find_gaps(context.workspace):
        fix = f"Run `init`, which adds {gap.patterns[0]} to {os.path.basename(gap.path)}."
        findings.append(failure("packages", f"{gap.packager} would pack your private memory.", fix))
    if reason := reason_for_off(context.bundle):
        off = warning("off", f"Every hook is off: {reason}.", "Remove that to switch them on.")
        untested = replace(off, message="Nothing was tested, because every hook is off.")
        return _describe([off, *findings], [untested] if live else None)
    return _describe(findings, _check_delivery(context, clients, plugins) if live else None)


def _about(client: Client, finding: Finding) -> Finding:
    return replace(finding, check=f"{client.name}: {finding.check}")


def _check_delivery(
    context: Context, clients: list[Client], plugins: dict[Client, InstalledPlugin]
) -> list[Finding]:
    """The project's own hook in each client that has one, else the plugin."""
    programs = {client: plugin.program for client, plugin in plugins.items()}
    for client in clients:
        present = [user for user in (client, *guests_of(client)) if shutil.which(user.name)]
        copy = installation.program_of(context.root, client)
        programs |= dict.fromkeys(present or [client], copy)
    findings = []
    for client, folder in programs.items():
        new_chat = context.with_program(folder)
        new_chat.chat = ""
        for found in prove(new_chat, client, _install_options(context, client)):
            is_named = len(programs) == 1 or found.check == client.name
            findings.append(found if is_named else _about(client, found))
    return findings


def _install_options(context: Context, client: Client) -> InstallOptions:
    plan = Plan(context.root)
    tag = installation.stored_tag(plan) or "hotstate-00000000"
    windows_python = installation.stored_windows_python(plan) or interpreter.windows_name("")
    return InstallOptions(tag, installation.installed_features(plan, client), windows_python)


def _check_client(context: Context, client: Client, own: Context) -> list[Finding]:
    """`own` is the context of the client's copy of the program."""
    setup, main, findings = setup_of(client), context.root, []
    needed = os.path.join(context.workspace, client.worktree_needs)
    if main != context.workspace and not os.path.exists(needed):
        message = f"This worktree lacks {client.folder}/, or our part of it."
        findings.append(failure("worktree", message, "Run `init` in this worktree."))
    try:
        findings += _check_program(own.program, main)
        options = _install_options(context, client)
        findings.append(_check_hook(client, Plan(main), options))
        if findings[-1].level != FAIL and os.path.isdir(own.program):
            findings.append(check_hooks(own, client, options))
        findings += setup.diagnose(context, Plan(main))
        findings += [ok(topic, text) for topic, text in setup.advice(own).items()]
    except UserError as error:
        cause = error.cause if isinstance(error, NothingChanged) else str(error)
        findings.append(failure("settings", cause, "Fix that file, then run `init`."))
    return findings


def _check_guest(context: Context, guest: Client) -> list[Finding]:
    findings = [ok("hook", f"{guest.title} runs the hooks of {guest.host.title}, if you use it.")]
    try:
        if shutil.which(guest.name) or os.path.isdir(guest.home()):
            findings += setup_of(guest).diagnose(context, Plan(context.root))
    except UserError as error:
        findings.append(warning("settings", str(error), "Fix that file."))
    return findings


def _check_plugin(context: Context, client: Client, plugin: InstalledPlugin) -> Finding:
    check = f"{client.name}: plugin"
    if not os.path.isfile(os.path.join(plugin.program, "hotstate", "template", "run.py")):
        return failure(check, "Its files are missing.", f"Install it again in {client.title}.")
    if not plugin.is_approved:
        message = f"Its session hook is not trusted, so {client.title} skips it."
        return failure(check, message, "Approve the hotstate hooks in /hooks.")
    try:
        is_trusted = running(client).trusts(context)
    except UserError as error:
        return failure(check, str(error), "Fix that file.")
    if not is_trusted:
        fix = f"Start {client.title} in the project's root, and trust it when asked."
        return failure(check, "It serves only trusted projects, and this one is not.", fix)
    message = "It is installed, and this project is trusted."
    if client.trusts_by_position:
        message += " Only /hooks shows whether you approved this version of its hooks."
    return ok(check, message)


def _check_program(copy: str, project: str) -> list[Finding]:
    if not os.path.isfile(os.path.join(copy, "run.py")):
        return [failure("program", "The program is missing.", _REINSTALL)]
    findings = [ok("program", "The program is as it was installed.")]
    if altered := program.altered(copy):
        names = ", ".join(altered[:5])
        findings = [failure("program", f"The program was altered: {names}.", _REINSTALL)]
    recorded = os.fsdecode(Folder(copy).read(program.PYTHON) or b"").strip()
    if recorded and interpreter.probe_python([recorded]):
        if not program.is_compiled_for(copy, recorded):
            message = "The program was compiled for another Python, so every hook is slower."
            return [*findings, warning("python", message, "Run `init`.")]
        return [*findings, ok("python", "The recorded interpreter runs.")]
    if any(interpreter.probe_python([path]) for path in interpreter.on_path(project)):
        message = "The recorded interpreter is gone or too old; the hook falls back to PATH."
        return [*findings, warning("python", message, "Run `init` to record a new one.")]
    message = "There is no supported interpreter: none that is recorded or on PATH is 3.11+."
    return [*findings, failure("python", message, "Install Python 3.11 or later, then run `init`.")]


def _check_hook(client: Client, plan: Plan, options: InstallOptions) -> Finding:
    """The hook is right if `init` would leave it as it is."""
    setup_of(client).install(plan, options, False)
    file = client.hook_file
    if plan.read(file) != Plan(plan.root).read(file):
        cause = "our hook is missing, changed or another project's"
        if Plan(plan.root).read_text(file).has_bom:
            cause = "the text has a BOM, so the client can't read it"
        return failure("hook", f"In {file} {cause}.", "Run `init` to repair it.")
    return ok("hook", f"Configured in {file}.")


def _check_store(store: Store) -> list[Finding]:
    context = store.context
    findings = [_finding_for(p) for p in problems.find_problems(store) if p.kind != UNREADABLE]
    if any(entry.holds_edits for entry in store.live()):
        with contextlib.suppress(UserError):  # the checks of the client name a damaged config
            findings += installation.edit_hook_findings(context)
    if workstreams := overflowing_workstreams(store):
        whose = counted(len(workstreams), "task")
        message = f"Policies and pins overflow the note of {whose}."
        fix = "Merge or forget some, or give a --path to those that are for some files only."
        findings.append(warning("note", message, fix))
    folders = (os.path.join(context.bundle.root, name) for name in ("", "runtime", CHATS_FOLDER))
    if any(os.path.isdir(folder) and not os.access(folder, os.W_OK) for folder in folders):
        fix = "Make it writable; in a sandbox, start the client in the project's root or use MCP."
        findings.append(warning("store", f"{BUNDLE} can't be written from here.", fix))
    for name in ("runtime", CHATS_FOLDER):
        path = os.path.join(context.bundle.root, name)
        if os.path.lexists(path) and (is_link(path) or not os.path.isdir(path)):
            message = f"{name} is not a plain folder, so the prompt and tool hooks fail."
            findings.append(failure("store", message, f"Delete {BUNDLE}/{name}."))
    count = counted(len(store.live()), "entry", "entries")
    return findings or [ok("store", f"{count}, all readable.")]


def _finding_for(problem: problems.Problem) -> Finding:
    if problem.entry is None:
        fix = _FIXES.get(problem.kind, "Fix that file.")
        return failure("store", f"{problem.file} {problem.detail}.", fix)
    if problem.kind == SECRET:
        fix = f"Revoke it, then run `forget {problem.entry.id} --purge`."
        own_words = f"{problem.entry.text} {problem.entry.meta}"
        if problem.file.startswith("state/") or not find_secret(own_words):
            fix = "Revoke it, then delete it from that line, or from the heading above it."
        return failure("secret", f"{problem.location} seems to hold a secret.", fix)
    fix = "Delete the wrong version from the file."
    if problem.entry.stored_id and not problem.entry.parse_error:
        fix = f"Give the right text with `edit {problem.entry.id} --text TEXT`."
    return warning("conflict", f"{problem.location} conflicts with another version.", fix)


def _check_mirror(snapshot: Snapshot) -> Finding:
    mirror, check = find_mirror(snapshot.context), "mirror"
    if mirror is None:
        return ok(check, f"There is none outside a git repository: back up {BUNDLE} yourself.")
    made = local_time(mirror.modified(JOURNAL))
    if made and is_up_to_date(mirror, snapshot.context.bundle) and snapshot.is_journalled():
        return ok(check, f"It is up to date (last changed {made}).")
    state = f"It is behind: it was last refreshed {made}." if made else "There is none yet."
    fix = "Run `build` outside any sandbox. The prompt and tool hooks also refresh it."
    return warning(check, state, fix)


def _check_git(snapshot: Snapshot) -> list[Finding]:
    context = snapshot.context
    if context.checkout and not git.ask(context.root, "rev-parse", "--git-dir"):
        message = "Git does not answer, so doctor could not check that private files are ignored."
        return [warning("git", message, "Run `git status`, and fix what it says.")]
    exposed = git.exposed_files(context.root)
    if snapshot.branch_files or not exposed:  # the note names an old branch's files
        return []
    message = f"Git tracks, or would add, {counted(len(exposed), 'private file')} of the memory."
    fix = f"Run `init`, then in the project's root `{git.UNTRACK}`, and commit."
    return [failure("git", message, fix)]


def _describe(findings: list[Finding], live: list[Finding] | None) -> Result:
    """`live` is None without --live."""
    lines = [f"hotstate {__version__}. Configured (your client was not started):"]
    lines += map(str, findings)
    if live is None:
        lines.append("Delivery was not tested. `doctor --live` tests it.")
    else:
        how = "your client, a mock model, a throwaway home that trusts the hook"
        lines += [f"Seen running ({how}):", *map(str, live)]
    is_ok = all(finding.level != FAIL for finding in findings + (live or []))
    data: JsonObject = {"version": __version__, "findings": list(map(asdict, findings))}
    data["live"] = None if live is None else list(map(asdict, live))
    return Result(lines, data | {"ok": is_ok}, ok=is_ok)
