"""Remove what `init` added, and keep the memory."""

from hotstate.bundle.context import PROGRAM, Place
from hotstate.bundle.layout import BUNDLE
from hotstate.clients import HOSTS
from hotstate.commands.common import installation
from hotstate.install import bundle_files, git, program
from hotstate.install.plan import Plan
from hotstate.json_types import Data


def run(place: Place) -> Data:
    plan = Plan(place.workspace)
    hosts = installation.installed_hosts(plan)
    for name in hosts:
        host = HOSTS[name]
        host.uninstall(plan)
        bundle_files.write_sealed(plan, installation.skill_of(host), None)
        program.uninstall(plan, host.FOLDER)
    if installation.main_folder(place) != place.workspace:  # these came by git, not by init
        plan.keep(git.ask(plan.root, "ls-files"))
        plan.notices.append("This is a linked worktree: the main checkout's installation stays.")
    changes = {name: how for name, how in plan.changes().items() if PROGRAM not in name}
    installation.apply(plan)
    return {"hosts": hosts, "changes": changes, "notices": plan.notices}


def describe(data: Data) -> str:
    if not data["hosts"]:
        return "hotstate is not installed here. Nothing was changed."
    lines = [f"Removed hotstate for {', '.join(data['hosts'])}. Your memory stays in {BUNDLE}/."]
    lines += [f"  {how:<8} {name}" for name, how in data["changes"].items()]
    return "\n".join([*lines, *dict.fromkeys(data["notices"])])
