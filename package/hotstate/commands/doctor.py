"""Check installation, trust and store, read-only."""

import os

from hotstate import __version__
from hotstate.bundle.context import Place
from hotstate.bundle.layout import BUNDLE, DEFAULT_WORKSTREAM, KIND_FILES, state_file
from hotstate.bundle.sources import MISSING, Sources
from hotstate.clients import HOSTS, Host
from hotstate.commands.common import installation
from hotstate.errors import Refusal
from hotstate.fs.files import Folder
from hotstate.install import git, interpreter, program
from hotstate.install.finding import failure, ok, warning
from hotstate.install.launch import Wiring
from hotstate.install.plan import Plan
from hotstate.json_types import Data
from hotstate.markdown.entry import CONFLICT, SECRET
from hotstate.memory.state import hold_of
from hotstate.memory.store import Store
from hotstate.note.body import Body
from hotstate.text.dates import today
from hotstate.text.strings import counted

_REINSTALL = "Run install.py from the release (or `hotstate init`) on this project again."


def run(place: Place, live: bool = False) -> Data:
    main = installation.main_folder(place)
    hosts = installation.installed_hosts(Plan(main))
    findings = [] if hosts else [failure("hook", "No client has the hook.", _REINSTALL)]
    for name in hosts:
        found = _check_host(place, name, main)
        findings += [finding | {"check": f"{name}: {finding['check']}"} for finding in found]
    findings += _check_store(place) + _check_git(place)
    data: Data = {"version": __version__, "findings": findings, "live": None}
    if live:
        from hotstate.clients.codex.live_check import prove

        data["live"] = prove(
            place, installation.program_of(main, HOSTS["codex"]), _wiring(Plan(main))
        )
    return data | {"ok": all(f["level"] != "FAIL" for f in findings + (data["live"] or []))}


def _wiring(plan: Plan, features: set[str] | None = None) -> Wiring:
    python = installation.stored_windows_python(plan) or interpreter.windows_name("")
    return Wiring(installation.stored_tag(plan) or "hotstate-00000000", features or set(), python)


def _check_host(place: Place, name: str, main: str) -> list[Data]:
    host = HOSTS[name]
    findings = []
    if main != place.workspace and not _is_ready(host, place.workspace):
        fix = "Run `init` in this worktree."
        findings.append(
            failure("worktree", f"This worktree lacks {host.FOLDER}/, or our part of it.", fix)
        )
    try:
        findings += _check_program(installation.program_of(main, host), main)
        findings.append(_check_hook(host, Plan(main)))
        findings += host.diagnose(place, Plan(main))
    except Refusal as error:
        cause = str(error).partition(" Nothing was changed")[0]
        findings.append(failure("settings", cause, "Mend that file, then run `init`."))
    return findings


def _is_ready(host: Host, worktree: str) -> bool:
    needed = host.FOLDER if host is HOSTS["codex"] else host.CONFIG
    return os.path.exists(os.path.join(worktree, needed))


def _check_program(copy: str, project: str) -> list[Data]:
    if not os.path.isfile(os.path.join(copy, "run.py")):
        return [failure("program", "The program is missing.", _REINSTALL)]
    findings = [ok("program", "The program is as it was installed.")]
    if altered := program.altered(copy):
        findings = [
            failure("program", f"The program was altered: {', '.join(altered[:5])}.", _REINSTALL)
        ]
    recorded = os.fsdecode(Folder(copy).read(program.PYTHON) or b"").strip()
    if recorded and interpreter.is_fit([recorded]):
        return [*findings, ok("python", "The recorded interpreter runs.")]
    if any(interpreter.is_fit([path]) for path in interpreter.on_path(project)):
        message = "The recorded interpreter is gone or unfit; the hook falls back to PATH."
        return [*findings, warning("python", message, "Run `init` to record a new one.")]
    message = "There is no fit interpreter: neither the recorded one nor one on PATH is 3.11+."
    return [*findings, failure("python", message, "Install Python 3.11 or later, then run `init`.")]


def _check_hook(host: Host, plan: Plan) -> Data:
    """The hook is right if `init` would leave it as it is."""
    host.install(plan, _wiring(plan, host.features(plan)), False)
    if plan.read(host.CONFIG) != Plan(plan.root).read(host.CONFIG):
        message = (
            f"In {host.CONFIG} our hook is missing, changed or another project's; or it has a BOM."
        )
        return failure("hook", message, "Run `init` to repair it.")
    return ok("hook", f"Configured in {host.CONFIG}.")


def _check_store(place: Place) -> list[Data]:
    store = Store(Sources(place))
    findings = [
        failure("store", f"{name} {why}.", "Run `init`." if why == MISSING else "Mend that file.")
        for name, why in store.faults().items()
    ]
    held = [(KIND_FILES[entry.kind], entry, entry.hold) for entry in store.entries]
    for workstream in store.sources.workstreams():
        entries = store.state(workstream).document.entries
        held += [(state_file(workstream), entry, hold_of(entry)) for entry in entries]
    for name, entry, hold in held:
        where = f"{name} line {entry.start + 1}"
        if hold == SECRET:
            fix = f"Revoke it, then delete the line or run `forget {entry.id} --purge`."
            findings.append(failure("secret", f"{where} seems to hold a secret.", fix))
        elif hold == CONFLICT:
            fix = "Keep one version: `edit FRAGMENT --confirm`, or edit the file."
            findings.append(warning("conflict", f"{where} conflicts with another version.", fix))
    if Body(store, DEFAULT_WORKSTREAM, today()).overflow:
        findings.append(
            warning("note", "Policies and pins overflow the note.", "Merge or forget some.")
        )
    if os.path.isdir(place.bundle.root) and not os.access(place.bundle.root, os.W_OK):
        fix = "Make it writable; in a sandbox, start the client in the project's root or use MCP."
        findings.append(warning("store", f"{BUNDLE} can't be written from here.", fix))
    return findings or [
        ok("store", f"{counted(len(store.live()), 'entry', 'entries')}, all readable.")
    ]


def _check_git(place: Place) -> list[Data]:
    exposed = git.exposed_files(place.root)
    if not exposed:
        return []
    message = f"Git tracks, or would add, {counted(len(exposed), 'private file')} of the memory."
    fix = f"Run `init`, then `git rm -r --cached {BUNDLE}`. To track the team's part, run `share`."
    return [failure("git", message, fix)]


def describe(data: Data) -> str:
    lines = [f"hotstate {data['version']}. Configured (read from files, not seen running):"]
    lines += _finding_lines(data["findings"])
    if data["live"] is None:
        lines.append("Delivery was not tested. `doctor --live` proves it with Codex.")
    else:
        lines.append(
            "Seen running (your Codex, a mock model, a throwaway home that trusts the hook):"
        )
        lines += _finding_lines(data["live"])
    return "\n".join(lines)


def _finding_lines(findings: list[Data]) -> list[str]:
    lines = []
    for finding in findings:
        lines.append(f"{finding['level']:<8} {finding['check']}: {finding['message']}")
        lines += [f"{'':<8} Fix: {finding['fix']}"] if finding["fix"] else []
    return lines
