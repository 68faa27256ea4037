"""The hook commands that release 1.0 stored. They are frozen: Codex's trust depends on their text.

`install/launch.py` explains how they find the program, and fills in the words in capitals.
"""

import json

FAILED = "hotstate could not start, so project memory is not loaded. Run its install.py again."
POSIX_FIND = (
    'p=; s=$(START); up() { while [ -n "$1" ] && [ ! -k "$1" ]; do '
    '[ -f "$1/CONFIG" ] && command -p grep -q TAG "$1/CONFIG" && p=$1; '
    '[ -n "$2" ] && [ -f "$1/.git" ] && read -r k g <"$1/.git" && '
    'up "$(cd "$1" && cd "${g%/.git/worktrees/*}" && pwd)${s#"$1"}"; '
    'set -- "${1%/*}" "$2"; done; }; up "$s" 1; [ -n "$p" ] && '
)


def is_in(hook_file: str) -> bool:
    return "; up() { while" in hook_file or '"import json,os,pathlib,runpy;' in hook_file


def posix_hook(event: str) -> str:
    run = f'/bin/sh "$p/FOLDER/run" hook {event}'
    return f"{POSIX_FIND}{run} || echo '{json.dumps(reply(event))}'"


def reply(event: str) -> dict[str, object]:
    found: dict[str, object] = {"systemMessage": FAILED}
    if event == "SessionStart":
        found["hookSpecificOutput"] = {"hookEventName": event, "additionalContext": FAILED}
    return found
