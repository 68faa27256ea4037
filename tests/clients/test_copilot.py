import json
import os
import subprocess

import pytest

from hotstate.clients.copilot.driver import FULL_CONTEXT, shell
from hotstate.clients.headless import SUMMARY, words
from support import PACKAGE, ROOT, crowd, git, printed_command
from support import shell as codex_shell

POLICY = "Use pnpm. 日本語も。"


@pytest.fixture
def project(empty):
    git(empty.root, "init")
    empty.run("init", "--host", "copilot", "--host", "codex")
    empty.save("policy", POLICY)
    empty.save("fact", "Kafka offsets are committed by hand.")
    empty.save("fact", "Error ZQ4411 means a stale cache.")
    crowd(empty)
    return empty


@pytest.mark.slow
def test_the_note_comes_once_after_each_event_beside_claude(project, copilot, claude):
    assert claude.say("Hello.").count(POLICY) == 1
    first = copilot.say("When are Kafka offsets committed?")
    assert (first.count(POLICY), first.count("committed by hand")) == (1, 1)
    task = {"agent_type": "explore", "name": "child", "description": "Child", "prompt": "Look."}
    copilot.calls.append(("task", task))
    assert copilot.say("Delegate.", resume=True).count(POLICY) == 1
    child = next(turn for turn in map(words, copilot.turns[1:]) if "Delegate." not in turn)
    assert child.count(POLICY) == 1
    copilot.sizes += [70_000, FULL_CONTEXT]
    copilot.calls += [shell("sleep 1")] * 4
    compacted = copilot.say("Fill it.", resume=True)
    assert any("Checkpoint, then carry on" in words(turn) for turn in copilot.turns)
    assert SUMMARY in compacted
    assert compacted.count(POLICY) == 1


@pytest.mark.slow
def test_a_resume_straight_after_a_compaction_has_one_note(project, copilot):
    copilot.say("First.")
    copilot.say("/compact", resume=True)
    copilot.calls.append(shell("true"))
    resumed = copilot.say("Go on.", resume=True)
    assert SUMMARY in resumed
    assert resumed.count(POLICY) == 1


def test_cues_holds_and_its_own_task(project, copilot):
    project.save("policy", "Ask first.", "--before", "touch shipped")
    project.save("policy", "It is generated.", "--path", "gen/**", "--before", "edit")
    project.run("init")
    command = printed_command(project.note())
    (project.root / "fail.sh").write_text("echo 'error ZQ4411'; exit 3")
    copilot.calls += [
        shell("touch shipped"),
        ("create", {"path": str(project.root / "gen/a.txt"), "file_text": "x"}),
        shell("sh fail.sh"),
        shell(f"{command} state --workstream mine --next 'Own step.'"),
    ]
    request = copilot.say("Work.")
    assert [request.count(text) for text in ("It is generated.", "a stale cache")] == [1, 1]
    assert "Not run yet" in request
    assert not any((project.root / name).exists() for name in ("shipped", "gen"))
    assert "## State (task mine" in copilot.say("Again.", resume=True)


@pytest.mark.slow
def test_a_chat_is_carried_on_in_codex_and_back(project, copilot, start_codex, monkeypatch):
    monkeypatch.setenv("COPILOT_HOME", copilot.settings)
    command = printed_command(project.note())
    todo = "INSERT INTO todos (id, title) VALUES ('a', 'Draw it'), ('b', 'Ship it')"
    copilot.calls += [
        ("sql", {"description": "Plan", "query": todo}),
        (
            "sql",
            {"description": "Plan", "query": "UPDATE todos SET status = 'done' WHERE id = 'a'"},
        ),
        ("create", {"path": str(project.root / "heron.txt"), "file_text": "x"}),
        shell("exit 3"),
    ]
    copilot.say("Build the heron page.")
    recap = project.json("recap")
    assert (recap["files"], recap["plan"]) == (["heron.txt"], ["[x] Draw it", "[ ] Ship it"])
    assert [hit["speaker"] for hit in project.json("evidence", "heron page")["hits"]] == ["user"]
    assert project.json("evidence", "pnpm")["hits"] == []
    codex = start_codex(project.root)
    codex.script += [
        codex_shell(f"COPILOT_HOME='{copilot.settings}' {command} recap"),
        codex_shell("echo work"),
    ]
    codex.say(codex.new_chat(), "Carry on, and make it blue.")
    assert "> Build the heron page." in words(codex.turns[-1])
    copilot.calls.append(shell(f"CODEX_HOME='{codex.settings}' {command} recap"))
    assert "> Carry on, and make it blue." in copilot.say("Take over.")


@pytest.mark.slow
def test_the_plugin_follows_its_trust_and_yields_to_the_project(project, copilot, monkeypatch):
    copilot.run("plugin", "marketplace", "add", str(ROOT))
    copilot.run("plugin", "install", "hotstate@hotstate")
    monkeypatch.setenv("COPILOT_HOME", copilot.settings)
    assert "ok       copilot: plugin: It is installed" in project.call("doctor")[1]
    assert copilot.say("Both.").count(POLICY) == 1
    project.run("uninstall")
    copilot.trust(project.root.parent)
    assert copilot.say("The plugin alone.").count(POLICY) == 1
    copilot.trust(project.root / "elsewhere")
    assert POLICY not in copilot.say("Untrusted.")


def test_no_fault_of_ours_denies_a_call(project, copilot, tmp_path):
    (project.root / ".claude/hooks/hotstate/run").write_text("echo broken; exit 2")
    (tmp_path / "bin").mkdir()
    for program in ("bash", "touch"):  # no `sh`, as on Windows
        found = subprocess.check_output(["which", program], text=True).strip()
        (tmp_path / "bin" / program).symlink_to(found)
    copilot.environment["PATH"] = str(tmp_path / "bin")
    copilot.options += ["--plugin-dir", str(PACKAGE)]
    copilot.calls.append(shell("touch ran"))
    copilot.say("Run it.")
    assert (project.root / "ran").exists()
    hooks = json.loads((project.root / ".claude/settings.local.json").read_text())["hooks"]
    assert hooks["PreToolUse"][0]["hooks"][0]["powershell"].endswith("; exit 0")


@pytest.mark.slow
def test_doctor_proves_delivery(empty, binary, monkeypatch):
    git(empty.root, "init")
    assert "start Copilot CLI" in empty.run("init", "--host", "copilot")
    monkeypatch.setenv("PATH", os.path.dirname(binary("copilot")) + os.pathsep + os.environ["PATH"])
    report = empty.json("doctor", "--live")
    assert "copilot: trust" in [finding["check"] for finding in report["findings"]]
    live = {found["check"].removeprefix("copilot: "): found["level"] for found in report["live"]}
    assert live == dict.fromkeys(("startup", "resume", "compaction", "cue", "hold"), "ok")
