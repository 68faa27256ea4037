"""How a shell names the plugin's launcher, in a way that survives an upgrade of the plugin."""

import os

from hotstate.json_types import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Callable


def plugin_launcher(program: str, name: str, quote: "Callable[[str], str]") -> str:
    """One shell word. A client keeps each version in its own folder, so that part is a pattern."""
    parts, rest = program.replace(os.sep, "/").split("/"), f"/hotstate/template/{name}"
    if parts[-5:-3] == ["plugins", "cache"]:  # then the marketplace, the plugin and the version
        return f"{quote('/'.join(parts[:-1]))}/*{rest}"
    return quote("/".join(parts) + rest)
