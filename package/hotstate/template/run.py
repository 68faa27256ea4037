"""Starts the copy of hotstate beside this file, or as the plugin, the one that this file is in.

An old Python 3 hands over to a supported one, so this file keeps to syntax that those know.
"""

import os
import sys

HERE = os.path.dirname(os.path.realpath(__file__))
IS_PLUGIN = os.path.basename(HERE) == "template"
PROGRAM = os.path.dirname(os.path.dirname(HERE)) if IS_PLUGIN else HERE


def hand_over() -> int:
    import subprocess

    with open(os.path.join(HERE, "python"), encoding="utf-8") as file:
        python = file.readline().strip()
    if os.path.realpath(python) == os.path.realpath(sys.executable):
        raise OSError("hotstate needs Python 3.11 or later")
    return subprocess.call([python, "-I", "-S", "-B", __file__, *sys.argv[1:]])


def give_up(cause: str) -> None:
    message = (
        "hotstate could not start (" + cause + "). Run its install.py again, with Python 3.11+, "
        "and then `doctor`."
    )
    if sys.argv[1:2] != ["hook"]:
        sys.exit(message)
    import json

    told = {"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": message}}
    replies = {
        "SessionStart": dict(told, systemMessage=message),
        "UserPromptSubmit": {"systemMessage": message},
    }
    print(json.dumps(replies.get("".join(sys.argv[2:3]), {})))  # not at every tool call


if __name__ == "__main__":
    sys.dont_write_bytecode = True
    sys.path.insert(0, PROGRAM)
    if IS_PLUGIN and sys.hexversion < 0x030B0000:
        sys.exit("hotstate needs Python 3.11 or later.")  # the launcher then tries the next one
    try:
        if sys.hexversion < 0x030B0000:
            sys.exit(hand_over())
        if IS_PLUGIN:
            from hotstate.plugin_cache import use_compiled_modules

            use_compiled_modules()
        from hotstate.__main__ import main

        main(PROGRAM)
    except Exception as error:
        is_damaged = isinstance(error, (EOFError, ImportError, OSError, SyntaxError))
        if not is_damaged and sys.argv[1:2] != ["hook"]:
            raise
        give_up(type(error).__name__)
