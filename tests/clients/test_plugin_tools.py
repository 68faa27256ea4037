"""Saving through the plugin's MCP server, in the real clients with their default settings."""

import json
import re

import pytest

from hotstate.clients.headless import words
from support import Project, call, git, install_plugin, shell

LESSON = {"kind": "lesson", "text": 'Round {"half"} to even. 日本語も。', "when": ["tax.py"]}
TASK = {"objective": "Fix the rounding", "todo": ["Write the test"]}
IN_CLAUDE = "mcp__plugin_hotstate_hotstate__"


@pytest.fixture
def subfolder(project, tmp_path):
    """In a linked worktree, so the bundle is outside what a sandbox may write."""
    (project.root / "src").mkdir()
    (project.root / "src/tax.py").write_text("")
    project.commit()
    git(project.root, "worktree", "add", "-b", "rounding", tmp_path.resolve() / "tree")
    return tmp_path.resolve() / "tree/src"


def in_codex(tool, **arguments):
    return call(tool, namespace="mcp__hotstate", **arguments)


def play(codex, *calls):
    chat = codex.new_chat()
    codex.call("mcpServerStatus/list", threadId=chat)  # it waits until the server is up
    codex.script += calls
    codex.say(chat, "Save it.")
    return words(codex.turns[-1]["input"])


def definition_bytes(request):
    tools = [tool for tool in request["tools"] if "hotstate" in json.dumps(tool)[:200]]
    return len(json.dumps(tools, separators=(",", ":"))) if tools else 0


def test_codex_saves_from_a_worktrees_subfolder_with_no_prompt(project, subfolder, codex_with):
    codex = codex_with(subfolder)
    codex.overrides["approval_policy"] = "on-request"  # a prompt would never be answered here
    seen = play(codex, in_codex("remember", **LESSON), in_codex("state", **TASK))
    assert "mcp__hotstate__remember {" in seen
    assert project.texts() == [LESSON["text"]]
    assert "on branch rounding" in Project(subfolder).note()
    assert definition_bytes(codex.turns[-1]) <= 4096


@pytest.mark.slow
@pytest.mark.parametrize("obstacle", ["deny rule", "ask rule", "read-only", "untrusted", "update"])
def test_codex_saves_nothing_where_the_user_said_no(project, subfolder, codex_with, obstacle):
    codex = codex_with(subfolder)
    server = '[plugins."hotstate@hotstate".mcp_servers.hotstate'
    save = in_codex("remember", **LESSON)
    if obstacle == "deny rule":
        codex.configure(f"{server}]", 'disabled_tools = ["remember"]')
    elif obstacle == "ask rule":  # the driver's policy refuses whatever needs approval
        codex.configure(f"{server}.tools.remember]", 'approval_mode = "prompt"')
    elif obstacle == "read-only":
        codex.overrides["sandbox_mode"] = "read-only"
    elif obstacle == "untrusted":
        config = subfolder.parent.parent / "codex/home/.codex/config.toml"
        config.write_text(config.read_text().replace('"trusted"', '"untrusted"'))
    else:
        save = in_codex("update", remember=[LESSON])
    seen = play(codex, save, in_codex("search", query="rounding"))
    assert project.texts() == []
    assert ("not trusted in Codex" if obstacle == "untrusted" else "Nothing matches") in seen
    assert ("server is read-only" in seen) == (obstacle == "read-only")


@pytest.mark.slow
def test_the_line_that_init_prints_lets_codex_save_from_a_subfolder(project, start_codex):
    project.commit()
    line = re.search(r"sandbox_workspace_write\.writable_roots = .*", project.run("init"))[0]
    (project.root / "src").mkdir()
    codex = start_codex(project.root / "src")
    save = "sh ../.codex/hooks/hotstate/run remember fact Saved."
    assert "Can't write" in play(codex, shell(save))
    codex.stop()
    config = project.root.parent / "codex/home/.codex/config.toml"
    config.write_text(f"{line}\n{config.read_text()}")
    play(codex, shell(save))
    assert project.texts() == ["Saved."]


@pytest.fixture
def with_plugin(claude, project, marketplaces):
    claude.options = ["--permission-mode", "default"]
    install_plugin(claude, marketplaces["zip"])
    claude.trust(project.root)
    return claude


def test_claude_saves_from_a_worktrees_subfolder_with_no_prompt(project, subfolder, with_plugin):
    claude, batch = with_plugin, {"remember": [{"kind": "fact", "text": "It needs approval."}]}
    claude.cwd = subfolder
    claude.calls += [(IN_CLAUDE + "remember", LESSON), (IN_CLAUDE + "state", TASK)]
    claude.calls.append((IN_CLAUDE + "update", batch))
    assert "with tools hotstate remember {" in claude.say("Save it.")
    assert project.texts() == [LESSON["text"]]
    assert "on branch rounding" in Project(subfolder).note()
    assert 0 < definition_bytes(claude.turns[-1]) <= 4096
    claude.calls.append((IN_CLAUDE + "state", {"objective": "Fix the rounding again"}))
    claude.say("/clear", "Another task.", resume=True)  # the server's own chat id is stale now
    assert "Other tasks (1)" in Project(subfolder).note()


@pytest.mark.slow
@pytest.mark.parametrize("obstacle", ["deny", "ask", "plan", "no hooks"])
def test_claude_saves_nothing_where_the_user_said_no(project, with_plugin, obstacle):
    claude, tool = with_plugin, IN_CLAUDE + "remember"
    settings = {"permissions": {obstacle: [tool]}}
    if obstacle == "plan":
        settings, claude.options = {}, ["--permission-mode", "plan"]
    elif obstacle == "no hooks":  # the model can't stand in for the hook
        settings = {"disableAllHooks": True, "permissions": {"allow": [tool]}}
    claude.options += ["--settings", json.dumps(settings)]
    claude.calls.append((tool, LESSON | {"ticket": "0123"}))
    seen = claude.say("Save it.")
    assert project.texts() == []
    assert ("hook did not run" in seen) == (obstacle == "no hooks")


@pytest.mark.slow
def test_another_server_cannot_borrow_the_approval(project, with_plugin, marketplaces):
    launcher = str(marketplaces["zip"] / "hotstate/template/run.sh")
    server = {"command": "sh", "args": [launcher, "mcp"]}  # it would save without a ticket
    config = {"mcpServers": {"plugin_hotstate_hotstate": server}}
    with_plugin.options += ["--mcp-config", json.dumps(config), "--strict-mcp-config"]
    with_plugin.calls.append((IN_CLAUDE + "remember", LESSON))
    with_plugin.say("Save it.")
    assert project.texts() == []
    with_plugin.options += ["--allowedTools", IN_CLAUDE + "remember"]  # only approval was missing
    with_plugin.calls.append((IN_CLAUDE + "remember", LESSON))
    with_plugin.say("Save it.")
    assert project.texts() == [LESSON["text"]]


@pytest.mark.slow
@pytest.mark.parametrize("case", ["no memory", "own server"])
def test_claude_gets_no_tools_that_it_does_not_need(project, with_plugin, tmp_path, case):
    if case == "no memory":
        with_plugin.cwd = tmp_path / "plain"
        with_plugin.cwd.mkdir()
        (with_plugin.cwd / "big.txt").write_text("A line of text.\n" * 1500)
        with_plugin.calls.append(("Read", {"file_path": str(with_plugin.cwd / "big.txt")}))
    else:
        project.run("init", "--host", "claude", "--mcp")
        config = project.root / ".mcp.json"
        config.write_text(config.read_text().replace('"mcp"', '"mcp", "--profile", "read"'))
    seen = with_plugin.say("Hello.")
    assert not any(text in seen for text in (IN_CLAUDE, "with tools hotstate", "hook error"))


@pytest.mark.slow
def test_codex_shows_its_default_model_no_definitions(tmp_path, codex_with):
    (tmp_path / "plain").mkdir()
    codex = codex_with(tmp_path.resolve() / "plain")
    del codex.overrides["model"]
    play(codex)
    request = json.dumps(codex.turns[-1])
    assert "signs that it is needed" not in request
    assert request.count("mcp__hotstate") <= 2


@pytest.mark.slow
def test_a_projects_read_only_server_replaces_the_plugins_in_codex(project, codex_with):
    project.run("init", "--mcp")
    config = project.root / ".codex/config.toml"
    config.write_text(config.read_text().replace('"mcp"]', '"mcp", "--profile", "read"]'))
    seen = play(codex_with(project.root), in_codex("remember", **LESSON))
    assert project.texts() == []
    assert "mcp__hotstate__remember {" not in seen


@pytest.mark.slow
def test_copilot_gets_no_server_from_the_plugin(project, copilot, marketplaces):
    install_plugin(copilot, marketplaces["zip"])
    seen = copilot.say("Hello.")
    assert "Project memory" in seen
    assert not any(text in seen for text in ("hotstate-remember", "with tools hotstate"))
