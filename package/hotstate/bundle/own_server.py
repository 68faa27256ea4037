"""The MCP server that `init --mcp` registered for a project."""

import re

from hotstate.bundle.context import Context
from hotstate.client_table import PROGRAM
from hotstate.fs.files import Folder


def own_profile(context: Context) -> str:
    """The profile of the running client's server, read or write. Empty if the project has none."""
    folder = Folder(context.workspace)
    for name in context.client.host.server_files if context.client else ():
        config = folder.read_if_possible(name) or b""
        if PROGRAM.encode() in config:
            return "read" if re.search(rb"""--profile(?:=|["'],\s*["'])read""", config) else "write"
    return ""
