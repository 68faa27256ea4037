import pytest

from support import crowd, day, days_later


@pytest.fixture
def week(project):
    """Seven days of work that end today."""
    (project.root / "a.toml").write_text("1")
    script = {
        -9: [["remember", "fact", "Before the window."], ["remember", "candidate", "Maybe so."]],
        -6: [["remember", "policy", "Rule."], ["remember", "preference", "Be brief."]],
        -5: [["remember", "lesson", "Looped."], ["remember", "lesson", "Fixed."]],
        -4: [["remember", "lesson", "Looped."], ["edit", "Fixed", "--status", "resolved"]],
        -3: [
            ["remember", "fact", "Fresh.", "--expires", day(30)],
            ["remember", "fact", "Near.", "--expires", day(3)],
            ["remember", "fact", "Expired.", "--expires", day(-1)],
            ["remember", "fact", "Watched.", "--watch", "a.toml"],
        ],
        -2: [
            ["edit", "Before", "--confirm"],
            ["promote", "Maybe", "fact"],
            ["remember", "candidate", "Waits."],
        ],
        -1: [
            ["state", "--next", "Done soon."],
            ["state", "--finish"],
            ["remember", "fact", "Oops."],
            ["undo"],
        ],
        0: [["state", "--workstream", "ui", "--todo", "One", "--todo", "Two"]],
    }
    for offset, commands in script.items():
        with days_later(offset):
            for command in commands:
                project.run(*command)
    project.append("decision", "- By hand.\n")
    (project.root / "a.toml").write_text("2")
    return project


def test_every_count_of_a_scripted_week(week):
    report = week.json("report", "--days", "7")
    expected = {
        "learned": "Be brief. Expired. Fixed. Fresh. Looped. Maybe so. Near. Rule. Watched.",
        "undated": "By hand.",
        "confirmed": "Before the window.",
        "mistakes_open": "Looped.",
        "mistakes_resolved": "Fixed.",
        "mistakes_repeated": "Looped.",
        "research_fresh": "Fresh.",
        "research_near_expiry": "Near.",
        "research_expired": "Expired.",
        "changed": "Watched.",
        "withheld": "",
        "preferences": "Be brief.",
        "candidates": "Waits.",
    }
    assert {key: " ".join(sorted(e["text"] for e in report[key])) for key in expected} == expected
    assert (report["from"], report["to"], report["saves"], report["finished"]) == (
        day(-6),
        day(0),
        16,
        1,
    )
    assert [(w["workstream"], w["open"]) for w in report["workstreams"]] == [("ui", ["One", "Two"])]
    spent = report["budget"]["bytes"]
    assert spent["policy"] == len("## Policies\n- Rule.\n")
    assert (sum(spent.values()), 4096 - spent["free"]) == (4096, len(week.note().encode()))
    assert {k: n for k, n in report["budget"]["left_out"].items() if n} == {
        "fact": 1,
        "candidate": 1,
    }
    assert report["status"] == "Mixed"
    assert len(week.json("report", "--date", day(-3))["learned"]) == 4
    text = week.run("report", "--days", "7")
    assert "Learned (9)" in text
    assert "%" not in text
    assert len(week.run("report", "--format", "compact").splitlines()) == 4


def test_the_status_follows_its_rule(project):
    statuses = [project.json("report")["status"]]
    for _ in range(3):
        project.save("lesson", "Again.")
        statuses.append(project.json("report")["status"])
    assert statuses == ["Quiet", "Healthy", "Mixed", "Needs Attention"]


def test_an_empty_window_suggests_one_that_is_not(project):
    project.append("fact", f"- Old. <!-- added={day(-4)} -->\n")
    assert "work may have gone unrecorded" in project.run("report")
    assert "--days 5" in project.run("report")
    assert project.json("report", "--days", "5")["learned"]


def test_output_is_markdown_and_stays_in_the_project(project, tmp_path):
    crowd(project)
    project.save("fact", "![x](http://example.com) <img>")
    project.run("report", "--output", project.root / "r.md")
    written = (project.root / "r.md").read_text(encoding="utf-8")
    assert written.startswith("# Memory report")
    assert "]\\(http://example.com) \\<img>" in written
    for path in (
        tmp_path / "r.md",
        project.file("fact"),
        project.root / "AI_MEMORY_TEAM/fact/r.md",
    ):
        assert "only inside the project" in project.refuse("report", "--output", path)


@pytest.mark.parametrize("field", ["added", "updated", "expires"])
def test_an_impossible_date_counts_as_none(project, field):
    project.write("fact", f"- Typed. <!-- {field}=2020-02-30 -->\n")
    project.write("journal.jsonl", '{"id": "a", "at": "2020-02-31", "action": "x", "events": []}')
    assert "undated (1)" in project.run("report")
    assert project.texts() == ["Typed."]
