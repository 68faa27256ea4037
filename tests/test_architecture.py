import ast
import subprocess
import sys

import pytest

from hotstate.client_table import CLIENTS
from support import PACKAGE, ROOT, Project

LAYERS = """__main__ cli mcp commands upgrade hooks chats clients anchors install note cues
search history memory bundle markdown entry fields git fs text plugin_cache client_table event_table
layout errors json_types __version__""".split()
NETWORK = {"socket", "http", "urllib", "ssl", "asyncio"}


def imports(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def test_imports_point_one_way_and_only_the_mock_model_knows_the_network():
    edges = 0
    for path in (PACKAGE / "hotstate").rglob("*.py"):
        layer = path.relative_to(PACKAGE / "hotstate").parts[0].removesuffix(".py")
        for name in imports(path) if layer != "template" else ():
            is_local = name[0] not in NETWORK or name[:2] == ["urllib", "parse"]
            assert is_local or path.match("clients/headless.py"), path
            assert name[0] != "sqlite3" or path.match("opencode/transcripts.py"), path
            if name[0] == "hotstate" and name[1:]:
                edges += 1
                assert LAYERS.index(name[1]) >= LAYERS.index(layer), f"{path} imports {name}"
    assert edges > 100


@pytest.mark.parametrize("folder", ["package", "tools"])
def test_only_the_standard_library_is_imported(folder):
    own = {"hotstate", *(path.stem for path in (ROOT / "tools").glob("*.py"))}
    used = {name[0] for path in (ROOT / folder).rglob("*.py") for name in imports(path)}
    assert used - own <= sys.stdlib_module_names


@pytest.mark.parametrize("client", CLIENTS.values(), ids=CLIENTS)
def test_a_hook_with_a_valid_note_loads_no_parser_and_nothing_heavy(tmp_path, client):
    project = Project(tmp_path.resolve() / ("a-long-project-name-" * 3))
    project.root.mkdir()
    project.run("init", "--host", client.name)
    program = [sys.executable, "-I", "-S", "-X", "importtime", f"{client.program}/run.py"]
    options = {"cwd": project.root, "input": b"{}", "capture_output": True, "check": True}
    subprocess.run([*program, "remember", "fact", "One."], **options)
    result = subprocess.run([*program, "hook", "SessionStart"], **options)
    assert b"One." in result.stdout
    imported = set(result.stderr.split())
    assert b"hotstate.hooks.session" in imported
    heavy = {
        b"typing",
        b"pathlib",
        b"dataclasses",
        b"argparse",
        b"hotstate.markdown.reader",
    }
    assert not heavy & imported


def test_only_a_clients_own_folder_names_it():
    names = {*CLIENTS, *(client.folder for client in CLIENTS.values())}
    for path in (PACKAGE / "hotstate").rglob("*.py"):
        if path.parent.name not in CLIENTS and path.name != "client_table.py":
            nodes = list(ast.walk(ast.parse(path.read_bytes())))
            constants = {node.value for node in nodes if isinstance(node, ast.Constant)}
            imported = {name[-1].lower() for name in imports(path)}
            assert not names & (constants | imported), path


def test_no_private_module_or_attribute_of_python_is_used():
    def is_private(name):
        return name.startswith("_") and not name.endswith("__")

    documented = {"_exit"}  # os._exit
    paths = [path for folder in ("package", "tools") for path in (ROOT / folder).rglob("*.py")]
    for path in paths:
        used = [part for name in imports(path) if name[0] != "hotstate" for part in name]
        nodes = list(ast.walk(ast.parse(path.read_bytes())))
        attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
        own = {node.attr for node in attributes if isinstance(node.ctx, ast.Store)}
        own &= {node.attr for node in attributes if ast.unparse(node.value) == "self"}
        own |= {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
        used += [node.attr for node in attributes if node.attr not in own]
        for node in nodes:
            if isinstance(node, ast.Call) and ast.unparse(node.func).endswith(("attr", "import__")):
                used += [str(arg.value) for arg in node.args if isinstance(arg, ast.Constant)]
        assert set(filter(is_private, used)) <= documented, path
    assert len(paths) > 100
