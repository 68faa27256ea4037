"""Remove what `init` added, and keep the memory."""

from hotstate import git
from hotstate.bundle.context import Context
from hotstate.client_table import PROGRAM
from hotstate.clients.interface import setup_of
from hotstate.commands.common import installation
from hotstate.commands.common.result import Result
from hotstate.install import program
from hotstate.install.plan import Plan
from hotstate.layout import BUNDLE
from hotstate.upgrade import merge_driver


def run(context: Context) -> Result:
    plan = Plan(context.workspace)
    clients = installation.installed_clients(plan)
    for client in clients:
        setup_of(client).uninstall(plan)
        program.write_unless_edited(plan, installation.skill_of(client), None)
        program.uninstall(plan, client)
    if context.is_in_worktree:  # git put the tracked files there, not `init`
        plan.discard_changes(git.ask(plan.root, "ls-files"))
        plan.notices.append("This is a linked worktree: the main checkout's installation stays.")
    changes = {name: how for name, how in plan.changes(plan.root).items() if PROGRAM not in name}
    installation.apply(plan)
    if not context.is_in_worktree:
        plan.notices += merge_driver.remove(context)
    names = [client.name for client in clients]
    lines = [f"Removed hotstate for {', '.join(names)}. Your memory stays in {BUNDLE}/."]
    lines += [f"  {how:<8} {name}" for name, how in changes.items()]
    lines = lines if clients else ["hotstate is not installed here. Nothing was changed."]
    return Result(lines, {"hosts": names, "changes": changes}, plan.notices)
