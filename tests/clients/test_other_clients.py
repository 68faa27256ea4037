import contextlib
import json
import os
import subprocess
import time

import pytest

from hotstate.clients.claude.driver import STREAMED, typed
from hotstate.clients.headless import SUMMARY, words
from hotstate.clients.opencode.driver import FULL_CONTEXT, OpenCode
from hotstate.errors import UserError
from support import Project, crowd, git, printed_command, shell

POLICY, STEP = "Use pnpm. 日本語も。", "Make the refund test pass."
QUESTION, ANSWER = "When are Kafka offsets committed?", "Kafka offsets are committed by hand."
OPENCODE = pytest.param("opencode", marks=pytest.mark.slow)  # each start takes several seconds


@pytest.fixture
def project(empty):
    git(empty.root, "init")
    (empty.root / "src").mkdir()
    hosts = ("--host", "codex", "--host", "claude", "--host", "opencode")
    empty.run("init", *hosts, "--recall", "--remind", "--mcp")
    empty.save("policy", POLICY)
    empty.save("fact", ANSWER)
    crowd(empty)
    empty.run("state", "--next", STEP)
    return empty


@pytest.fixture
def opencode(binary, project, tmp_path):
    with OpenCode(binary("opencode"), project.root, tmp_path.resolve() / "home") as client:
        yield client


def test_claude_gets_the_note_after_every_event_from_a_subfolder(project, claude):
    claude.cwd = project.root / "src"
    started = claude.say("First.")
    assert POLICY in started
    assert STEP in started
    assert "supplementary-memory" in started
    project.append("policy", "- Typed meanwhile.\n")
    resumed = claude.say("Second.", resume=True)
    assert "mock-reply" in resumed
    assert "Typed meanwhile." in resumed
    claude.say("/compact", resume=True)
    compacted = claude.say("Third.", resume=True)
    assert SUMMARY in compacted
    assert "If the summary is ahead" in compacted
    cleared = claude.say("/clear", "Fourth.", resume=True)
    assert SUMMARY not in cleared
    assert cleared.count(POLICY) == 1


@pytest.mark.slow
def test_what_claudes_agent_saves_reaches_codex(project, claude, start_codex):
    command = printed_command(claude.say("First."))
    claude.calls += [
        ("Bash", {"command": "cd src"}),
        ("Bash", {"command": f"{command} remember decision 'By shell.'"}),
        ("Bash", {"command": f"{command} state --workstream mine --next 'Own step.'"}),
        ("mcp__hotstate__remember", {"kind": "decision", "text": "By MCP."}),
    ]
    claude.say("Save.", resume=True)
    assert "Next: Own step." in claude.say("Again.", resume=True)
    codex = start_codex(project.root)
    codex.say(codex.new_chat(), "Hello.")
    assert "By shell.\n- By MCP." in words(codex.developer_messages())


def test_claude_recalls_and_briefs_its_subagents(project, claude):
    assert claude.say(QUESTION).count(ANSWER) == 1
    claude.calls.append(("Agent", {"description": "Child", "prompt": "Child task."}))
    claude.say("Delegate.")
    child = next(t for t in map(words, claude.turns) if "Child task." in t and "Delegate." not in t)
    assert POLICY in child


@pytest.mark.parametrize("name", ["claude", "opencode"])
@pytest.mark.slow
def test_a_worktree_gets_the_note_when_doctor_says_so(project, request, name):
    client = request.getfixturevalue(name)
    git(project.root, "commit", "--allow-empty", "-m", "Start")
    git(project.root, "worktree", "add", "../tree")
    client.cwd = project.root.parent / "tree"
    if name == "opencode":
        assert "opencode: worktree" in Project(client.cwd).refuse("doctor")
        Project(client.cwd).run("init")
    assert f"{name}: worktree" not in Project(client.cwd).call("doctor")[1]
    assert client.say("First.").count(POLICY) == 1


@pytest.mark.slow
def test_a_decision_in_claude_is_found_past_a_compaction(project, claude, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(claude.home / ".claude"))
    claude.say("We choose the heron queue.")
    claude.say("More.", resume=True)
    claude.say("/compact", resume=True)
    assert SUMMARY in claude.say("Go on.", resume=True)
    found = project.json("evidence", "heron")
    assert [(hit["speaker"], hit["client"]) for hit in found["hits"]] == [("user", "claude")]
    assert found["skipped"] == {}
    assert project.json("evidence", "refund")["hits"] == [], "the injected note is no evidence"
    project.save("decision", "Heron queue.", "--evidence", found["hits"][0]["ref"])
    assert project.json("show", "Heron")["evidence"]["status"] == "verified"


def system_prompt(request):
    (system,) = [message for message in request["messages"] if message["role"] == "system"]
    return words(system)


def bash(command):
    return "bash", {"command": command, "description": "Run"}


@pytest.mark.slow
def test_opencode_gets_a_fresh_yet_steady_note_after_every_event(project, opencode):
    opencode.calls += [
        bash("true"),
        bash("echo '- Typed.' >> AI_MEMORY_BUNDLE/canonical/policy.md"),
    ]
    assert "supplementary-memory" in opencode.say("First.")
    first, second, edited = map(system_prompt, opencode.turns)
    assert POLICY in first
    assert STEP in first
    assert first == second
    assert "- Typed." in edited
    opencode.sizes.append(FULL_CONTEXT)
    opencode.calls.append(bash("true"))
    assert SUMMARY in opencode.say("Second.", resume=True)
    resumed, compacted = opencode.turns[3], opencode.turns[-1]
    assert "First." in words(resumed)
    assert system_prompt(resumed).endswith(edited[edited.index("# Project memory") :])
    assert POLICY in system_prompt(compacted)
    assert "If the summary is ahead" in system_prompt(compacted)
    opencode.cwd = project.root / "src"
    cleared = opencode.say("Third.")
    assert SUMMARY not in cleared
    assert POLICY in cleared


def test_opencode_recalls_saves_and_briefs_its_subagents(project, opencode):
    opencode.calls += [
        bash("sh .opencode/hooks/hotstate/run state --workstream mine --next 'Own step.'"),
        ("hotstate_remember", {"kind": "decision", "text": "By MCP."}),
        ("task", {"description": "Child", "prompt": "Child task.", "subagent_type": "general"}),
    ]
    request = opencode.say(QUESTION)
    assert request.count(ANSWER) == 1
    assert "Next: Own step." in system_prompt(opencode.turns[-1])
    assert "By MCP." in project.note()
    child = next(turn for turn in opencode.turns if QUESTION not in words(turn))
    assert POLICY in system_prompt(child)


@pytest.mark.slow
def test_a_message_typed_while_claude_works_is_evidence_too(project, claude, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(claude.home / ".claude"))
    claude.calls.append(("Bash", {"command": "sleep 2"}))
    command = [claude.binary, *STREAMED, *claude.options]
    options = {"cwd": claude.cwd, "env": claude.environment, "stdout": subprocess.DEVNULL}
    with subprocess.Popen(command, stdin=subprocess.PIPE, **options) as process:
        process.stdin.write(typed("First.").encode())
        process.stdin.flush()
        while not claude.turns and process.poll() is None:
            time.sleep(0.05)
        process.communicate(typed("No, the crane queue.").encode(), 240)
    assert "crane" in words(claude.turns[-1])
    assert [hit["speaker"] for hit in project.json("evidence", "crane")["hits"]] == ["user"]


@pytest.mark.parametrize("name", ["claude", OPENCODE])
def test_a_buried_lesson_arrives_with_its_file_and_a_command_is_held_once(project, request, name):
    client = request.getfixturevalue(name)
    file = project.root / "tax.py"
    file.write_text("pass\n")
    buried = "- tax.py rounds half to even.\n- QuotaError means the night job is running.\n"
    project.write("fact", buried + project.read("fact"))
    project.save("policy", "Tell me first.", "--before", "touch shipped")
    if name == "claude":
        read, run = ("Read", {"file_path": str(file)}), lambda line: ("Bash", {"command": line})
    else:
        read, run = ("read", {"filePath": str(file)}), bash
    client.calls += [read, run("touch shipped")]
    assert "Not run yet" in client.say("First.")
    assert ["half to even" in words(turn) for turn in client.turns] == [False, True, True]
    assert not (project.root / "shipped").exists()
    client.calls += [run("touch shipped"), run("python3 -c 'raise QuotaError'")]
    assert "night job" in client.say("Go on.", resume=True)
    assert (project.root / "shipped").exists()


def say_until_cut_off(client, prompt):
    """After the scripted calls, the API answers as for an account with no credit."""
    error = {"type": "error", "error": {"type": "billing_error", "message": "No credit."}}
    answer, refusal = client.answer, (400, "application/json", json.dumps(error))
    client.answer = lambda *request: answer(*request) if client.calls else refusal
    with contextlib.suppress(UserError):
        client.say(prompt)


def shell_call(name, command):
    return ("Bash", {"command": command}) if name == "claude" else bash(command)


@pytest.mark.parametrize(
    ("name", "limit"),
    [("claude", 967_000), pytest.param("opencode", 96_000, marks=pytest.mark.slow)],
)
def test_the_reminder_comes_before_an_automatic_compaction(request, name, limit):
    client = request.getfixturevalue(name)
    client.sizes = [limit - room for room in (45_000, 35_000, 25_000, 15_000, 5_000, -3_000)]
    client.calls += [shell_call(name, f"exit {status}") for status in range(1, 8)]
    client.say("Work.")
    before = [text for text in map(words, client.turns) if SUMMARY not in text]
    assert len(before) == 6 < len(client.turns)
    asked = [text.count("Checkpoint, then carry on") for text in before]
    assert (asked[:3], asked[-2:]) == ([0, 0, 0], [1, 1])


@pytest.mark.parametrize("name", ["claude", "opencode"])
@pytest.mark.slow
def test_a_chat_that_was_cut_off_is_recapped_in_codexs_sandbox(request, name, start_codex):
    client = request.getfixturevalue(name)
    client.calls += [shell_call(name, "echo x > made.txt"), shell_call(name, "exit 3")]
    say_until_cut_off(client, "まず made.txt を作って、次に heron を直して。")
    codex = start_codex(client.cwd)
    codex.environment["CLAUDE_CONFIG_DIR"] = str(client.home / ".claude")
    codex.environment["XDG_DATA_HOME"] = str(client.home / ".local/share")
    for command in ("recap", "evidence heron"):
        codex.script.append(shell(f"sh .codex/hooks/hotstate/run {command}"))
    codex.say(codex.new_chat(), "Carry on.")
    for part in ("> まず made.txt", "was cut off", "(1)\nmade.txt", "(exit 3) exit 3", "1 hit in"):
        assert part in words(codex.turns[-1]["input"][-4:])


@pytest.mark.slow
def test_a_codex_chat_that_was_cut_off_is_recapped_in_claude(project, claude, start_codex):
    codex = start_codex(project.root)
    patch = "apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: new.py\n+x\n*** End Patch\nEOF"
    codex.script += [shell(patch), shell("true"), shell("exit 3")]
    reply_to = codex.reply_to
    refusal = {"type": "response.failed", "response": {"error": {"code": "insufficient_quota"}}}
    codex.reply_to = lambda request: reply_to(request) if codex.script else [refusal]
    with pytest.raises(UserError, match="turn failed"):
        codex.say(codex.new_chat(), "Do five things.")
    claude.environment["CODEX_HOME"] = codex.settings
    claude.calls.append(shell_call("claude", "sh .claude/hooks/hotstate/run recap"))
    request = claude.say("Carry on.")
    for part in ("worked on after", "> Do five things.", "was cut off", "(1)\nnew.py", "(exit 3)"):
        assert part in request


def test_claude_reaches_past_its_own_compaction(claude):
    claude.say("Never touch the heron queue.")
    claude.say("/compact", resume=True)
    claude.calls.append(shell_call("claude", "sh .claude/hooks/hotstate/run recap --chat this"))
    assert "> Never touch the heron queue." in claude.say("Update memory.", resume=True)


@pytest.mark.parametrize("name", ["claude", "opencode"])
@pytest.mark.slow
def test_doctor_proves_delivery_and_runs_nothing_else_of_the_project(
    empty, binary, monkeypatch, name
):
    monkeypatch.setenv("PATH", os.path.dirname(binary(name)) + os.pathsep + os.environ["PATH"])
    empty.run("init", "--host", name)
    empty.save("policy", POLICY)
    other_hook = {"hooks": [{"type": "command", "command": "touch ran"}]}
    if name == "claude":
        settings = json.dumps({"hooks": {"SessionStart": [other_hook]}})
        (empty.root / ".claude/settings.json").write_text(settings)
    else:
        code = f"import fs from 'fs'; fs.writeFileSync({str(empty.root / 'ran')!r}, '')"
        (empty.root / ".opencode/plugins/other.js").write_text(code)
    live = {found["check"]: found["level"] for found in empty.json("doctor", "--live")["live"]}
    assert (live["startup"], live["compaction"], set(live.values())) == ("ok", "ok", {"ok"})
    assert {"cue", "hold"} <= set(live)
    assert not (empty.root / "ran").exists()
    if name == "claude":
        (empty.root / ".claude/hooks/hotstate/run").unlink()
        assert "did not reach" in empty.refuse("doctor", "--live")


@pytest.mark.slow
def test_opencode_passes_on_a_failure_of_a_hook_once(project, opencode):
    (project.root / ".opencode/hooks/hotstate/hotstate/hooks/cues.py").write_text("1 / 0")
    opencode.calls += [bash("true"), bash("true")]
    assert opencode.say("First.").count("ZeroDivisionError in cues.py") == 1


@pytest.mark.parametrize("name", ["codex", "claude", OPENCODE])
def test_a_lesson_arrives_by_its_sign_and_a_held_edit_writes_nothing(project, request, name):
    project.write(
        "fact", '- Amounts are whole cents. <!-- when="Float" -->\n' + project.read("fact")
    )
    project.save("policy", "Change the schema instead.", "--path", "gen/**", "--before", "edit")
    project.run("init")
    files = {"gen/a.py": "x = 1", "src/b.py": "price = Float()"}
    if name == "codex":
        codex = request.getfixturevalue("start_codex")(project.root)
        for file, text in files.items():
            patch = f"*** Begin Patch\n*** Add File: {file}\n+{text}\n*** End Patch"
            item = {"type": "custom_tool_call", "name": "apply_patch", "input": patch}
            codex.script.append((item, 10))
        codex.overrides["model"] = "gpt-5.5"  # the mock's own name is offered no patch tool
        codex.say(codex.new_chat(), "Go.")
        seen = words(codex.turns[-1])
    else:
        client = request.getfixturevalue(name)
        tool, key = ("Write", "file_path") if name == "claude" else ("write", "filePath")
        client.calls += [
            (tool, {key: str(project.root / f), "content": t}) for f, t in files.items()
        ]
        seen = client.say("Go.")
    assert [(project.root / file).exists() for file in files] == [False, True]
    assert seen.count("Change the schema instead.") == seen.count("Amounts are whole cents.") == 1


def test_a_request_that_was_rewound_in_claude_is_not_in_the_recap(project, claude, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(claude.home / ".claude"))
    claude.say("Build the heron page.")
    (path,) = (claude.home / ".claude/projects").glob("*/*.jsonl")
    records = map(json.loads, path.read_text().splitlines())
    kept = [record["uuid"] for record in records if record.get("type") == "assistant"][-1]
    claude.say("Drop the table.", resume=True)
    claude.options += ["--resume", path.stem, "--resume-session-at", kept]
    claude.say("Make it blue.", "/compact", "Make it wide.")
    texts = [message["text"] for message in project.json("recap")["messages"]]
    assert texts == ["Build the heron page.", "Make it blue.", "Make it wide."]


@pytest.mark.parametrize(
    "name", ["claude", OPENCODE, pytest.param("copilot", marks=pytest.mark.slow)]
)
def test_the_off_variable_reaches_the_hooks(project, request, name):
    client = request.getfixturevalue(name)
    client.environment["HOTSTATE_OFF"] = "1"
    seen = client.say(QUESTION)
    assert QUESTION in seen
    assert not any(text in seen for text in (POLICY, ANSWER, "could not start"))


@pytest.mark.slow
def test_the_off_variable_reaches_the_hooks_of_codex(project, start_codex):
    codex = start_codex(project.root)
    codex.stop()
    codex.environment["HOTSTATE_OFF"] = "1"
    codex.say(codex.new_chat(), QUESTION)
    assert POLICY not in words(codex.turns)
    codex.stop()
    del codex.environment["HOTSTATE_OFF"]
    codex.say(codex.new_chat(), QUESTION)
    assert POLICY in words(codex.turns)
