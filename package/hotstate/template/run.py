"""Starts the copy of hotstate beside this file, or as the plugin, the one that this file is in.

An old Python 3 hands over to a supported one, so this file keeps to syntax that those know.
"""

import marshal
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from typing import Any
else:
    ModuleSpec = type(sys.__spec__)  # importlib is slow to import

HERE = os.path.dirname(os.path.realpath(__file__))
IS_PLUGIN = os.path.basename(HERE) == "template"
PROGRAM = os.path.dirname(os.path.dirname(HERE)) if IS_PLUGIN else HERE


class CompiledModules:
    """Imports from the one file that `install/bytecode.py` wrote.

    Finding and checking each module's own file would take a fifth of a hook's time.
    """

    def __init__(self, modules: "dict[str, tuple[str, int, int]]", code: memoryview) -> None:
        self._modules, self._code = modules, code

    def find_spec(self, name: str, path: object = None, target: object = None) -> "Any":
        if name not in self._modules:
            return None
        file, _, modified = self._modules[name]
        source = os.path.join(PROGRAM, file)
        if IS_PLUGIN and os.stat(source).st_mtime_ns != modified:  # it may be a working checkout
            return None
        spec = ModuleSpec(name, self, origin=source)  # type: ignore[arg-type]
        spec.has_location = True
        if source.endswith("__init__.py"):
            spec.submodule_search_locations = [os.path.dirname(source)]
        return spec

    def create_module(self, spec: object) -> None:
        return None

    def exec_module(self, module: "Any") -> None:
        _, start, _ = self._modules[module.__name__]
        exec(marshal.loads(self._code[start:]), module.__dict__)


def use_compiled_modules() -> None:
    """If they are missing, or were made from other sources, Python imports as usual."""
    folder = (
        os.environ.get("CLAUDE_PLUGIN_DATA") if IS_PLUGIN else os.path.join(HERE, "__pycache__")
    )
    if not folder:
        return
    try:
        with open(os.path.join(folder, sys.implementation.cache_tag + ".modules"), "rb") as file:
            data = memoryview(file.read())
        table_size = int.from_bytes(data[:4], "big")
        made_from, modules, code_size = marshal.loads(data[4:])
        code = data[4 + table_size :]
        sources = os.fsencode(PROGRAM)
        if not IS_PLUGIN:
            with open(os.path.join(HERE, "SHA256SUMS.txt"), "rb") as file:
                sources = file.read()
    except (OSError, ValueError, EOFError, TypeError):
        return
    if made_from == sources and len(code) == code_size:
        sys.meta_path.insert(0, CompiledModules(modules, code))


def hand_over() -> int:
    import subprocess

    with open(os.path.join(HERE, "python"), encoding="utf-8") as file:
        python = file.readline().strip()
    if os.path.realpath(python) == os.path.realpath(sys.executable):
        raise OSError("hotstate needs Python 3.11 or later")
    return subprocess.call([python, "-I", "-S", "-B", __file__, *sys.argv[1:]])


def give_up(cause: str) -> None:
    message = (
        "hotstate could not start (" + cause + "). Run its install.py again, with Python 3.11+."
    )
    if sys.argv[1:2] != ["hook"]:
        sys.exit(message)
    import json

    told = {"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": message}}
    print(json.dumps(dict(told if "SessionStart" in sys.argv else {}, systemMessage=message)))


if __name__ == "__main__":
    sys.dont_write_bytecode = True
    sys.path.insert(0, PROGRAM)
    while sys.argv[1:] and sys.argv[1].endswith("/hotstate/template/run.py"):
        del sys.argv[1]  # Git Bash matched several versions of the plugin
    if IS_PLUGIN and sys.hexversion < 0x030B0000:
        sys.exit("hotstate needs Python 3.11 or later.")  # the launcher then tries the next one
    try:
        if sys.hexversion < 0x030B0000:
            sys.exit(hand_over())
        use_compiled_modules()
        from hotstate.__main__ import main

        main(PROGRAM)
    except (ImportError, OSError, SyntaxError) as error:
        give_up(type(error).__name__)
