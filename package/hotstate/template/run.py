"""Starts the copy of hotstate beside this file. An old Python 3 hands over to a supported one."""

import os
import sys

HERE = os.path.dirname(os.path.realpath(__file__))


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
    sys.path.insert(0, HERE)
    try:
        if sys.hexversion < 0x030B0000:
            sys.exit(hand_over())
        from hotstate.__main__ import main

        main(HERE)
    except (ImportError, OSError, SyntaxError) as error:
        give_up(type(error).__name__)
