"""Compiled modules for the plugin. No `init` runs for it, and its own folder is the client's.

They are in the plugin's data folder, which no sandbox can write, under `sys.pycache_prefix`.
"""

import os
import sys

from hotstate.client_table import CLIENTS

DATA_VARIABLE = "CLAUDE_PLUGIN_DATA"  # every client sets it for hooks, but not for the agent
_USUAL_DATA_FOLDER = "plugins/data/hotstate-hotstate"
_PREFIX = f"compiled-{sys.hexversion:x}"


def use_compiled_modules() -> None:
    """The prefix applies to the standard library too, so it is used only once it is filled."""
    usual = [os.path.join(client.home(), _USUAL_DATA_FOLDER) for client in CLIENTS.values()]
    for data in filter(None, [os.environ.get(DATA_VARIABLE), *usual]):
        if os.path.isdir(os.path.join(data, _PREFIX)):
            sys.pycache_prefix = os.path.join(data, _PREFIX)
            return


def keep_compiled(program: str) -> None:
    """If this run had to compile a module, compile all that hooks and commands use."""
    data = os.environ.get(DATA_VARIABLE)
    if not data or (sys.pycache_prefix and all(map(_is_compiled, _loaded_files(program)))):
        return
    import compileall
    import importlib
    import pkgutil

    try:
        os.makedirs(os.path.join(data, _PREFIX), exist_ok=True)
    except OSError:  # the plugin then works as well, but more slowly
        return
    sys.pycache_prefix, sys.dont_write_bytecode = os.path.join(data, _PREFIX), False
    for module in pkgutil.walk_packages([os.path.join(program, "hotstate")], "hotstate."):
        importlib.import_module(module.name)
    for file in _loaded_files(""):  # those that were imported before the prefix was set
        compileall.compile_file(file, quiet=2)


def _loaded_files(folder: str) -> list[str]:
    files = (getattr(module, "__file__", None) or "" for module in list(sys.modules.values()))
    return [file for file in files if file.startswith(folder) and file.endswith(".py")]


def _is_compiled(source: str) -> bool:
    from importlib.util import cache_from_source

    compiled = cache_from_source(source)
    return os.path.exists(compiled) and os.path.getmtime(compiled) >= os.path.getmtime(source)
