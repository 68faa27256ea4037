"""Remove what `init` added, and keep the memory."""

from dataclasses import dataclass

from hotstate import git
from hotstate.bundle.context import Context
from hotstate.client_table import PROGRAM
from hotstate.clients.interface import setup_of
from hotstate.commands.common import installation
from hotstate.commands.common.render import with_notices
from hotstate.commands.common.result import Result
from hotstate.install import bundle_files, program
from hotstate.install.plan import Plan
from hotstate.json_types import JsonObject
from hotstate.layout import BUNDLE
from hotstate.upgrade import merge_driver


@dataclass(frozen=True)
class Uninstalled(Result):
    clients: list[str]
    changes: dict[str, str]
    notices: list[str]

    def to_json(self) -> JsonObject:
        return {"hosts": self.clients, "changes": self.changes, "notices": self.notices}

    def describe(self) -> str:
        if not self.clients:
            return "hotstate is not installed here. Nothing was changed."
        lines = [f"Removed hotstate for {', '.join(self.clients)}. Your memory stays in {BUNDLE}/."]
        lines += [f"  {how:<8} {name}" for name, how in self.changes.items()]
        return with_notices(lines, self.notices)


def run(context: Context) -> Uninstalled:
    plan = Plan(context.workspace)
    clients = installation.installed_clients(plan)
    for client in clients:
        setup_of(client).uninstall(plan)
        bundle_files.write_unless_edited(plan, installation.skill_of(client), None)
        program.uninstall(plan, client)
    if installation.main_folder(context) != context.workspace:
        plan.discard_changes(
            git.ask(plan.root, "ls-files")
        )  # git put these in the worktree, not `init`
        plan.notices.append("This is a linked worktree: the main checkout's installation stays.")
    changes = {name: how for name, how in plan.changes().items() if PROGRAM not in name}
    installation.apply(plan)
    if installation.main_folder(context) == context.workspace:
        plan.notices += merge_driver.remove(context)
    return Uninstalled([client.name for client in clients], changes, plan.notices)
