import asyncio
import json
import subprocess

import pytest

from hotstate.bundle.context import Context
from hotstate.client_table import CODEX
from hotstate.hooks.event import Event
from hotstate.hooks.tickets import issue_ticket, redeem
from hotstate.mcp.plugin import PluginServer
from hotstate.mcp.server import Server
from mcp import ClientSession, StdioServerParameters, stdio_client
from support import PACKAGE, TOKEN, needs_git, posix_only, snapshot, with_bundle


def exchange(project, *messages, options=()):
    lines = [m if isinstance(m, bytes) else json.dumps(m).encode() for m in messages]
    server = project.process("mcp", *options, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    output = server.communicate(b"\n".join(lines) + b"\n")[0]
    assert server.returncode == 0
    return [json.loads(line) for line in output.splitlines()]


def request(method, **params):
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


def call(name, **arguments):
    return request("tools/call", name=name, arguments=arguments)


def test_the_official_client_uses_every_tool_of_the_registered_server(empty):
    empty.run("init", "--host", "claude", "--mcp")
    server = json.loads((empty.root / ".mcp.json").read_bytes())["mcpServers"]["hotstate"]
    calls = {
        "remember": {"kind": "fact", "text": "ポートは80。"},
        "update": {"remember": [{"kind": "fact", "text": "ポートは443。", "replaces": "80。"}]},
        "state": {"next": "ポートは443。"},
        "search": {"query": "ポート"},
        "show": {"entry": "443。"},
        "review": {},
        "note": {},
    }

    async def use():
        parameters = StdioServerParameters(**server, cwd=empty.root)
        async with stdio_client(parameters) as streams, ClientSession(*streams) as session:
            await session.initialize()
            tools = (await session.list_tools()).tools
            return tools, [await session.call_tool(*pair) for pair in calls.items()]

    tools, results = asyncio.run(use())
    assert {tool.name for tool in tools} == set(calls)
    assert {t.name for t in tools if t.annotations.read_only_hint} == {
        "note",
        "search",
        "show",
        "review",
    }
    assert not any(result.is_error for result in results)
    assert all("ポートは443。" in result.content[0].text for result in results[1:])
    assert empty.texts() == ["ポートは443。"]


def test_the_read_profile_can_change_nothing(project):
    project.append("fact", "- One.\n")
    before = snapshot(project.root)
    reads = [call("note", workstream="x"), call("search", query="one"), call("show", entry="One")]
    reads.append(call("review"))
    writes = [call("remember", kind="fact", text="x"), call("state", next="x"), call("update")]
    replies = exchange(project, *reads, *writes, options=["--profile", "read"])
    assert ["error" in reply for reply in replies] == [False] * 4 + [True] * 3
    assert snapshot(project.root) == before


@pytest.mark.parametrize(
    "message",
    [
        call("remember", kind="fact", text=TOKEN),
        call("remember", kind="fact", text=TOKEN, allow_secret=True),
        call("remember", kind="fact", text="x", file="/etc/hostname"),
        call("remember", kind="fact", text="x", watch=["../x"]),
        call(
            "update", remember={"kind": "fact", "text": "x", "evidence": "codex:a:0:1:" + "0" * 16}
        ),
        call("update", forget=[{"entry": "x", "purge": True}]),
        call("state", workstream="../../x", next="x"),
        call("search", query=5),
    ],
)
def test_a_refused_call_is_a_tool_error(project, message):
    before = project.memory()
    (reply,) = exchange(project, message)
    assert reply["result"]["isError"]
    assert TOKEN not in json.dumps(reply)
    assert project.memory() == before


def test_evidence_is_offered_only_when_the_user_turns_it_on(project):
    for options, offered in (([], False), (["--evidence"], True)):
        listed, called = exchange(
            project, request("tools/list"), call("evidence", query="x"), options=options
        )
        assert ("evidence" in [tool["name"] for tool in listed["result"]["tools"]]) == offered
        assert ("result" in called) == offered


def test_bad_messages_get_errors_and_the_server_goes_on(project):
    bad = {
        b"{": -32700,
        b"\xff\xfe\xfd": -32700,
        b"[" * 99_999: -32700,
        b"[]": -32600,
        b'{"jsonrpc": "2.0", "id": [], "method": "ping"}': -32600,
        b'"' + b"x" * (9 << 20): -32600,
        json.dumps(request("prompts/list")).encode(): -32601,
        json.dumps(call("purge")).encode(): -32602,
        b'{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": 5}': -32602,
    }
    notification = {"jsonrpc": "2.0", "method": "notifications/initialized"}
    *errors, pong = exchange(project, *bad, notification, request("ping"))
    assert [reply["error"]["code"] for reply in errors] == list(bad.values())
    assert pong == {"jsonrpc": "2.0", "id": 1, "result": {}}


def test_each_protocol_version_gets_its_own_rules_for_batches_and_unknown_ids(project):
    def after_initialize(version, message):
        server = Server(Context(str(project.root), str(project.root)))
        start = {"jsonrpc": "2.0", "id": 1, "method": "initialize"}
        server.answer(json.dumps(start | {"params": {"protocolVersion": version}}).encode())
        return server.answer(json.dumps(message).encode())

    batch = [{"jsonrpc": "2.0", "id": 2, "method": "ping"}, {"jsonrpc": "2.0", "method": "x"}]
    assert after_initialize("2025-03-26", batch) == [{"jsonrpc": "2.0", "id": 2, "result": {}}]
    assert after_initialize("2025-06-18", batch)["id"] is None
    assert set(after_initialize("2025-11-25", batch)) == {"jsonrpc", "error"}


def test_the_stateless_revision_needs_no_handshake(project):
    def at(version, method, **params):
        return request(method, _meta={"io.modelcontextprotocol/protocolVersion": version}, **params)

    found, listed, called, unknown = exchange(
        project,
        at("2026-07-28", "server/discover"),
        at("2026-07-28", "tools/list"),
        at("2026-07-28", "tools/call", name="note"),
        at("2099-01-01", "tools/list"),
    )
    assert "2026-07-28" in found["result"]["supportedVersions"]
    assert {reply["result"]["resultType"] for reply in (found, listed, called)} == {"complete"}
    assert listed["result"]["cacheScope"] == "private"
    tools = listed["result"]["tools"]
    replacing = {tool["name"] for tool in tools if tool["annotations"].get("destructiveHint")}
    assert replacing == {"remember", "state", "update"}
    assert (unknown["error"]["code"], unknown["error"]["data"]["requested"]) == (
        -32022,
        "2099-01-01",
    )


def test_only_the_tool_that_the_user_approves_changes_the_teams_folder(project):
    project.share("lesson", "Use tabs.")
    before = project.team_files()
    correction = {"kind": "lesson", "text": "Use spaces.", "replaces": "Use tabs."}
    (refused,) = exchange(project, call("remember", **correction))
    assert "update tool" in refused["result"]["content"][0]["text"]
    assert (project.team_files(), project.texts()) == (before, ["Use tabs."])
    exchange(project, call("update", remember=[correction]))
    assert project.texts() == ["Use spaces."]


def test_the_plugins_server_says_so_if_codex_names_no_folder(project):
    server = PluginServer(str(PACKAGE), CODEX)
    reply = server.answer(json.dumps(call("remember", kind="fact", text="One.")).encode())
    assert "does not say which folder" in reply["result"]["content"][0]["text"]
    assert len(json.dumps(server.listing(), separators=(",", ":"))) < 3600


@needs_git
@posix_only
@pytest.mark.parametrize("is_absolute", [True, False])
def test_a_git_that_was_put_in_the_project_is_never_run(project, monkeypatch, is_absolute):
    (project.root / "guide.md").write_text("# Refunds\n\nRefunds take a week.\n")
    project.commit()
    planted = project.root / "bin/git"
    planted.parent.mkdir()
    planted.write_text("#!/bin/sh\necho > has-run\n")
    planted.chmod(0o755)
    monkeypatch.setenv("PATH", str(planted.parent) if is_absolute else "bin", prepend=":")
    (reply,) = exchange(project, call("search", query="refunds"))
    assert not (project.root / "has-run").exists()
    assert "guide.md:1" in reply["result"]["content"][0]["text"]


@pytest.mark.parametrize(("moved_to", "served"), [("src", "src"), ("package", ""), ("..", "")])
def test_a_ticket_names_the_memory_of_the_chat(project, tmp_path, monkeypatch, moved_to, served):
    (project.root / "src").mkdir()
    with_bundle(project.root / "package")
    monkeypatch.setenv("CLAUDE_PLUGIN_DATA", str(tmp_path / "data"))
    server = {"name": "plugin:hotstate:hotstate", "source": "plugin"}
    payload = {"mcp_server": server, "tool_input": {}, "cwd": str(project.root / moved_to)}
    reply = issue_ticket(Event("PreEdit", payload, Context(str(project.root), str(project.root))))
    assert redeem(reply.changes["updatedInput"]["ticket"])["folder"] == str(project.root / served)
