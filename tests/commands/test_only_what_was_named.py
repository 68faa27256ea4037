import json
import subprocess
import unicodedata

import pytest

NESTED = "- Shipping:\n  - Pack glass twice.\n  - Use the blue tape.\n  - Weigh every parcel.\n"


@pytest.mark.parametrize(
    "command",
    [
        ["edit", "blue tape", "--text", "Red."],
        ["remember", "policy", "Red.", "--replaces", "blue tape"],
        ["forget", "blue tape"],
    ],
)
def test_the_reply_shows_every_line_that_went(project, command):
    project.write("policy", NESTED)
    output = project.run(*command)
    assert all(part in output for part in ("Pack glass twice.", "Weigh every parcel.", "--line"))


def test_one_line_can_be_changed_or_removed(project):
    project.write("policy", NESTED)
    assert "blue tape" in project.run("edit", "blue tape", "--line", "--text", "Use red tape.")
    project.run("edit", "glass", "--line", "--text", "")
    assert project.texts() == ["Shipping:\n- Use red tape.\n- Weigh every parcel."]


@pytest.mark.parametrize("rest", [["--pin", "true"], ["--watch", "a.py", "b.py"]])
def test_a_stray_argument_is_a_usage_error(project, rest):
    project.save("policy", "Never on Friday.")
    project.refuse("edit", "Friday", *rest, status=2)
    assert project.texts() == ["Never on Friday."]


def test_a_candidate_replaces_no_policy(project):
    project.save("policy", "Use pnpm.")
    assert "unchecked" in project.refuse("remember", "candidate", "npm", "--replaces", "pnpm")


def test_a_fragment_does_not_match_inside_a_number_but_does_in_another_unicode_form(project):
    project.write("fact", unicodedata.normalize("NFD", "- 1280 wide, version 3.80, in the café.\n"))
    project.refuse("forget", "80")
    project.run("forget", "café")


def test_the_case_of_a_flag_counts(project):
    for text in ("Copy with cp -r.", "Copy with cp -R.", "copy with CP -R"):
        project.save("fact", text)
    assert project.texts() == ["Copy with cp -r.", "Copy with cp -R."]


def test_one_of_several_items_can_come_from_stdin(project):
    process = project.process("state", "--todo", "-", "--todo", "b", stdin=subprocess.PIPE)
    process.communicate(b"a")
    assert project.json("state")["open"] == ["a", "b"]


def test_workstream_names_stay_distinct(project):
    for name in ("C++", "C##", "लॉगिन", unicodedata.normalize("NFD", "café")):
        project.run("state", "--workstream", name, "--next", f"In {len(name)}{name[1]}.")
    steps = [project.json("state", "--workstream", n)["next"] for n in ("C++", "café")]
    assert steps == ["In 3+.", "In 5a."]


@pytest.mark.parametrize(("query", "first"), [("C++", "mixer"), ("c#", "till"), ("cafe", "six")])
def test_symbols_count_in_a_search_and_accents_do_not(project, query, first):
    project.write(
        "fact", "- C++ runs the mixer.\n- C# runs the till.\n- C runs it.\n- Café at six.\n"
    )
    assert first in project.json("search", query)["entries"][0]["text"]


def send(project, text):
    (project.root / "batch.json").write_text(text, encoding="utf-8")
    return project.call("update", "--file", project.root / "batch.json")


@pytest.mark.parametrize(
    "text",
    [
        '```json\n{"state": {"todo": ["a, ]", "b",],},}\n```',
        json.dumps({"state": {"todo": '["a, ]", "b"]', "workstream": "", "finish": "false"}}),
        json.dumps({"state": json.dumps({"todo": "['a, ]', 'b']", "done": [""]}), "forget": ""}),
    ],
)
def test_a_slip_with_one_meaning_is_read_as_meant(project, text):
    assert send(project, text)[0] == 0
    assert project.json("state")["open"] == ["a, ]", "b"]


def test_a_blank_is_not_given_and_what_is_cleared_is_said(project):
    project.save("fact", "Kiln.", "--source", "user", "--expires", "9d", "--pin")
    blanks = dict.fromkeys(("source", "expires", "path"), "") | {"before": []}
    status, output = project.update(
        {
            "remember": {"kind": "fact", "text": "[ ] New.", "replaces": "", "evidence": ""},
            "edit": {"entry": "Kiln", "text": "", "pin": False, **blanks},
        }
    )
    entry = project.json("show", "Kiln")
    assert (status, entry["source"], bool(entry["expires"])) == (0, "user", True)
    assert f"Cleared from {entry['id']}: pin" in output


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (r"In C:\temp\build", "backslash"),
        (r"In C:\new", "backslash"),
        (r"In C:\Users", "backslash"),
        (r"Use it.</text>\n<parameter name=\"pin\">true", "markup"),
    ],
)
def test_damaged_text_is_refused_with_its_cause(project, text, cause):
    status, output = send(project, '{"remember": {"kind": "fact", "text": "' + text + '"}}')
    assert (status, cause in output, project.texts()) == (2, True, [])


def test_every_schema_fault_is_listed(project):
    output = project.update({"remember": [{"kind": "fact"}, {"kind": 1, "text": "x", "pn": 1}]})[1]
    assert all(part in output for part in ("[0] needs 'text'", "[1].kind must", "Did you mean pin"))


def test_a_batch_of_edits_gives_what_single_edits_give(project):
    start = "## Topic\n" + "".join(f"- Item {n} is old.\n" for n in range(30))
    project.write("fact", start)
    edits = [{"entry": f"Item {n} is", "text": f"Item {n} is new."} for n in range(0, 30, 2)]
    forgets = [f"Item {n} is" for n in range(1, 30, 4)]
    assert project.update({"edit": edits, "forget": forgets})[0] == 0
    together = project.read("fact")
    project.run("undo")
    assert project.read("fact") == start
    for fragment in forgets:
        project.run("forget", fragment)
    for edit in edits:
        project.run("edit", edit["entry"], "--text", edit["text"])
    assert project.read("fact") == together
