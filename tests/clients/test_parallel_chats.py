"""Three chats and a subagent work at once, in two worktrees of the real clients."""

import json
from concurrent.futures import ThreadPoolExecutor

from hotstate.clients.claude.driver import Claude
from hotstate.clients.codex.driver import FULL_CONTEXT, Codex
from hotstate.clients.headless import words
from support import Project, call, git, shell

TASKS = [f"Add {what} to the reports page" for what in ("CSV export", "dark mode", "a filter")]
CHILD_TASK = "Add tests to the reports page"


def two_worktrees(project, client):
    project.run("init", "--host", client)
    project.commit()
    git(project.root, "worktree", "add", "../tree")
    tree = Project(project.root.parent / "tree")
    tree.run("init")
    return [project.root, tree.root, tree.root]


def objectives_in(request):
    note = words(request).rpartition("# Project memory")[2]
    return [task for task in (*TASKS, CHILD_TASK) if f"Objective: {task}" in note]


def test_claude_codes_first_prompt_finds_the_note_that_the_chat_got(project, claude):
    """Another chat starts a task between this one's start and its first prompt."""
    project.run("init", "--host", "claude")
    project.run("state", "--objective", TASKS[0])
    run = f"sh {project.root}/.claude/hooks/hotstate/run state"
    later = f"sleep 1; CLAUDE_CODE_SESSION_ID=other {run} --objective '{TASKS[1]}' >/dev/null"
    hook = {"SessionStart": [{"hooks": [{"type": "command", "command": later}]}]}
    # A real model takes longer to answer than the client takes to write its transcript.
    hook["PostToolUse"] = [{"hooks": [{"type": "command", "command": "sleep 1"}]}]
    claude.options += ["--settings", json.dumps({"hooks": hook})]
    claude.calls.append(("Read", {"file_path": str(project.file("policy"))}))
    claude.calls.append(("Bash", {"command": f"{run} --next 'Mine.'"}))
    assert objectives_in(claude.say("Carry on.").partition("Saved the state")[0]) == [TASKS[0]]
    assert project.json("state", "--workstream", "current")["next"] == "Mine."


def test_codex(project, binary, tmp_path):
    run = f"sh {project.root}/.codex/hooks/hotstate/run state"

    def work(number, folder):
        scratch = str(tmp_path.resolve() / f"codex{number}")
        with Codex(binary("codex"), str(folder), scratch) as codex:
            codex.overrides["sandbox_workspace_write.writable_roots"] = [str(project.bundle)]
            codex.trust(lambda hook: True)
            own = [shell(f"{run} --objective '{TASKS[number]}'")]
            child = [
                shell(f"{run} --finish"),
                shell(f"{run} --objective '{CHILD_TASK}'", FULL_CONTEXT + 1),
                shell("true"),
            ]
            if number == 1:
                own.append(call("spawn_agent", namespace="multi_agent_v1", message="Child."))
                own.append(shell("while [ ! -e done ]; do sleep 0.2; done"))
                child.append(shell("touch done"))
            usual = codex.reply_to

            def reply_to(request):
                codex.script = own if "Parent." in words(request) else child
                return usual(request)

            codex.reply_to = reply_to
            chat = codex.new_chat()
            codex.say(chat, "Parent.")
            of_child = [turn for turn in codex.turns if "Parent." not in words(turn)]
            codex.compact(chat)
            codex.say(chat, "Parent. Go on.")
            return [objectives_in(turn) for turn in (codex.turns[-1], *of_child[-1:])]

    with ThreadPoolExecutor() as pool:
        found = list(pool.map(work, range(3), two_worktrees(project, "codex")))
    assert found == [[[TASKS[0]]], [[TASKS[1]], [CHILD_TASK]], [[TASKS[2]]]]


def test_claude_code(project, binary, tmp_path):
    run = f"sh {project.root}/.claude/hooks/hotstate/run state"

    def work(number, folder):
        with Claude(binary("claude"), folder, tmp_path.resolve() / f"home{number}") as claude:
            claude.options += ["--allowedTools", "Bash,Agent"]
            own = [("Bash", {"command": f"{run} --objective '{TASKS[number]}'"})]
            child = [
                ("Bash", {"command": f"{run} {more}"})
                for more in ("--finish", f"--objective '{CHILD_TASK}'", "")
            ]
            if number == 1:
                own.append(("Agent", {"description": "Child", "prompt": "Child."}))
            usual = claude.reply_to

            def reply_to(request):
                claude.calls = own if "Parent." in words(request["messages"]) else child
                return usual(request)

            claude.reply_to = reply_to
            claude.say("Parent.")
            of_child = [turn for turn in claude.turns if "Parent." not in words(turn["messages"])]
            child.clear()
            found = objectives_in(claude.say("/compact", "Parent. Go on.", resume=True))
            return found, any(
                f"Objective: {CHILD_TASK}" in json.dumps(t["messages"][-2:]) for t in of_child[-1:]
            )

    with ThreadPoolExecutor() as pool:
        found = list(pool.map(work, range(3), two_worktrees(project, "claude")))
    assert found == [([TASKS[0]], False), ([TASKS[1]], True), ([TASKS[2]], False)]
