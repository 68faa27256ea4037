import pytest

BATCH = {
    "forget": ["cache"],
    "edit": [{"entry": "Tabs", "pin": True}],
    "remember": [
        {"kind": "fact", "text": "The port is 443.", "replaces": "port"},
        {"kind": "fact", "text": "The cache is Valkey."},
        {"kind": "lesson", "text": "Build first."},
    ],
    "state": {"objective": "Ship.", "todo": ["Docs", "Tests"], "done": "test"},
}


@pytest.fixture
def project(project):
    project.write("fact", "- The port is 80.\n- The cache is Redis.\n- Tabs.\n")
    return project


def test_a_batch_is_one_change_and_safe_to_repeat(project):
    assert project.update(BATCH)[0] == 0
    assert project.texts() == ["Build first.", "Tabs.", "The port is 443.", "The cache is Valkey."]
    assert project.json("state")["open"] == ["Docs"]
    after = project.memory()
    assert project.update(BATCH)[0] == 0
    assert project.memory() == after
    project.run("undo")
    assert project.texts() == ["The port is 80.", "The cache is Redis.", "Tabs."]


def test_the_same_batch_works_again_once_there_is_something_to_do(project):
    batch = {"forget": "Tabs", "state": {"finish": True}}
    for task in ("First task.", "Second task."):
        project.save("fact", "Tabs.")
        project.run("state", "--objective", task)
        project.update(batch)
        assert task not in project.note()
        assert "Tabs." not in project.note()


def test_a_lesson_listed_twice_counts_once(project):
    project.update({"remember": [{"kind": "lesson", "text": "Once."}] * 2})
    assert project.json("show", "Once")["count"] == 1


def test_every_fault_is_listed_and_nothing_is_written(project):
    before = project.memory()
    bad = [{"kind": "fact", "text": "Fine."}, {"kind": "fakt", "text": "x"}]
    status, output = project.update({"remember": bad, "forget": ["absent"]})
    assert status == 1
    assert "forget[0]: No entry matches" in output
    assert "remember[1]: Unknown kind 'fakt'. Did you mean fact?" in output
    assert project.memory() == before


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not valid JSON"),
        ("[" * 100_000, "not valid JSON"),
        ("[]", "must be a JSON object"),
        ('{"remembr": []}', "Did you mean remember?"),
        ('{"remember": [{"kind": "fact"}]}', "needs 'text'"),
        ('{"state": {"next": 1}}', "update.state.next must be a JSON string"),
        ('{"forget": [], "forget": []}', "given twice"),
        ('{"state": {"next": "\\ud800"}}', "not valid Unicode"),
        ('{"state": {"workstream": "../x"}}', "task's name"),
    ],
    ids=range(9),
)
def test_a_bad_batch_names_its_cause(project, text, cause):
    (project.root / "b.json").write_text(text)
    status, output = project.call("update", "--file", project.root / "b.json")
    assert status in (1, 2)
    assert cause in output


@pytest.mark.parametrize(
    "batch",
    [
        {
            "edit": {"entry": "is 80", "text": "The port is 443."},
            "remember": {"kind": "policy", "text": "No port is 80."},
        },
        {"forget": "Redis", "edit": {"entry": "Tabs", "text": "Tabs, not Redis."}},
    ],
)
def test_a_repeat_does_not_mistake_its_own_words_for_its_targets(project, batch):
    assert project.update(batch)[0] == 0
    after = project.memory()
    assert project.update(batch)[0] == 0
    assert project.memory() == after


def test_a_value_outside_the_choices_is_named(project):
    status, output = project.update({"state": {"objective": "Go.", "task": "old"}})
    assert (status, "Choose from: new, same" in output) == (2, True)


@pytest.mark.parametrize(
    "text", ['state.next = "Go."', '[ state ]\nnext = "Go."', '```toml\n[state]\nnext = "Go."\n```']
)
def test_toml_is_recognised_however_it_starts(project, text):
    (project.root / "batch").write_text(text)
    project.run("update", "--file", project.root / "batch")
    assert project.json("state")["next"] == "Go."


def test_a_repeated_state_neither_opens_a_done_item_nor_fails_after_finishing(project):
    start = {"state": {"objective": "Speed up search.", "todo": ["index", "cache"]}}
    project.update(start)
    project.run("state", "--done", "index")
    assert "Still done: index." in project.update(start)[1]
    assert project.json("state")["open"] == ["cache"]
    end = {"state": {"done": ["cache"], "finish": True}}
    assert [project.update(end)[0] for _ in range(2)] == [0, 0]
    project.update(start)
    assert project.json("state")["open"] == ["index", "cache"]
    assert "Finished" in project.update(end)[1]


def test_a_new_task_gets_all_its_items_from_a_batch_that_was_sent_before(project):
    batch = {"state": {"task": "new", "objective": "Cut the release.", "todo": ["tag it"]}}
    project.update(batch)
    project.run("state", "--done", "tag it")
    project.update(batch)
    assert project.json("state")["open"] == ["tag it"]
