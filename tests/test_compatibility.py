"""What each release promised, checked against installations that the release itself wrote.

Never edit a fixture or weaken a check here.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from hotstate.bundle.context import personal_root
from support import FIXTURES, TOKEN, Project, day, from_fixture

INSTALLATIONS = ["release-1.0/private", "release-1.0/shared"]
of_every_release = pytest.mark.parametrize(
    "name",
    [
        *INSTALLATIONS,
        *(f"release-1.{n}/{kind}" for n in "12" for kind in ("project", "private")),
        "release-2.0/team",
    ],
)
SURFACE = json.loads((FIXTURES / "release-1.0/surface.json").read_bytes())

ENTRY = "id kind text heading added source pinned expires expired changed"
SAVED = f"{ENTRY} in_note similar pushed_out"
STATE = "workstream objective work next open done"
STATUS = "status code message bytes source_current_sha256 project_root bundle_root"
REPORT = "status from to"

# The command line, its exit code and the JSON keys of its reply. They run in this order.
CALLS = [
    ("init --host codex --host claude --host opencode --recall --remind --mcp --dry-run", 0,
     "changes"),
    ("remember fact Alpha. --source user --pin --expires 30d --watch server.toml", 0, SAVED),
    ("remember fact Beta. --replaces Alpha --expires 2w", 0, SAVED),
    ("remember lesson --file text.txt --expires 2099-01-01", 0, f"{SAVED} count status"),
    ("remember decision Otter. --evidence {reference}", 0, SAVED),
    ("remember fact -- -dashed", 0, SAVED),
    (f"remember fact {TOKEN}", 1, "ok error"),
    (f"remember fact {TOKEN} --allow-secret", 0, SAVED),
    ("remember fakt x", 2, "ok error"),
    ("state", 0, STATE),
    ("state --workstream new --objective Ship. --work Half. --next Go. --todo a1 --todo b2", 0,
     STATE),
    ("state --workstream new --done a1 --check", 1, STATE),
    ("state --workstream new --work - --file text.txt --allow-secret --done b2 --check", 0, STATE),
    ("state --workstream new --finish", 0, STATE),
    ("update --file batch.json --allow-secret", 0, "saved edited forgotten state"),
    ("list", 0, "entries"),
    ("list fact --all", 0, "entries"),
    ("search stripe tax --limit 1 --all", 0, "entries"),
    ("show Otter", 0, f"{ENTRY} evidence"),
    ("show nothing-has-this", 1, "ok error"),
    ("edit Beta --text Gamma. --unpin --source docs --expires never --watch server.toml", 0, ENTRY),
    ("edit 'From a file' --pin --status resolved --confirm", 0, f"{ENTRY} count status"),
    ("edit Gamma --file text.txt --allow-secret", 0, ENTRY),
    ("promote Valkey fact", 0, ENTRY),
    ("forget Valkey", 0, "id"),
    ("undo", 0, "action"),
    ("forget Valkey --purge", 0, "id"),
    ("note --explain --workstream login --source compact", 0, "note bytes"),
    ("build", 0, STATUS),
    ("status", 0, STATUS),
    ("doctor", 1, "ok findings live"),  # no client trusts the scratch project
    ("import text.txt --allow-secret", 0, "entries"),
    ("log --limit 2", 0, "changes"),
    (f"report --days 7 --date {day(0)} --format compact", 0, REPORT),
    ("report --format markdown", 0, REPORT),
    ("evidence otter --limit 1", 0, "hits skipped complete"),
    (f"forget {TOKEN} --purge", 0, "id"),
    ("share Otter", 0, "shared entries"),
    ("uninstall", 0, "changes"),
]  # fmt: skip
CHECKED_BELOW = {"report --output", "mcp --profile", "mcp --evidence", "doctor --live"}
REMOVED = {"tidy --apply"}  # docs/CHANGELOG.md has the upgrade step

BATCH = {
    "forget": ["dashed"],
    "edit": [{"entry": "Clear the cache", "text": "Clear it.", "pin": False, "status": "open"}],
    "remember": [{"kind": "fact", "text": "Delta.", "source": "user", "watch": ["server.toml"]}],
    "state": {"work": "More.", "next": "Go on.", "todo": ["docs"], "done": ["webhooks"]},
}


def assert_contains(actual, wanted):
    """A later release may add keys, and list the team's entries in another order."""
    wanted = [e for e in wanted if e.get("text") != "Entries that were deleted by hand"]  # a title
    assert {found.get("id") for found in actual} == {expected.get("id") for expected in wanted}
    for expected in wanted:
        assert any(expected.items() <= found.items() for found in actual), expected


@pytest.fixture(params=INSTALLATIONS)
def name(request):
    return request.param


@pytest.fixture(scope="session")
def upgrades():
    return {}


@pytest.fixture
def upgraded(name, upgrades, tmp_path, tmp_path_factory):
    """A copy of the installation, which is upgraded only once."""
    if name not in upgrades:
        project = from_fixture(name, tmp_path_factory.mktemp("upgraded"))
        project.run("init")
        upgrades[name] = project.root
    return Project(shutil.copytree(upgrades[name], tmp_path.resolve() / "project"))


@pytest.fixture
def reference(upgraded, tmp_path):
    """An evidence reference into a past Codex chat."""
    records = [
        {"type": "session_meta", "payload": {"cwd": str(upgraded.root)}},
        {
            "timestamp": "2026-03-04T12:00:00Z",
            "type": "response_item",
            "payload": {"type": "message", "role": "user", "content": "Pick the otter."},
        },
    ]
    path = tmp_path / f"codex-home/sessions/rollout-{'1' * 36}.jsonl"
    path.parent.mkdir(parents=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    (hit,) = upgraded.json("evidence", "otter")["hits"]
    assert {"date", "chat", "speaker", "excerpt", "ref"} <= set(hit)
    return hit["ref"]


@of_every_release
def test_every_entry_and_state_reads_the_same(name, upgraded):
    expected = json.loads((FIXTURES / f"{name}.json").read_bytes())
    assert_contains(upgraded.json("list")["entries"], expected["entries"])
    assert_contains(upgraded.json("list", "--all")["entries"], expected["all_entries"])
    states = [upgraded.json("state", "--workstream", s["workstream"]) for s in expected["states"]]
    assert_contains(states, expected["states"])
    for chat, task in expected["chats"].items():
        assert task in upgraded.hook(session_id=chat, source="compact")
    assert len(upgraded.json("log")["changes"]) == expected["changes"]
    assert upgraded.json("status")["status"] == "PASS"
    upgraded.run("undo")


@pytest.mark.parametrize("name", ["release-1.1/project", "release-1.2/project"])
def test_the_stored_commands_keep_every_byte_and_their_position(name, upgraded):
    files = [".codex/hooks.json", ".codex/config.toml", ".mcp.json", "opencode.json"]
    if os.name != "nt":  # on Windows, init rewrites this one in the form that runs there
        files.append(".claude/settings.local.json")
    # These lines stand beside a stored command: for Copilot CLI, and for Codex's MCP server.
    added = rb'(?m)^(?: *"powershell": ".*; exit 0",|env_vars = .*|tools = .*)\r?\n'
    for file in files:
        stored = FIXTURES / name / ("dot-" + file[1:] if file.startswith(".") else file)
        now = (upgraded.root / file).read_bytes()
        if b"PreEdit" in now and b"PreEdit" not in stored.read_bytes():  # the newer hook for edits
            config = json.loads(re.sub(added, b"", now))
            assert "PreEdit" in str(config["hooks"]["PreToolUse"].pop())
            assert config == json.loads(re.sub(added, b"", stored.read_bytes())), file
        else:
            assert re.sub(added, b"", stored.read_bytes()) == re.sub(added, b"", now), file


def test_the_optional_hooks_still_work(upgraded):
    filler = "".join(f"- Filler {n} concerns shard{n} alone.\n" for n in range(200))
    upgraded.write("fact", f"- Kafka offsets are committed by hand.\n{filler}")
    question = {"session_id": "chat", "prompt": "When are Kafka offsets committed?"}
    for _ in range(2):
        assert "by hand" in upgraded.hook("UserPromptSubmit", **question)
        assert upgraded.hook("UserPromptSubmit", **question) == ""
        upgraded.hook("PostCompact", session_id="chat")
    assert "Use pnpm" in upgraded.hook("SubagentStart", session_id="chat", agent_id="child")
    replies = [upgraded.hook("PostToolUse", session_id="chat") for _ in range(30)]
    assert [bool(reply) for reply in replies] == [False] * 29 + [True]


def test_an_upgrade_keeps_what_was_on_and_says_how_to_get_the_rest(tmp_path):
    project = from_fixture("release-1.0/private", tmp_path)
    assert "init --cues" in project.run("init")
    before = json.loads((project.root / ".codex/hooks.json").read_bytes())["hooks"]
    assert all(str(groups).count("statusMessage") == 1 for groups in before.values())
    assert "up() {" not in str(before), "the commands of 1.0 are replaced"
    assert project.json("init", "--cues")["hosts"]["codex"] == ["cues", "mcp", "recall", "remind"]
    after = json.loads((project.root / ".codex/hooks.json").read_bytes())["hooks"]
    assert before.items() < after.items()


def test_every_command_keeps_its_options_exit_code_and_keys(upgraded, reference, monkeypatch):
    monkeypatch.chdir(upgraded.root)
    (upgraded.root / "text.txt").write_text("From a file.")
    (upgraded.root / "batch.json").write_text(json.dumps(BATCH))
    for line, exit_code, keys in CALLS:
        status, output = upgraded.call("--json", *shlex.split(line.format(reference=reference)))
        assert status == exit_code, f"{line}: {output}"
        reply = json.JSONDecoder().raw_decode(output)[0]
        assert set(keys.split()) <= set(reply), line
        for entry in reply.get("entries", ()):
            assert set(ENTRY.split()) <= set(entry), line
        for finding in reply.get("findings", ()):
            assert {"level", "check", "message", "fix"} <= set(finding)
        if line == "show Otter":
            assert reply["evidence"]["status"] == "verified"


def test_the_calls_above_use_every_option_of_release_1_0():
    used = {f"{line.split()[0]} {word}" for line, _, _ in CALLS for word in line.split()}
    for command, options in SURFACE["options"].items():
        assert {f"{command} {option}" for option in options} <= used | CHECKED_BELOW | REMOVED


def test_report_output_and_doctor_live(upgraded, monkeypatch):
    upgraded.run("report", "--output", upgraded.root / "report.md")
    assert (upgraded.root / "report.md").read_bytes().startswith(b"# ")
    monkeypatch.setenv("PATH", os.devnull)  # tests/clients runs it with real clients
    findings = upgraded.json("doctor", "--live")["live"]
    assert {"level", "check", "message", "fix"} <= set(findings[0])


def ask_server(project, options, *requests):
    lines = [json.dumps({"jsonrpc": "2.0", "id": 1, **request}) for request in requests]
    server = project.process("mcp", *options, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    output = server.communicate("\n".join(lines).encode())[0]
    return [json.loads(line)["result"] for line in output.splitlines()]


def assert_accepts(schema, shape):
    if isinstance(shape, dict):
        for key, inner in shape.items():
            assert_accepts(schema["properties"][key], inner)
    elif isinstance(shape, list):
        assert_accepts(schema["items"], shape[0])
    else:
        assert schema["type"] == shape


def test_every_mcp_tool_keeps_its_arguments_and_works(upgraded, reference):
    calls = {
        "note": ({"workstream": "login"}, "Fix the login redirect."),
        "search": ({"query": "stripe", "limit": 1}, "EU tax"),
        "show": ({"entry": "pnpm"}, "never npm"),
        "evidence": ({"query": "otter", "limit": 1}, "Pick the otter."),
        "remember": ({"kind": "fact", "text": "dashed", "evidence": reference}, "dashed"),
        "state": ({"next": "Go."}, "Go."),
        "update": (BATCH, "Delta."),
    }
    assert set(calls) == set(SURFACE["tools"])
    requests = [
        {"method": "tools/call", "params": {"name": tool, "arguments": arguments}}
        for tool, (arguments, _) in calls.items()
    ]
    listing, *results = ask_server(upgraded, ["--evidence"], {"method": "tools/list"}, *requests)
    schemas = {tool["name"]: tool["inputSchema"] for tool in listing["tools"]}
    for tool, shape in SURFACE["tools"].items():
        assert_accepts(schemas[tool], shape)
    for result, (_, words) in zip(results, calls.values(), strict=True):
        assert not result.get("isError")
        assert words in result["content"][0]["text"]
    (listing,) = ask_server(upgraded, ["--profile", "read"], {"method": "tools/list"})
    assert {tool["name"] for tool in listing["tools"]} == {"note", "search", "show", "review"}


def test_a_personal_bundle_of_release_1_1_opens(project):
    from_fixture("release-1.1/personal", Path(personal_root()))
    assert "- Be brief." in project.note()
    project.run("forget", "brief", "--personal")
