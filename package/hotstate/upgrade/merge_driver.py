"""Remove the merge driver that releases 1.1 and 1.2 registered in git's own folder."""

import os
import re

from hotstate import git
from hotstate.bundle.context import Context
from hotstate.fs.atomic import write_copy
from hotstate.fs.files import Folder
from hotstate.text.strings import short_hash

_ATTRIBUTES = "info/attributes"


def remove(context: Context) -> list[str]:
    """Each package of a monorepo had a driver of its own."""
    checkout = context.checkout
    if not checkout or not checkout.common:
        return []
    folder = context.workspace[len(checkout.top) :].replace(os.sep, "/")
    name = f"hotstate-{short_hash(folder)}" if folder else "hotstate"
    repository = Folder(checkout.common)
    old = repository.read_if_possible(_ATTRIBUTES)
    new = re.sub(rb"(?m)^.* merge=%s\r?$\n?" % name.encode(), b"", old)
    if new != old:
        try:
            write_copy(repository, _ATTRIBUTES, new or None)
        except OSError:
            return ["Git still names the old merge driver. Run `init` outside the sandbox."]
    if f'[merge "{name}"]'.encode() in repository.read_if_possible("config"):
        git.ask(context.workspace, "config", "--local", "--remove-section", f"merge.{name}")
    return []
