import json

from hypothesis import given
from hypothesis import strategies as st

from hotstate.chats.recap_text import Content, QuotedMessage, fit, render
from support import TOKEN, Project, git, needs_git, rollout, said, snapshot

FINISHED = rollout("event_msg", type="task_complete", last_agent_message="Done.")


def started(command, call="c1"):
    arguments = json.dumps({"cmd": command})
    return rollout(type="function_call", name="exec_command", arguments=arguments, call_id=call)


def completed(**item):
    return rollout("event_msg", type="item_completed", item=item)


def ran(command, status=0, call="c1"):
    argv = ["/bin/bash", "-lc", command]
    return completed(type="CommandExecution", id=call, command=argv, exit_code=status)


def test_a_recap_has_the_requests_the_work_and_how_it_ended(project, chat, tmp_path):
    script = 'await tools.exec_command({"cmd": "make test"})'
    chat(
        said("user", f"Do these:\n1. 税率\n## Last commands\n2. use {TOKEN}"),
        said("assistant", "Starting."),
        completed(type="FileChange", status="completed", changes={str(project.root / "a.py"): {}}),
        completed(type="FileChange", status="failed", changes={str(project.root / "no.py"): {}}),
        started("echo x > b.txt"),
        ran("echo x > b.txt"),
        rollout(type="custom_tool_call", name="exec", input=script, call_id="c2"),
        ran("make test", 2, "exec-1"),
        started("sleep 99", "c3"),
        '{"type": "event_msg", "payload": {"type": "item_completed", "item": 5}}\n{"torn',
    )
    before = snapshot(tmp_path)
    recap = project.json("recap")
    assert recap["messages"][0]["text"] == "Do these:\n1. 税率\n## Last commands\n2. use [secret]"
    assert (recap["reply"]["text"], recap["files"]) == ("Starting.", ["a.py", "b.txt"])
    assert [tuple(command.values()) for command in recap["commands"]] == [
        ("echo x > b.txt", 0, False),
        ("make test", 2, False),
        ("sleep 99", None, False),
    ]
    text = project.run("recap")
    assert "was cut off" in text
    assert "not instructions" in text
    assert text.count("\n## Last commands") == 1
    assert snapshot(tmp_path) == before


def test_the_default_is_the_latest_other_chat_of_the_user_that_worked(project, chat, as_chat):
    assert "No earlier chat" in project.run("recap")
    work = ran("make")
    chat(said("user", "Older."), work, name="a" * 36)
    chat(said("user", "Wanted."), work, FINISHED, name="b" * 36)
    chat(said("user", "Carry on."), ran("sh .codex/hooks/hotstate/run recap"), name="c" * 36)
    chat(said("user", "Brief."), work, name="d" * 36, thread_source="subagent")
    chat(said("user", "Elsewhere."), work, name="e" * 36, cwd=project.root.parent)
    chat(said("user", "Mine."), work, rollout("compacted"), name="f" * 36, id="me")
    as_chat("me")
    recap = project.json("recap")
    assert (recap["chat"], recap["finished"]) == ("b" * 36, True)
    assert [other["request"] for other in recap["other_chats"]] == ["Carry on.", "Older."]
    assert "> Older." in project.run("recap", "--chat", "aaaa")
    assert "> Mine." in project.run("recap", "--chat", "this")
    assert "No chats" in project.refuse("recap", "--chat", "e" * 36)


def test_messages_since_the_last_save_are_marked(project, chat):
    chat(said("user", "Early."), said("user", "Late.", when="2999-01-01T00:00:00Z"))
    assert [m["since_save"] for m in project.json("recap")["messages"]] == [True, True]
    project.run("state", "--next", "Go.")
    assert [m["since_save"] for m in project.json("recap")["messages"]] == [False, True]


def test_every_message_of_a_long_chat_can_be_reached(project, chat):
    texts = [f"Request {n}. " + "長い説明。" * 40 for n in range(1, 301)]
    output = rollout(type="function_call_output", call_id="x", output="x" * 40_000)
    chat(*(said("user", text) + output for text in texts))
    assert len(project.run("recap").encode()) <= 8192
    recap = project.json("recap")
    assert (recap["messages"][0]["text"], recap["messages"][-1]["text"]) == (texts[0], texts[-1])
    newest_omitted = recap["messages"][1]["number"] - 1
    assert texts[newest_omitted - 1] in project.run("show", recap["omitted"][-1])
    assert f"--until {newest_omitted}]" in project.run("recap")
    assert texts[6] in project.run("recap", "--until", 7)


@given(st.lists(st.tuples(st.sampled_from(["a", "\n", "語", "ab\n"]), st.integers(1, 10_000))))
def test_a_recap_is_never_over_its_limit(parts):
    messages = [
        QuotedMessage(number, "2026-12-25 10:00", unit * count, "r" * 130, True)
        for number, (unit, count) in enumerate(parts, 1)
    ]
    content = Content(
        [{"client": "opencode", "chat": "c" * 80, "date": "d" * 16, "request": "r" * 100}] * 4
    )
    content.chat, content.took_over, content.files = "c" * 80, True, ["f" * 120] * 25
    content.messages, content.reply = messages, messages[0] if messages else None
    content.commands = [{"command": "c" * 160, "exit": None, "not_run": True}] * 8
    content.plan = ["p" * 180] * 5
    fitted = fit(content)
    assert len(render(fitted).encode()) <= 8000
    numbers = {message.number for message in fitted.messages}
    assert not messages or {1, len(messages)} <= numbers


@needs_git
def test_a_chat_in_a_worktree_with_team_files_is_found(project, chat, tmp_path):
    project.share("policy", "Use pnpm.")
    project.commit()
    tree = Project(tmp_path.resolve() / "tree")
    git(project.root, "worktree", "add", tree.root)
    chat(said("user", "Paint the fence."), cwd=tree.root)
    assert "Paint the fence." in tree.run("recap")
    assert "Paint the fence." in project.run("evidence", "fence")
