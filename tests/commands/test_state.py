import os
import re
import shutil
import time

import pytest


def on_branch(project, branch):
    (project.root / ".git").mkdir(exist_ok=True)
    (project.root / ".git/HEAD").write_text(f"ref: refs/heads/{branch}\n")


def test_the_checklist_gates_and_finished_work_leaves_the_note(project):
    project.run("state", "--objective", "Ship.", "--todo", "Write docs", "--todo", "Write tests")
    assert "matches 2" in project.refuse("state", "--done", "write")
    assert "No open item" in project.refuse("state", "--done", "nothing")
    project.run("state", "--done", "docs")
    assert "Open: Write tests\nAlready done: Write docs" in project.note()
    assert "1 open" in project.refuse("state", "--check")
    project.run("state", "--done", "tests", "--check")
    project.run("state", "--finish")
    assert "Ship" not in project.note("--source", "compact")
    assert "Objective: Ship." in project.run("log")


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("startup", "not this chat's task unless the user asks"),
        ("clear", "not this chat's task unless the user asks"),
        ("resume", "Carry on"),
        ("compact", "Carry on from here. If the summary is ahead of this, save the state"),
    ],
)
def test_the_event_decides_how_the_state_reads(project, source, words):
    project.run("state", "--next", "Go.")
    assert words in project.note("--source", source)


def test_a_save_keeps_the_rest_of_a_hand_written_state(project):
    project.write("state/current.md", "Mind the gap.\n\n## Next steps\nOld.\n\n## Links\n- a\n")
    project.run("state", "--next", "New.\n## Objective\nforged", "--todo", "Item")
    state = project.json("state")
    assert (state["next"], state["objective"]) == ("New.\n## Objective\nforged", "")
    assert (state["notes"], state["open"]) == (["Mind the gap.", "Links: a"], ["Item"])
    assert "Next action: Old." in project.run("log")


def test_the_note_gives_the_age_and_another_branch(project):
    on_branch(project, "main")
    project.run("state", "--next", "Go.")
    on_branch(project, "fix")
    assert "on branch main; you are on another branch, fix" in project.note()
    project.append("state/current.md", "- By hand.\n")
    os.utime(project.file("state/current.md"), (time.time() - 3 * 86400,) * 2)
    assert "## State (saved 3 days ago)" in project.note()


def test_each_chat_gets_its_own_workstream_back_even_without_runtime(project, as_chat):
    for chat in ("alpha", "beta"):
        as_chat(chat)
        project.run("state", "--workstream", chat, "--next", f"Step {chat}.")
    shutil.rmtree(project.bundle / "runtime")
    as_chat("alpha")
    project.run("state", "--work", "More.")
    assert "Current work: More.\nNext: Step alpha." in project.note()
    assert "Step beta" not in project.note()
    assert "Step beta" in project.note("--workstream", "beta")
    as_chat("new")
    assert "Step" not in project.note()
    assert "Other tasks (2), for `state --resume NAME` if asked: alpha, beta" in project.note()


def test_a_chat_has_one_tie_which_outlives_finish_and_hand_edits(project, as_chat):
    project.run("state", "--next", "Default.")
    as_chat("chat")
    project.run("state", "--workstream", "a", "--next", "In a.")
    project.run("state", "--workstream", "b")
    project.append("state/b.md", "- By hand.\n")
    assert project.json("state")["workstream"] == "b"
    project.run("state", "--finish")
    assert "Default." not in project.note()


def test_an_untied_chat_gets_its_branchs_workstream_if_there_is_one(project):
    project.run("state", "--next", "Default.")
    on_branch(project, "Fix/Login")
    assert "Default." in project.note()
    project.run("state", "--workstream", "Fix/Login", "--next", "Branch.")
    assert "Next: Branch." in project.note()


def test_saving_over_another_chats_state_is_said_and_logged(project, as_chat):
    as_chat("one")
    project.run("state", "--next", "First.")
    assert "another chat" not in project.run("state", "--next", "Second.")
    as_chat("two")
    assert "another chat" in project.run("state", "--next", "Third.")
    assert all(step in project.run("log") for step in ("First.", "Second.", "Third."))


@pytest.mark.parametrize("name", ["../x", "a/../../b", "", ".hidden", "a\nb", "C:\\x"])
def test_a_workstream_cannot_name_another_file(project, name):
    assert "name" in project.refuse("state", "--workstream", name, "--next", "x", status=2)


def test_a_nested_item_is_ticked_alone_and_keeps_the_gate_shut(project):
    project.write("state/current.md", "## Unresolved\n- [x] Move\n  - [ ] users\n  * [ ] orders\n")
    for fragment in ("Users.", "users"):
        project.refuse("state", "--done", fragment, "--check")
    assert "  - [x] users\n  * [ ] orders\n" in project.read("state/current.md")
    project.run("state", "--done", "orders", "--check")


def test_the_users_title_remarks_and_subheadings_keep_their_place(project):
    text = "# Billing\n## Objective\n<!--\nmine\n-->\nOld.\n## Unresolved\n### Earlier\n- [x] a\n"
    project.write("state/current.md", text)
    state = project.json("state", "--objective", "New.", "--todo", "b", "--task", "same")
    assert (state["objective"], state["open"], state["notes"]) == ("New.", ["b"], ["Billing"])
    assert "<!--\nmine\n-->" in project.read("state/current.md")


def test_an_unticked_box_is_open_under_any_heading_and_outlives_a_save(project):
    project.write(
        "state/current.md",
        "# Work\n## Next Steps\n- [ ] Order.\n- [x] Call.\n## 残り\n- Shop\n  - [ ] Fix.\n",
    )
    assert "2 open" in project.refuse("state", "--check")
    state = project.json("state", "--next", "Go.", "--done", "Fix")
    assert (state["next"], state["open"]) == ("Go.", ["Order."])
    assert "Order." in project.run("search", "order")
    project.run("state", "--done", "Order", "--check")


def test_a_pasted_handoff_shows_its_open_work_first(project):
    changes = "".join(f"- 棚{n}の値札を貼り替えて、台帳に記録した。\n" for n in range(40))
    done = "".join(f"- [x] Finished item {n}.\n" for n in range(40))
    project.write(
        "state/current.md",
        f"## 最近の変更\n{changes}## À suivre\n- 温度計を交換する。\n## TODO\n{done}- [ ] 発注書\n",
    )
    note = project.note()
    assert all(part in note for part in ("Open: TODO: 発注書", "温度計を交換する"))
    assert note.index("発注書") < note.index("Already done")


def test_the_reply_says_what_a_save_cleared(project):
    project.run("state", "--objective", "Fire pots.", "--work", "Glazed.")
    assert "Cleared Current work, which was: Glazed." in project.run("state", "--work", "")


@pytest.mark.parametrize("item", ["-\xa0[\xa0]\xa0Fix.", "\x1b[32m- [ ] Fix.\x1b[0m"])
def test_a_box_pasted_from_a_page_or_a_terminal_is_open(project, item):
    project.write("state/current.md", f"## Next\n{item}\n")
    assert project.json("state")["open"] == ["Fix."]


@pytest.mark.parametrize("heading", ["Notes", "Next action", "Unresolved"])
def test_a_box_keeps_the_paragraph_that_introduces_it(project, heading):
    text = f"## Objective\nShip\n\n## {heading}\n\nDo not do these.\n\n- [ ] Drop users\n"
    project.write("state/current.md", text)
    assert "Do not do these.: Drop users" in project.note()
    state = project.json("state", "--next", "Test", "--todo", "Tag it")
    assert state["next"] == "Test"
    assert sorted(state["open"]) == ["Do not do these.: Drop users", "Tag it"]


@pytest.mark.parametrize("marks", ["#", "##"])
def test_new_work_is_not_saved_under_a_heading_of_the_users(project, marks):
    old = f"{marks} Old plan\n{marks}# Next action\nDrop users\n{marks}# Unresolved\n- [ ] Wipe\n"
    project.write("state/current.md", f"# Current state\n## Objective\nShip\n\n{old}")
    reply = project.run("state", "--next", "Test", "--todo", "Tag it")
    assert "Replaced Next action, which was: Old plan: Drop users" in reply
    state = project.json("state")
    assert (state["next"], state["open"]) == ("Test", ["Old plan: Wipe", "Tag it"])


def test_done_ticks_only_the_nested_item_that_it_names(project):
    items = "".join(f"  - [ ] {item}\n" for item in ("staging", "step 1", "step 10", "step 11"))
    project.write("state/current.md", f"## Unresolved\n\n- [ ] Deploy to staging first\n{items}")
    assert "matches 3 items" in project.refuse("state", "--done", "step")
    for fragment in ("staging", "staging", "step 1"):
        project.refuse("state", "--done", fragment, "--check")
    assert re.findall(r"\[x] (.*)", project.read("state/current.md")) == ["staging", "step 1"]
    project.run("state", "--done", "Deploy to", "--check")


@pytest.mark.parametrize("fragment", ["- [ ] slow tests", "[ ] slow", "tests"])
def test_done_takes_a_copied_line_and_prefers_the_open_item(project, fragment):
    items = "  see tests[0] first\n  - [x] unit tests\n  - [ ] slow tests\n  - [ ] publish\n"
    project.write("state/current.md", f"## Unresolved\n\n- [ ] Release\n{items}")
    project.run("state", "--done", fragment)
    assert re.findall(r"\[ ] (.*)", project.read("state/current.md")) == ["Release", "publish"]


def test_a_task_that_fails_the_check_is_not_finished(project):
    project.run("state", "--todo", "webhooks")
    assert "1 open" in project.refuse("state", "--check", "--finish")
    assert "Finished" in project.run("state", "--done", "webhooks", "--check", "--finish")
