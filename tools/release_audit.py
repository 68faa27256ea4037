"""What may ship, and the audit that the files of a release must pass."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from hotstate import __version__
from hotstate.client_table import HOSTS
from hotstate.event_table import ALL_EVENTS, EVENTS, FAILURE_EVENT, client_event
from hotstate.fs.files import TextFile
from hotstate.json_types import JsonObject
from hotstate.layout import KIND_FILES
from hotstate.markdown.document import Document
from hotstate.markdown.syntax import conflict_spans
from hotstate.text.secrets import secret_lines
from hotstate.text.strings import unix_lines

FILE_LIST = "tools/release_files.txt"
MARKETPLACE = ".claude-plugin/marketplace.json"
_EMPTY_FILES = (*KIND_FILES.values(), "state/current.md", "references/README.md")
_BUNDLE = "package/hotstate/template/bundle/"
_PLUGIN_LAUNCH = (
    r'(?:(?:/bin/)?sh|cmd /d /c call|&) "\$(?:\{\w*PLUGIN_ROOT}|env:CLAUDE_PLUGIN_ROOT)'
    r"[/\\]hotstate[/\\]template[/\\]run\.(?:sh|cmd)"
)
_MANIFEST_KEYS = ("bundle_id = ", "version = ", "entrypoint = ")
_PRIVATE_PATH = re.compile(
    r"(?i)(?<![\w.}])(?:(?:/mnt|/cygdrive)?/[a-z]|/var|/export)?/(?:home|Users|root)/[\w.-]+"
    r"|\b[A-Z]:[\\/]+Users[\\/]+[\w.-]+"
)


def shipped(root: Path) -> list[str]:
    """Every file is listed by hand, so that nothing ships by lying in the right folder."""
    return (root / FILE_LIST).read_text(encoding="utf-8").split()


def audit(root: Path) -> list[str]:
    """Every problem, as FILE:LINE: what. It never prints what it found there."""
    listed = shipped(root)
    present = [
        path.relative_to(root).as_posix()
        for path in sorted((root / "package").rglob("*"))
        if path.is_symlink() or not (path.is_dir() or _is_build_output(path))
    ]
    problems = []
    for name in dict.fromkeys(listed + present):
        path = root / name
        if path.resolve() != root.resolve() / name:
            problems.append(f"{name}:1: a link, or behind one")
        elif name not in listed:
            problems.append(f"{name}:1: not meant to ship (it is not in {FILE_LIST})")
        elif not path.is_file():
            problems.append(f"{name}:1: listed in {FILE_LIST} but missing")
        else:
            problems += [
                f"{name}:{line}: {what}" for line, what in _problems_in(name, path.read_bytes())
            ]
    return problems or list(_plugin_problems(root))


def _plugin_problems(root: Path) -> Iterator[str]:
    """The manifests and hook files must say what the program's own tables say."""
    if [plugin.get("source") for plugin in _json(root / MARKETPLACE).get("plugins", ())] != [
        "./package"
    ]:
        yield f"{MARKETPLACE}:1: its one plugin must be ./package"
    name = "package/.github/plugin/plugin.json"  # Copilot prefers it, so it gets no MCP server
    if _json(root / name).get("version") != __version__:
        yield f"{name}:1: its version is not {__version__}"
    for client in HOSTS:
        if not client.has_plugin:
            continue
        name = f"package/{client.folder}-plugin/plugin.json"
        manifest = _json(root / name)
        if manifest.get("version") != __version__:
            yield f"{name}:1: its version is not {__version__}"
        name = f"package/hooks/{client.name}.json"
        hooks = _json(root / name).get("hooks", {})
        events = [e for e in EVENTS if e != FAILURE_EVENT or client.sends_failure_event]
        if list(hooks) != events or manifest.get("hooks") != f"./hooks/{client.name}.json":
            yield f"{name}:1: it does not have the events of event_table.py"
        for event, groups in hooks.items():
            own_names = [own for own in ALL_EVENTS if client_event(own) == event]
            handlers = [handler for group in groups for handler in group["hooks"]]
            if len(handlers) != len(own_names) or not all(
                re.fullmatch(
                    rf'{_PLUGIN_LAUNCH}" hook {own} {client.name}(?:; exit 0)?', handler[key]
                )
                for own, handler in zip(own_names, handlers, strict=True)
                for key in handler.keys() & {"command", "commandWindows", "bash", "powershell"}
            ):
                yield f"{name}:1: {event} runs something other than our launcher"


def _json(path: Path) -> JsonObject:
    return dict(json.loads(path.read_bytes()))


def _is_build_output(path: Path) -> bool:
    return path.parent.name == "__pycache__" or path.parent.name.endswith(".egg-info")


def _problems_in(name: str, data: bytes) -> Iterator[tuple[int, str]]:
    try:
        text = unix_lines(data.decode())
    except UnicodeDecodeError as error:
        yield data.count(b"\n", 0, error.start) + 1, "not UTF-8 text"
        return
    lines = list(enumerate(text.split("\n"), 1))
    yield from ((number, "a secret") for number in secret_lines(text))
    yield from ((number, "a private path") for number, line in lines if _PRIVATE_PATH.search(line))
    yield from ((span.start + 1, "a conflict marker") for span in conflict_spans(text.split("\n")))
    inside = name.removeprefix(_BUNDLE)
    memory: list[int] = []
    if inside in _EMPTY_FILES:
        kind = "state" if inside.startswith("state/") else "candidate"
        outline = Document(inside, TextFile(data), kind).outline
        memory = [entry.start + 1 for entry in outline.entries]
        memory += [number for number, line in lines if "<!--" in line][1:]  # one hint is ours
    elif inside == "manifest.toml":
        memory = [number for number, line in lines if line and not line.startswith(_MANIFEST_KEYS)]
    elif inside == "index.md":
        memory = [number for number, line in lines if "<!-- id=" in line]
    elif inside != name:
        memory = [1]
    yield from ((number, "memory in the template") for number in sorted(set(memory)))
