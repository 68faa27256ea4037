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
from hotstate.client_table import Client, guests_of
from hotstate.clients.interface import guest_setup_of, own_memory_findings, setup_of
from hotstate.clients.plugin import InstalledPlugin, plugin_support_of
from hotstate.clients.probe import check_hooks, prove
from hotstate.clients.transcript import local_time
from hotstate.commands.common import installation
from hotstate.commands.common.result import Result
from hotstate.entry import SECRET, UNREADABLE, Entry
from hotstate.errors import NothingChanged, UserError
from hotstate.fs.files import Folder, is_link
from hotstate.install import interpreter, packagers, program
from hotstate.install.finding import FAIL, Finding, failure, ok, warning
from hotstate.install.launch import InstallOptions
from hotstate.install.plan import Plan
from hotstate.json_types import JsonObject
from hotstate.layout import BUNDLE, JOURNAL
from hotstate.memory.store import Store
from hotstate.note.compile import compile_note, overflowing_workstreams
from hotstate.note.problems import CONFLICT_COPY, FILE_MISSING, LOST, OLDER_FORMAT, Problem
from hotstate.text.secrets import find_secret
from hotstate.text.strings import counted

_REINSTALL = "Run install.py from the release (or `hotstate init`) on this project again."


def run(context: Context, live: bool = False) -> Result:
    main = context.main_folder
    clients = installation.installed_clients(Plan(main))
    plugins = installation.installed_plugins()
    findings = []
    if not (clients or plugins or context.is_plugin):
        findings.append(failure("hook", "No client has the hook.", _REINSTALL))
    served = set()
    for client, plugin in plugins.items():
        findings.append(_check_plugin(context, client, plugin))
        if findings[-1].fix is None:
            served.add(client)
            own = context.with_program(plugin.program)
            answers = check_hooks(own, client, _install_options(Plan(main), client))
            findings.append(replace(answers, check=f"{client.name}: plugin {answers.check}"))
    for client in clients:
        for finding in _check_client(context, client, main):
            if client in served and finding.level == FAIL:
                fix = "Nothing is needed. `uninstall` removes the project's own hooks."
                finding = warning(finding.check, f"{finding.message} The plugin stands in.", fix)
            findings.append(replace(finding, check=f"{client.name}: {finding.check}"))
        for guest in guests_of(client):
            findings += _check_guest(
                context.with_program(installation.program_of(main, client)), guest
            )
    findings += _check_store(context) + _check_mirror(context) + _check_git(context)
    with contextlib.suppress(UserError):  # the checks of the client name a damaged config
        findings += own_memory_findings(context)
    for gap in packagers.find_gaps(context.workspace):
        fix = f"Run `init`, which adds {gap.patterns[0]} to {os.path.basename(gap.path)}."
        findings.append(failure("packages", f"{gap.packager} would pack your private memory.", fix))
    if reason := reason_for_off(context.bundle):
        off = warning("off", f"Every hook is off: {reason}.", "Remove that to switch them on.")
        untested = replace(off, message="Nothing was tested, because every hook is off.")
        return _describe([off, *findings], [untested] if live else None)
    return _describe(findings, _check_delivery(context, main, plugins) if live else None)


def _check_plugin(context: Context, client: Client, plugin: InstalledPlugin) -> Finding:
    check = f"{client.name}: plugin"
    if not os.path.isfile(os.path.join(plugin.program, "hotstate", "template", "run.py")):
        return failure(check, "Its files are missing.", f"Install it again in {client.title}.")
    if not plugin.is_approved:
        message = f"Its session hook is not trusted, so {client.title} skips it."
        return failure(check, message, "Approve the hotstate hooks in /hooks.")
    try:
        is_trusted = plugin_support_of(client).trusts(context)
    except UserError as error:
        return failure(check, str(error), "Fix that file.")
    if not is_trusted:
        fix = f"Start {client.title} in the project's root, and trust it when asked."
        return failure(check, "It serves only trusted projects, and this one is not.", fix)
    again = " After an upgrade, approve its hooks again." if client.trusts_by_position else ""
    return ok(check, f"It is installed, and this project is trusted.{again}")


def _check_delivery(
    context: Context, main: str, plugins: dict[Client, InstalledPlugin]
) -> list[Finding]:
    """The project's own hook in each client that has one, else the plugin."""
    programs = {client: plugin.program for client, plugin in plugins.items()}
    for client in installation.installed_clients(Plan(main)):
        present = [user for user in (client, *guests_of(client)) if shutil.which(user.name)]
        programs |= dict.fromkeys(present or [client], installation.program_of(main, client))
    findings = []
    for client, folder in programs.items():
        new_chat = context.with_program(folder)
        new_chat.chat = ""
        for found in prove(new_chat, client, _install_options(Plan(main), client)):
            is_named = len(programs) == 1 or found.check == client.name
            findings.append(
                found if is_named else replace(found, check=f"{client.name}: {found.check}")
            )
    return findings


def _install_options(plan: Plan, client: Client) -> InstallOptions:
    return InstallOptions(
        installation.stored_tag(plan) or "hotstate-00000000",
        installation.installed_features(plan, client),
        installation.stored_windows_python(plan) or interpreter.windows_name(""),
    )


def _check_client(context: Context, client: Client, main: str) -> list[Finding]:
    setup = setup_of(client)
    findings = []
    needed = os.path.join(context.workspace, setup.WORKTREE_NEEDS)
    if main != context.workspace and not os.path.exists(needed):
        message = f"This worktree lacks {client.folder}/, or our part of it."
        findings.append(failure("worktree", message, "Run `init` in this worktree."))
    own = context.with_program(installation.program_of(main, client))
    try:
        findings += _check_program(own.program, main)
        findings.append(_check_hook(client, Plan(main)))
        if findings[-1].level != FAIL and os.path.isdir(own.program):
            findings.append(check_hooks(own, client, _install_options(Plan(main), client)))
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
            findings += guest_setup_of(guest).diagnose(context)
    except UserError as error:
        findings.append(warning("settings", str(error), "Fix that file."))
    return [replace(finding, check=f"{guest.name}: {finding.check}") for finding in findings]


def _check_program(copy: str, project: str) -> list[Finding]:
    if not os.path.isfile(os.path.join(copy, "run.py")):
        return [failure("program", "The program is missing.", _REINSTALL)]
    findings = [ok("program", "The program is as it was installed.")]
    if altered := program.altered(copy):
        findings = [
            failure("program", f"The program was altered: {', '.join(altered[:5])}.", _REINSTALL)
        ]
    recorded = os.fsdecode(Folder(copy).read(program.PYTHON) or b"").strip()
    if recorded and interpreter.probe_python([recorded]):
        if not program.is_compiled_for(copy, recorded):
            message = "The program was compiled for another Python, so every hook is slower."
            return [*findings, warning("python", message, "Run `init`.")]
        return [*findings, ok("python", "The recorded interpreter runs.")]
    if any(interpreter.probe_python([path]) for path in interpreter.on_path(project)):
        message = "The recorded interpreter is gone or too old; the hook falls back to PATH."
        return [*findings, warning("python", message, "Run `init` to record a new one.")]
    message = (
        "There is no supported interpreter: neither the recorded one nor one on PATH is 3.11+."
    )
    return [*findings, failure("python", message, "Install Python 3.11 or later, then run `init`.")]


def _check_hook(client: Client, plan: Plan) -> Finding:
    """The hook is right if `init` would leave it as it is."""
    options = _install_options(plan, client)
    setup_of(client).install(plan, options, False)
    file = client.hook_file
    if plan.read(file) != Plan(plan.root).read(file):
        cause = "our hook is missing, changed or another project's"
        if Plan(plan.root).read_text(file).has_bom:
            cause = "the text has a BOM, so the client can't read it"
        return failure("hook", f"In {file} {cause}.", "Run `init` to repair it.")
    return ok("hook", f"Configured in {file}.")


def _check_store(context: Context) -> list[Finding]:
    store = Store(Snapshot(context))
    note = compile_note(store)
    findings = [_finding_for(problem) for problem in note.problems if problem.kind != UNREADABLE]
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


def _finding_for(problem: Problem) -> Finding:
    if problem.kind in (LOST, CONFLICT_COPY):
        fix = "Run `restore`. If it was meant, run that with --accept."
        if problem.kind == CONFLICT_COPY:
            fix = "Run `import` on it, and then delete it."
        return failure("store", f"{problem.file} {problem.detail}.", fix)
    if problem.entry is None:
        fix = "Run `init`." if problem.kind in (FILE_MISSING, OLDER_FORMAT) else "Fix that file."
        return failure("store", f"{problem.file} {problem.detail}.", fix)
    if problem.kind == SECRET:
        fix = f"Revoke it, then run `forget {problem.entry.id} --purge`."
        if problem.file.startswith("state/") or not find_secret(_own_words(problem.entry)):
            fix = "Revoke it, then delete it from that line, or from the heading above it."
        return failure("secret", f"{problem.location} seems to hold a secret.", fix)
    fix = "Delete the wrong version from the file."
    if problem.entry.stored_id and not problem.entry.parse_error:
        fix = f"Give the right text with `edit {problem.entry.id} --text TEXT`."
    return warning("conflict", f"{problem.location} conflicts with another version.", fix)


def _check_mirror(context: Context) -> list[Finding]:
    mirror, check = find_mirror(context), "mirror"
    if mirror is None:
        return [ok(check, f"There is none outside a git repository: back up {BUNDLE} yourself.")]
    made = local_time(mirror.modified(JOURNAL))
    if made and is_up_to_date(mirror, context.bundle) and Snapshot(context).is_journalled():
        return [ok(check, f"It is up to date (last changed {made}).")]
    state = f"It is behind: it was last refreshed {made}." if made else "There is none yet."
    fix = "Run `build` outside any sandbox. The prompt and tool hooks also refresh it."
    return [warning(check, state, fix)]


def _own_words(entry: Entry) -> str:
    return f"{entry.text} {entry.meta}"


def _check_git(context: Context) -> list[Finding]:
    if context.checkout and not git.ask(context.root, "rev-parse", "--git-dir"):
        message = (
            "Git does not answer here, so doctor could not check that private files are ignored."
        )
        return [warning("git", message, "Run `git status`, and fix what it says.")]
    exposed = git.exposed_files(context.root)
    if Snapshot(context).branch_files:  # the note says so, and nothing is written to them
        return []
    if not exposed:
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
