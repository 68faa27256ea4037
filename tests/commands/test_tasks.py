import json
import os
import shlex
import shutil
import time

import pytest

from support import Project, days_later, git, needs_git

BILLING, LOGIN = "Move billing to Stripe.", "Fix the login redirect."


def start(project, objective, *more):
    return project.run("state", "--objective", objective, "--todo", f"Item of {objective}", *more)


def task(project):
    state = project.json("state")
    return state["objective"], state["open"]


def whole(objective):
    return objective, [f"Item of {objective}"]


def checkout(project, branch):
    (project.root / ".git").mkdir(exist_ok=True)
    (project.root / ".git/HEAD").write_text(f"ref: refs/heads/{branch}\n")


@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [
        (BILLING, LOGIN, "new"),
        (BILLING, "Migrate all billing code over to Stripe, with webhooks", "same"),
        (LOGIN, "Repair login redirects", "same"),
        ("Add CSV export", "Add PDF export", "new"),
        ("Fix the crash in ticket 12", "Fix the crash in ticket 13", "new"),
        ("請求をStripeに移行する", "Stripeへの請求移行を完了する", "same"),
        ("ログイン画面のバグを修正する", "検索を速くする", "new"),
    ],
)
def test_a_different_objective_starts_clean_and_a_rewording_does_not(project, old, new, verdict):
    project.run("state", "--objective", old, "--work", "Half.", "--todo", "x1")
    before = project.read("state/current.md")
    state = project.json("state", "--objective", new)
    assert (state["task"], state["work"]) == (verdict, "Half." if verdict == "same" else "")
    other = "new" if verdict == "same" else "same"
    assert f"--task {other}" in " ".join(state["notices"])
    project.run("undo")
    assert [path.name for path in project.file("state").iterdir()] == ["current.md"]
    assert project.read("state/current.md") == before
    assert project.json("state", "--objective", new, "--task", other)["work"] != state["work"]


def test_ticking_an_item_keeps_the_task(project):
    start(project, BILLING)
    assert project.json("state", "--objective", "Other words", "--done", "Item")["task"] == "same"


def test_a_parked_task_is_named_listed_found_and_taken_up(project):
    start(project, BILLING)
    assert "state --resume current" in start(project, LOGIN)
    assert "Item of Move" not in project.note()
    assert "move-billing-to-stripe" in project.note()
    assert [state["objective"] for state in project.json("state")["parked"]] == [BILLING]
    assert "Task current" in project.run("search", "stripe")
    project.run("state", "--resume", "move-billing-to-stripe")
    assert task(project) == whole(BILLING)
    assert "fix-the-login-redirect" in project.refuse("state", "--resume", "nothing")
    project.run("state", "--objective", LOGIN)
    assert task(project) == whole(LOGIN)


def test_each_chat_gets_its_own_task_back(project, as_chat):
    tasks = {"a": BILLING, "b": LOGIN, "c": "検索を速くする"}
    for chat, objective in tasks.items():
        as_chat(chat)
        start(project, objective)
    shutil.rmtree(project.bundle / "runtime")
    for chat, objective in tasks.items():
        as_chat(chat)
        project.run("state", "--next", f"Step {chat}.")
        assert task(project) == whole(objective)
        assert "Carry on from here" in project.note("--source", "compact")
    as_chat("a")
    start(project, "Write the manual")
    assert task(project) == whole("Write the manual")
    as_chat("c")
    assert task(project) == whole(tasks["c"])
    project.run("state", "--finish")
    assert "No state is saved" in project.note("--source", "compact")
    assert len(list(project.file("state").iterdir())) == 3


@pytest.mark.parametrize("chat", ["", "one"])
def test_a_branch_gets_its_task_back(project, as_chat, chat):
    as_chat(chat)
    for branch, objective in (("main", BILLING), ("fix", LOGIN)):
        checkout(project, branch)
        start(project, objective)
    project.append("state/fix-the-login-redirect.md", "\n## Links\n- By hand.\n")
    for branch, objective in (("main", BILLING), ("fix", LOGIN), ("new", LOGIN)):
        checkout(project, branch)
        assert task(project) == whole(objective)


def test_a_name_that_is_given_again_goes_to_the_new_task(project, as_chat):
    for chat, objective in (("a", BILLING), ("b", LOGIN)):
        as_chat(chat)
        start(project, objective, "--workstream", "mine")
    assert (project.json("state")["workstream"], task(project)) == ("mine", whole(LOGIN))
    as_chat("a")
    assert task(project) == whole(BILLING)


def test_shared_words_never_decide_between_two_chats(project, as_chat):
    objectives = {
        "a": "Add CSV export to the reports page",
        "b": "Add dark mode to the reports page",
    }
    for chat, objective in objectives.items():
        as_chat(chat)
        start(project, objective)
    files = project.memory()
    as_chat("c")
    project.run("state", "--done", "dark mode")
    assert "--task same" in project.refuse("state", "--objective", "Dark reports", "--done", "dark")
    start(project, "Add dark mode to the reports menu")
    assert project.memory()["state/current.md"] == files["state/current.md"]
    for chat, objective in objectives.items():
        as_chat(chat)
        assert task(project)[0] == objective


def test_a_chat_without_a_task_carries_on_the_one_that_its_note_showed(
    installed, as_chat, tmp_path
):
    start(installed, BILLING)
    installed.hook("UserPromptSubmit", session_id="early", prompt="Hello")
    (tmp_path / "late.jsonl").write_text(json.dumps({"text": installed.hook(session_id="late")}))
    as_chat("other")
    start(installed, LOGIN)
    transcript = str(tmp_path / "late.jsonl")
    installed.hook("UserPromptSubmit", session_id="late", prompt="Hi", transcript_path=transcript)
    for chat, objective in (("new", LOGIN), ("early", BILLING), ("late", BILLING)):
        as_chat(chat)
        assert installed.json("state", "--next", "Go.")["objective"] == objective


@pytest.mark.parametrize("known_by", ["variable", "hook"])
def test_a_subagent_cannot_change_its_parents_task(installed, as_chat, monkeypatch, known_by):
    def as_subagent(*arguments):
        call = {"command": f"hotstate {shlex.join(arguments)}", "chat": "parent", "agent_id": "a1"}
        with monkeypatch.context() as patch:
            if known_by == "variable":
                patch.setenv("CODEX_THREAD_ID", "a1")
            else:
                installed.tool(event="PreToolUse", **call)
            status = installed.call(*arguments)[0]
        installed.tool(**call)
        return status

    as_chat("parent")
    start(installed, BILLING)
    assert "state --objective" not in installed.hook(
        "SubagentStart", session_id="parent", agent_id="a1"
    )
    assert [as_subagent("state", "--finish"), as_subagent("undo")] == [1, 1]
    assert as_subagent("state", "--resume", "current", "--finish") == 1
    assert as_subagent("state", "--objective", "Move billing tests to Stripe.") == 0
    assert as_subagent("state", "--resume", "current") == 1
    assert task(installed) == whole(BILLING)
    assert "billing tests" in installed.hook(session_id="parent", agent_id="a1", source="compact")
    as_chat("new")
    assert task(installed) == whole(BILLING)


@needs_git
def test_a_task_outlasts_a_rename_of_its_branch_and_any_number_of_others(project, as_chat):
    project.commit()
    git(project.root, "worktree", "add", "../tree")
    tree = Project(project.root.parent / "tree")
    as_chat("a")
    start(tree, BILLING)
    git(tree.root, "branch", "-m", "renamed")
    for number in range(60):
        project.write(f"state/ticket-{number}.md", f"## Objective\nTicket {number}\n")
    for chat in ("a", "new"):
        as_chat(chat)
        assert task(tree) == whole(BILLING)
    assert task(project) == ("", [])


def test_a_hand_edit_of_the_default_file_is_what_a_new_chat_gets(project):
    start(project, BILLING)
    start(project, LOGIN)
    project.write("state/current.md", "## Objective\nTyped.\n")
    os.utime(project.file("state/current.md"), (time.time() + 1,) * 2)
    assert task(project) == ("Typed.", [])


def test_a_finished_task_does_not_give_way_to_a_parked_one(project):
    start(project, BILLING)
    start(project, LOGIN)
    project.run("state", "--finish")
    project.run("state", "--check")
    assert project.json("state", "--todo", "Something else")["objective"] == ""


def test_a_ticked_item_is_no_longer_the_next_action(project):
    project.run("state", "--todo", "Drop loans", "--todo", "Print cards", "--next", "Drop loans.")
    assert project.json("state", "--done", "loans")["next"] == ""
    project.run("state", "--next", "Print cards")
    project.write(
        "state/current.md", project.read("state/current.md").replace("[ ]", "[x]") + "- [ ] Go"
    )
    assert "Next:" not in project.note()


def test_parked_tasks_do_not_pile_up_and_review_offers_to_close_old_ones(project):
    for number in range(20):
        project.run("state", "--objective", f"Ticket {number}")
    assert project.note().count("ticket-") == 1 + 3
    assert "--finish" not in project.run("review")
    with days_later(15):
        advice = project.concerns("To close it")["Ticket 0"]
    project.run(*advice.partition("To close it: ")[2].split())
    assert len(project.json("state")["parked"]) == 18


def test_a_save_from_a_submodule_is_on_the_projects_branch(project):
    library = Project(project.root / "vendor")
    library.root.mkdir()
    checkout(library, "main")
    checkout(project, "feature")
    start(library, BILLING)
    assert "on branch feature)" in project.note()


@pytest.mark.parametrize(
    ("first", "second", "task"),
    [
        ("アプリケーションの起動を速くする", "アプリケーションのロゴを差し替える", "new"),
        ("注文一覧にページネーションを追加する", "注文一覧にフィルターを追加する", "new"),
        ("アプリケーションの起動を速くする", "アプリケーションの起動を高速化する", "same"),
        ("レビュー機能を追加する", "プレビュー機能を追加する", "new"),
        ("ダイアログを修正する", "ログを追加する", "new"),
        ("データベースのインデックスを追加する", "データベースのデータを削除する", "new"),
        ("ユーザープロフィールページを作る", "ユーザーのプロフィールのページを作る", "same"),
        ("ログイン画面を作る", "ログインページを作る", "same"),
        ("ログインを修正する", "ログを修正する", "new"),
        ("ログインエラーを修正する", "ログインのエラーを修正する", "same"),
        ("パスワードのリセット機能", "パスワードリセットを実装する", "same"),
    ],
)
def test_one_long_japanese_word_does_not_make_the_same_task(project, first, second, task):
    project.run("state", "--objective", first, "--work", "計測済み")
    assert project.json("state", "--objective", second)["task"] == task


def test_a_chat_is_told_when_a_name_takes_it_away_from_its_task(project, as_chat):
    as_chat("a")
    project.run("state", "--objective", "Move billing.")
    assert "To go back: `state --resume current`" in project.run("state", "--workstream", "typo")
    assert "To go back" not in project.run("state", "--workstream", "typo", "--next", "Go.")
    assert project.json("state", "--resume", "current")["objective"] == "Move billing."
    as_chat("b")
    assert "To go back" not in project.run("state", "--workstream", "docs", "--next", "Write.")
