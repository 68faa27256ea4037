"""The commands that a client stores. Once released they never change: Codex's trust depends on it.

Each walks up from the chat's folder to the OUTERMOST folder whose client config holds the
project's tag, and runs the program there. An agent can plant a script or a repository below its
project but not above it, so the outermost is the one that it can't have written. A linked
worktree stands for its main checkout. The walk stops below a shared folder such as /tmp.
"""

import json
import os
import re
import shutil
from dataclasses import dataclass

from hotstate.client_table import TAG, Client
from hotstate.event_table import FAILURE_EVENT, events_of
from hotstate.json_types import JsonObject

_TITLE = "hotstate project memory"
_FAILED = "hotstate could not start. Install it again."

# The same shell code, unfolded:
#
#   p=                                 the project that was found
#   s=$(START)                         the chat's folder
#   u() {                              u FOLDER [1]: with 1, also follow a worktree's .git file
#     until FOLDER is the root or has the sticky bit:
#       if FOLDER/CONFIG holds TAG: p=FOLDER        so the last match, the outermost, wins
#       if FOLDER/.git is a file: u (the same place in the main checkout)
#       FOLDER = its parent
#   }
#   u "$s" 1; if p is set, run the program in it
#
# The login shell sees it in single quotes. So it has no ' \ or !, which fish and csh would read.
_POSIX_FIND = (
    'p=;s=$(START);u(){ until [ -z "$1" ]||[ -k "$1" ];do f=$1/CONFIG;'
    '[ -f "$f" ]&&command -p grep -q TAG "$f"&&p=$1;'
    '[ "$2" ]&&[ -f "$1/.git" ]&&read -r k g<"$1/.git"&&'
    'u "$(cd "$1"&&cd "${g%/.git/*}"&&pwd)${s#"$1"}";'
    'set -- "${1%/*}" $2;done;};u "$s" 1;[ "$p" ]&&'
)
# No $ % ! ` \ or inner double quote: PowerShell 5.1, PowerShell 7 and cmd all pass it on whole.
_WINDOWS_FIND = (
    "import json,os,pathlib,runpy;s=pathlib.Path(START).resolve();up=lambda d:[d,*d.parents];"
    "main=lambda d:up((d/(d/'.git').read_text('utf8')[8:].strip().split('/.git/worktrees/')[0])"
    ".resolve()/s.relative_to(d)) if os.path.isfile(d/'.git') else [];"
    "p=[d/'FOLDER/run.py' for a in up(s) for d in [a,*main(a)] "
    "if os.path.isfile(d/'CONFIG') and b'TAG' in (d/'CONFIG').read_bytes()];"
    "runpy.run_path(str(p[-1]),run_name='__main__') if p and os.path.isfile(p[-1]) "
    "else print(json.dumps(REPLY))"
)


@dataclass(frozen=True)
class InstallOptions:
    tag: str  # random, and the same for all clients of one project
    features: set[str]  # the optional hook features, and "mcp"
    windows_python: str  # the command that starts Python on Windows
    removes_others: bool = False  # remove our entries for events that no feature needs

    def events(self, client: Client) -> list[str]:
        events = events_of(self.features)
        return [e for e in events if e != FAILURE_EVENT or client.sends_failure_event]


class Launch:
    """The stored commands of one client in one project."""

    def __init__(self, options: InstallOptions, client: Client) -> None:
        self._options, self._config, self._program = options, client.hook_file, client.program
        self._variable = client.start_folder_variable

    def posix_hook(self, event: str) -> str:
        start = f'cd -P "${{{self._variable}:-.}}" && pwd' if self._variable else "pwd -P"
        script = self._fill(f'{_POSIX_FIND}/bin/sh "$p/FOLDER/run" hook {event}||echo "$0"', start)
        reply = json.dumps(_failure_reply(event), separators=(",", ":"))
        return f"/bin/sh -c ': {_TITLE};{script}' '{reply}'"

    def windows_hook(self, event: str) -> str:
        *python, code = self.windows_argv(event)
        return f'{" ".join(python)} "{code}" hook {event}'

    def posix_argv(self) -> list[str]:
        """Takes the program's own arguments after it."""
        script = self._fill(_POSIX_FIND + 'exec /bin/sh "$p/FOLDER/run" "$@"', "pwd -P")
        return ["/bin/sh", "-c", script, "hotstate"]

    def windows_argv(self, event: str = "") -> list[str]:
        start = f"os.environ.get('{self._variable}','.')" if self._variable else "'.'"
        code = self._fill(_WINDOWS_FIND, start)
        code = f"'{_TITLE}';" + code.replace("REPLY", repr(_failure_reply(event)))
        return [*self._options.windows_python.split(), "-I", "-S", "-B", "-c", code]

    def mcp_argv(self) -> list[str]:
        return [*(self.windows_argv() if os.name == "nt" else self.posix_argv()), "mcp"]

    def _fill(self, template: str, start: str) -> str:
        template = template.replace("CONFIG", self._config).replace("FOLDER", self._program)
        return template.replace("TAG", self._options.tag).replace("START", start)


def retagged(text: str, tag: str) -> str:
    return re.sub(TAG, tag, text)


def _failure_reply(event: str) -> JsonObject:
    """The session hook says it once. The others would only repeat it at every step."""
    if event != "SessionStart":
        return {}
    context = {"hookEventName": event, "additionalContext": _FAILED}
    return {"systemMessage": _FAILED, "hookSpecificOutput": context}


def shell_command(line: str) -> list[str] | str:
    """For `subprocess`: run a stored command as a client would."""
    if os.name == "nt":
        return f'cmd /C "{line}"'  # the line is valid in PowerShell too, which starts far slower
    return [shutil.which("bash") or "/bin/sh", "-c", line]
