"""What `init`, `uninstall` and `doctor` need to know about an existing installation."""

import contextlib
import os
import re

from hotstate import git
from hotstate.bundle.checkout import ancestors
from hotstate.bundle.context import Context
from hotstate.client_table import CLIENTS, HOSTS, TAG, Client
from hotstate.clients.interface import Finding, setup_of, warning
from hotstate.clients.running import InstalledPlugin, running
from hotstate.commands.common.transaction import DENIED
from hotstate.errors import NothingChanged, UserError
from hotstate.event_table import CUES, EDIT_EVENT, FEATURES_FILE
from hotstate.install.plan import Plan
from hotstate.install.settings import has_server

SKILL = "skills/supplementary-memory/SKILL.md"  # among the templates
_HOOK_FILES = [client.hook_file for client in HOSTS]
_NOT_APPROVED = "is not approved", "Approve it in /hooks."


def skill_of(client: Client) -> str:
    return f"{client.skills_folder}/supplementary-memory/SKILL.md"


def program_of(root: str, client: Client) -> str:
    return os.path.join(root, *client.program.split("/"))


def installed_clients(plan: Plan) -> list[Client]:
    has_copy = [client for client in HOSTS if os.path.isdir(program_of(plan.root, client))]
    return [c for c in HOSTS if c in has_copy or _first_match(plan, TAG, [c.hook_file])]


def installed_features(plan: Plan, client: Client) -> set[str]:
    """The features that are on.

    Features can share an event, so the hook entries alone can't always say. The list beside the
    program can, but a new clone does not have it yet.
    """
    features = setup_of(client.host).features(plan)
    listed = plan.read_text(f"{client.program}/{FEATURES_FILE}")
    if plan.read(client.hook_file) is None:  # it was deleted, and `init` will write it again
        features = set(listed.text.split())
    elif listed.data is not None:
        features &= set(listed.text.split())
    return features | {"mcp"} if has_server(plan, client.host) else features


def stored_tag(plan: Plan) -> str:
    """The project's tag. It is "" if there is none, or if a project above has the same one."""
    # A teammate may have committed a tag, so shared files come before personal ones.
    shared = [client.hook_file for client in HOSTS if not client.hook_file_is_personal]
    servers = [name for client in CLIENTS.values() for name in client.server_files]
    found = _first_match(plan, TAG, [*shared, *servers, *_HOOK_FILES])
    for name in shared if not found else ():  # a sparse checkout has it only in git's index
        tracked = git.output(plan.root, "cat-file", "blob", f":./{name}").decode(errors="replace")
        found = found or "".join(re.findall(TAG, tracked)[:1])
    for folder in ancestors(plan.root)[1:]:
        if found and _first_match(Plan(folder), found, _HOOK_FILES):
            return ""
    return found


def stored_windows_python(plan: Plan) -> str:
    return _first_match(plan, r'(?<=")(?:py -3|python3?)(?= -I -S -B -c )', _HOOK_FILES)


def apply(plan: Plan) -> None:
    try:
        plan.apply()
    except OSError as error:
        advice = "Free some disk space or fix that path, then try again."
        if error.errno in DENIED:
            advice = (
                "In an agent's sandbox the client's own folders are read-only: ask the user to "
                "approve running this one command outside the sandbox (escalated permissions), "
                "or to run it in their own terminal."
            )
        raise NothingChanged(f"Can't write {error.filename} ({error.strerror}).", advice) from error


def _first_match(plan: Plan, pattern: str, names: list[str]) -> str:
    for name in names:
        with contextlib.suppress(UserError):  # only the client that owns the file needs to read it
            if match := re.search(pattern, plan.read_text(name).text):
                return match[0]
    return ""


def installed_plugins() -> dict[Client, InstalledPlugin]:
    plugins = {}
    for client in CLIENTS.values():
        with contextlib.suppress(UserError):  # the checks of the client name a damaged config
            if plugin := running(client).installed_plugin():
                plugins[client] = plugin
    return plugins


def edit_hook_findings(context: Context) -> list[Finding]:
    """What keeps `--before edit` from holding the edits of a client."""
    plan, plugins = Plan(context.root), installed_plugins()
    faults = {c: _NOT_APPROVED for c, p in plugins.items() if p.is_approved and not p.holds_edits}
    for client in installed_clients(plan):
        if client in plugins or (context.is_plugin and context.client is client):
            continue  # the plugin has that hook
        if CUES not in installed_features(plan, client):
            faults[client] = "is missing", "Run `init --cues` outside any sandbox."
            continue
        findings = setup_of(client).diagnose(context, plan)
        if any(finding.fix and EDIT_EVENT in finding.message for finding in findings):
            faults[client] = _NOT_APPROVED
    return [
        warning(f"{client.name}: edits", f"{client.title}'s hook for `--before edit` {fault}.", fix)
        for client, (fault, fix) in faults.items()
    ]
