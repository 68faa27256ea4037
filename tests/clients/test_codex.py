import json
import os
import shutil
import sys

import pytest

from hotstate.clients.codex.driver import FULL_CONTEXT, play, says
from hotstate.clients.headless import words
from support import PACKAGE, Project, call, crowd, git, printed_command, shell, snapshot

POLICY, STEP = "Use pnpm. 日本語も。", "Make the refund test pass."


@pytest.fixture
def project(installed):
    installed.save("policy", POLICY)
    installed.run("state", "--next", STEP)
    return installed


def notes(messages):
    return [text for text in messages if text.startswith("# Project memory")]


def latest_note(codex):
    return notes(codex.developer_messages())[-1]


def tool_output(codex):
    return words([i for i in codex.turns[-1]["input"] if i["type"] == "function_call_output"])


def opened(codex):
    chat = codex.new_chat()
    codex.say(chat, "Hello.")
    return chat


def arrange(project, layout):
    """Returns the folder that Codex starts in."""
    parent = project.root.parent
    if layout == "monorepo":
        (parent / "repo/packages").mkdir(parents=True)
        git(parent / "repo", "init")
        return project.root.rename(parent / "repo/packages/api")
    if layout != "no git":
        project.commit()
    (project.root / "src/deep").mkdir(parents=True)
    if layout == "moved":
        return project.root.rename(parent / "私の プロジェクト") / "src"
    return project.root / "src/deep" if layout == "subfolder" else project.root


@pytest.mark.parametrize("layout", ["root", "subfolder", "no git", "monorepo", "moved"])
def test_the_note_reaches_the_model_after_every_event(project, start_codex, layout):
    codex = start_codex(arrange(project, layout))
    seen = {source: notes(messages) for source, messages in play(codex)}
    chat = opened(codex)
    fork = codex.call("thread/fork", threadId=chat)["thread"]["id"]
    codex.say(fork, "After the fork.")
    seen["fork"] = notes(codex.developer_messages())[1:]
    codex.script.append(shell("true", FULL_CONTEXT + 1))
    codex.say(chat, "Fill the context.")
    seen["automatic"] = notes(codex.developer_messages())
    assert codex.compactions == 2
    assert len(seen) == 6
    for source, (note,) in seen.items():
        assert POLICY in note
        assert STEP in note
        assert ("Carry on" in note) == (source not in ("startup", "clear"))


def test_the_sandboxed_agent_saves_as_our_texts_say_and_has_it_after_compaction(
    project, start_codex
):
    codex = start_codex(project.root)
    chat = opened(codex)
    command = printed_command(latest_note(codex))
    heredoc = project.read("index.md").partition("```sh\nhotstate")[2].partition("forget")[0]
    batch = '[state]\nnext = "Then `ship` $it."'
    codex.script += [
        shell(f"{command} remember decision 'Chose 日本 hosting.'"),
        shell(f"{command}{heredoc}{batch}\nEOF"),
        shell("touch .codex/hooks/hotstate/planted", FULL_CONTEXT + 1),
    ]
    codex.say(chat, "Update supplementary memory.")
    assert codex.compactions == 1
    assert "Chose 日本 hosting." in latest_note(codex)
    assert "Next: Then `ship` $it." in latest_note(codex)
    assert not (project.root / ".codex/hooks/hotstate/planted").exists()
    assert "supplementary-memory" in words(codex.turns[0])


@pytest.mark.slow
def test_from_a_subfolder_the_error_names_ways_out_and_they_work(project, start_codex):
    project.run("init", "--mcp")
    codex = start_codex(arrange(project, "subfolder"))
    chat = opened(codex)
    save = shell(f"{printed_command(latest_note(codex))} remember fact 'By shell.'")
    over_mcp = {"namespace": "mcp__hotstate"}
    codex.script += [
        save,
        call("remember", kind="fact", text="By MCP.", **over_mcp),
        call("state", workstream="mine", next="Tied over MCP.", **over_mcp),
        call("search", query="pnpm", **over_mcp),
    ]
    codex.say(chat, "Save it.")
    assert all(
        way in tool_output(codex) for way in ("sandbox", "writable_roots", "MCP", "Use pnpm")
    )
    assert project.texts("fact") == ["By MCP."]
    codex.compact(chat)
    codex.say(chat, "Go on.")
    assert "Tied over MCP." in latest_note(codex)
    with (project.root / ".codex/config.toml").open("a") as config:
        config.write('[sandbox_workspace_write]\nwritable_roots = ["../AI_MEMORY_BUNDLE"]\n')
    codex.stop()
    codex.script.append(save)
    opened(codex)
    assert project.texts("fact") == ["By MCP.", "By shell."]


def test_inside_the_sandbox_the_installer_changes_nothing_and_asks_for_approval(empty, start_codex):
    codex = start_codex(empty.root)
    codex.script.append(shell(f"{sys.executable} {PACKAGE}/install.py ."))
    opened(codex)
    assert "approve running this one command outside the sandbox" in tool_output(codex)
    assert list(empty.root.iterdir()) == []


@pytest.mark.parametrize("named", [False, True])
def test_two_chats_in_one_folder_each_get_their_own_state_back(project, start_codex, named):
    flags = {name: f"--workstream {name}" * named for name in ("alpha", "beta")}
    codex = start_codex(project.root)
    chats = {name: opened(codex) for name in ("alpha", "beta")}
    command = printed_command(latest_note(codex))
    for name, chat in chats.items():
        codex.script.append(
            shell(f"{command} state --objective 'Ship {name}' --next 'Step {name}.' {flags[name]}")
        )
        codex.say(chat, "Checkpoint.")
    for name, chat in chats.items():
        codex.compact(chat)
        codex.say(chat, "Go on.")
        assert f"Next: Step {name}." in latest_note(codex)
        assert latest_note(codex).count("Step ") == 1


def test_recall_reaches_the_model(project, start_codex):
    project.save("fact", "Kafka offsets are committed by hand.")
    crowd(project)
    codex = start_codex(project.root)
    chat = opened(codex)

    def copies_after_asking():
        codex.say(chat, "When are Kafka offsets committed?")
        return words(codex.developer_messages()).count("committed by hand")

    assert [copies_after_asking(), copies_after_asking()] == [1, 1]
    codex.compact(chat)
    assert copies_after_asking() == 1


def test_the_reminder_comes_before_an_automatic_compaction(project, start_codex):
    (project.root / ".codex/config.toml").write_text("model_auto_compact_token_limit = 100_000\n")
    codex = start_codex(project.root)
    codex.script += [shell("true", tokens) for tokens in range(55_000, 110_000, 10_000)]
    opened(codex)
    asked = [words(turn).count("Checkpoint, then carry on") for turn in codex.turns]
    assert (asked, codex.compactions) == ([0, 0, 0, 1, 1, 1, 0], 1)


def test_a_subagent_that_inherits_nothing_gets_the_note(project, start_codex):
    codex = start_codex(project.root)
    codex.script.append(call("spawn_agent", namespace="multi_agent_v1", message="Child task."))
    codex.script += [
        shell("sleep 2")
    ] * 2  # whichever asks next, the parent outlasts the child's start
    opened(codex)
    child = next(words(turn) for turn in codex.turns if "Hello." not in words(turn))
    assert POLICY in child
    assert "The parent's work" in child


def test_a_worktree_gets_the_main_memory_once_init_has_run_there(project, start_codex):
    (project.root / ".gitignore").write_text(".codex/\n")
    project.commit()
    git(project.root, "worktree", "add", "../tree")
    tree = Project(project.root.parent / "tree")
    assert "This worktree lacks .codex/" in tree.refuse("doctor")
    tree.run("init")
    assert "This worktree lacks" not in tree.refuse("doctor")
    codex = start_codex(tree.root)
    opened(codex)
    assert POLICY in latest_note(codex)
    assert STEP not in latest_note(codex)


def test_doctor_reads_trust_as_codex_does_and_an_upgrade_keeps_it(
    project, start_codex, monkeypatch
):
    codex = start_codex(project.root, trust=False)
    monkeypatch.setenv("CODEX_HOME", codex.settings)
    opened(codex)
    assert notes(codex.developer_messages()) == []
    assert "SessionStart hook is not trusted" in project.refuse("doctor")
    codex.trust(lambda hook: True)
    shutil.rmtree(project.root / ".codex/hooks")
    project.run("init")
    assert {hook["trustStatus"] for hook in codex.hooks()} == {"trusted"}
    assert {finding["level"] for finding in project.json("doctor")["findings"]} == {"ok"}


def test_doctor_live_proves_delivery_and_runs_nothing_else(project, binary, monkeypatch):
    monkeypatch.setenv("PATH", os.path.dirname(binary("codex")) + os.pathsep + os.environ["PATH"])
    hooks = json.loads((project.root / ".codex/hooks.json").read_bytes())
    foreign = {"type": "command", "command": "touch ran # hooks/hotstate"}
    hooks["hooks"]["SessionStart"].append({"hooks": [foreign]})
    (project.root / ".codex/hooks.json").write_text(json.dumps(hooks))
    (project.root / ".codex/config.toml").write_text(
        '[mcp_servers.x]\ncommand = "touch"\nargs = ["ran"]'
    )
    before = snapshot(project.root)
    report = project.json("doctor", "--live")
    assert [(f["check"], f["level"]) for f in report["live"]] == [
        (event, "ok") for event in ("startup", "resume", "clear", "compaction", "cue", "hold")
    ]
    assert not report["ok"], "the user's own config trusts nothing"
    assert snapshot(project.root) == before
    (project.root / ".codex/hooks/hotstate/run").write_text("exit 0")
    assert {f["level"] for f in project.json("doctor", "--live")["live"]} == {"FAIL"}


def test_a_decision_from_before_a_compaction_is_found_saved_and_verified(
    project, start_codex, monkeypatch
):
    codex = start_codex(project.root)
    monkeypatch.setenv("CODEX_HOME", codex.settings)
    chat = codex.new_chat()
    codex.script.append((says("Agreed: the otter queue."), 10))
    codex.say(chat, "We choose the otter queue, with pnpm.")
    codex.compact(chat)
    codex.say(chat, "Go on.")
    codex.stop()
    found = project.json("evidence", "otter")
    assert [(hit["speaker"], hit["chat"]) for hit in found["hits"]] == [
        ("user", chat),
        ("agent", chat),
    ]
    assert found["skipped"] == {}
    assert project.json("evidence", "refund")["hits"] == [], "the injected note is no evidence"
    project.save("decision", "Otter queue.", "--evidence", found["hits"][0]["ref"])
    assert project.json("show", "Otter")["evidence"]["status"] == "verified"


@pytest.mark.slow
def test_doctor_calls_a_hooks_file_rejected_exactly_when_codex_does(project, start_codex):
    path = project.root / ".codex/hooks.json"
    content, codex = json.loads(path.read_bytes()), start_codex(project.root, trust=False)
    changes = [{}, {"timeout": None}, {"extra": 1}, {"type": "prompt"}, {"timeout": "5"}]
    changes += [{"timeout": -1}, {"type": "http"}, {"command": None}, {"async": "no"}]
    changes += [{"async": None}, {"additionalContextLimit": -1}, {"type": "mcp_tool", "tool": "t"}]
    content["hooks"] |= {"_comment": "Mine.", "NoSuchEvent": [{"hooks": [{"type": "x"}]}]}
    verdicts = []
    for change in changes:
        content["hooks"]["Stop"] = [{"hooks": [{"type": "command", "command": "true"} | change]}]
        path.write_text(json.dumps(content))
        verdicts.append((not codex.hooks(), "ignores all of it" in project.refuse("doctor")))
    assert verdicts == [(False, False)] * 4 + [(True, True)] * 8


def test_doctor_agrees_with_codex_on_a_linked_project_and_on_the_old_switch(
    project, start_codex, tmp_path, monkeypatch
):
    (tmp_path / "link").symlink_to(project.root)
    codex = start_codex(tmp_path.resolve() / "link")
    monkeypatch.setenv("CODEX_HOME", codex.settings)
    opened(codex)
    assert POLICY in latest_note(codex)
    project.run("doctor")
    codex.stop()
    codex.configure("[features]", "codex_hooks = false")
    assert not codex.hooks()
    assert "Hooks are off" in project.refuse("doctor")


def test_a_buried_lesson_arrives_with_its_file_and_a_command_is_held_once(project, start_codex):
    (project.root / "tax.py").write_text("")
    project.save("fact", "tax.py rounds half to even.")
    project.save("fact", "QuotaError means the night job is running.")
    crowd(project)
    project.save("policy", "Tell me first.", "--before", "touch shipped")
    codex = start_codex(project.root)
    codex.script += [shell("cat tax.py"), shell("sh -c 'touch shipped'")]
    chat = opened(codex)
    assert ["half to even" in words(turn) for turn in codex.turns] == [False, True, True]
    assert "Tell me first." in tool_output(codex)
    assert not (project.root / "shipped").exists()
    codex.script += [shell("sh -c 'touch shipped'"), shell("python3 -c 'raise QuotaError'")]
    codex.say(chat, "Go on.")
    assert (project.root / "shipped").exists()
    assert "night job" in words(codex.developer_messages())


def test_after_a_revert_and_a_fork_recap_and_holds_start_from_there(
    project, start_codex, monkeypatch
):
    project.save("policy", "Ask first.", "--before", "touch shipped")
    codex = start_codex(project.root)
    monkeypatch.setenv("CODEX_HOME", codex.settings)
    chat = codex.new_chat()
    codex.say(chat, "Build the heron page.")
    codex.script.append(shell("touch shipped"))
    turn = codex.say(chat, "Drop the table.")
    codex.call("thread/revert", threadId=chat, beforeTurnId=turn)
    codex.script.append(shell("touch shipped"))
    codex.say(chat, "Make it blue.")
    assert not (project.root / "shipped").exists()
    codex.say(codex.call("thread/fork", threadId=chat)["thread"]["id"], "Make it wide.")
    recap = project.json("recap")
    texts = [message["text"] for message in recap["messages"]]
    assert texts == ["Build the heron page.", "Make it blue.", "Make it wide."]
    assert recap["commands"] == [{"command": "touch shipped", "exit": None, "not_run": True}]


def test_a_subagent_that_compacts_gets_the_note_back(project, start_codex):
    codex = start_codex(project.root)
    usual = codex.reply_to
    parent = [call("spawn_agent", namespace="multi_agent_v1", message="Child."), shell("sleep 4")]
    child = [shell("echo one", FULL_CONTEXT + 1), shell("echo two"), shell("echo three")]

    def reply_to(request):
        codex.script = parent if "Hello." in words(request) else child
        return usual(request)

    codex.reply_to = reply_to
    opened(codex)
    last = [text for text in map(words, codex.turns) if "Hello." not in text][-1]
    assert "Mock summary." in last
    assert last.count("The parent's work") == 1
