"""Remove what `init` added, and keep the memory."""

from hotstate.bundle.context import Context
from hotstate.bundle.layout import BUNDLE
from hotstate.client_table import PROGRAM
from hotstate.clients.interface import setup_of
from hotstate.commands.common import installation
from hotstate.install import bundle_files, git, program
from hotstate.install.plan import Plan
from hotstate.json_types import JsonObject


def run(context: Context) -> JsonObject:
    plan = Plan(context.workspace)
    hosts = installation.installed_clients(plan)
    for client in hosts:
        setup_of(client).uninstall(plan)
        bundle_files.write_unless_edited(plan, installation.skill_of(client), None)
        program.uninstall(plan, client)
    if installation.main_folder(context) != context.workspace:  # these came by git, not by init
        plan.keep(git.ask(plan.root, "ls-files"))
        plan.notices.append("This is a linked worktree: the main checkout's installation stays.")
    changes = {name: how for name, how in plan.changes().items() if PROGRAM not in name}
    installation.apply(plan)
    return {"hosts": [c.name for c in hosts], "changes": changes, "notices": plan.notices}


def describe(data: JsonObject) -> str:
    if not data["hosts"]:
        return "hotstate is not installed here. Nothing was changed."
    lines = [f"Removed hotstate for {', '.join(data['hosts'])}. Your memory stays in {BUNDLE}/."]
    lines += [f"  {how:<8} {name}" for name, how in data["changes"].items()]
    return "\n".join([*lines, *dict.fromkeys(data["notices"])])
