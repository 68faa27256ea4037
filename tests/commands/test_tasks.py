import shutil

import pytest

from support import days_later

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
    assert "state --resume move-billing-to-stripe" in start(project, LOGIN)
    assert "Item of Move" not in project.note()
    assert "move-billing-to-stripe" in project.note()
    assert [state["objective"] for state in project.json("state")["parked"]] == [BILLING]
    assert "move-billing-to-stripe" in project.run("search", "stripe")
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
    assert "Another chat saved this" in project.note("--source", "compact")
    assert len(list(project.file("state").iterdir())) == 3


@pytest.mark.parametrize("chat", ["", "one"])
def test_a_branch_gets_its_task_back(project, as_chat, chat):
    as_chat(chat)
    for branch, objective in (("main", BILLING), ("fix", LOGIN)):
        checkout(project, branch)
        start(project, objective)
    project.append("state/move-billing-to-stripe.md", "\n## Links\n- By hand.\n")
    for branch, objective in (("main", BILLING), ("fix", LOGIN), ("new", LOGIN)):
        checkout(project, branch)
        assert task(project) == whole(objective)


def test_a_named_workstream_keeps_its_chat_when_the_task_changes(project, as_chat):
    as_chat("a")
    start(project, BILLING, "--workstream", "mine")
    start(project, LOGIN)
    assert (project.json("state")["workstream"], task(project)) == ("mine", whole(LOGIN))


def test_parked_tasks_do_not_pile_up_and_review_offers_to_close_old_ones(project):
    for number in range(20):
        project.run("state", "--objective", f"Ticket {number}")
    assert project.note().count("ticket-") == 3
    assert "--finish" not in project.run("review")
    with days_later(15):
        advice = project.concerns("To close it")["Ticket 0"]
    project.run(*advice.partition("To close it: ")[2].split())
    assert len(project.json("state")["parked"]) == 18
