"""Pasted and imported text stays together, and nothing in it is guessed to be a field."""

import re

import pytest

from support import TOKEN, day

LESSONS = {
    "label": "## Totals\n- We rounded in `invoice.py`.\n- Odd.\n\n**Lesson:**\n\nRound once.\n",
    "headings": "## Totals\n### Mistake\nWe rounded in `invoice.py`.\n### Fix\nRound once.\n",
    "japanese": "## 合計\n### 原因\n`invoice.py` で丸めた。\n### 対策\nRound once.\n",
}
REMARK = "We asked shoppers about paper, queues, the noise of the printer and the cost of rolls."


def headings(project):
    return {entry["text"]: entry["heading"] for entry in project.json("list")["entries"]}


def fill_note(project):
    project.write("policy", "".join(f"- Never stack crate {n} by the door.\n" for n in range(150)))


def import_text(project, name, text, *options):
    (project.root / name).parent.mkdir(parents=True, exist_ok=True)
    (project.root / name).write_bytes(text.encode())
    return project.run("import", project.root / name, *options)


@pytest.mark.parametrize(
    ("kind", "sibling"),
    [
        ("decision", "- Rejected: a spreadsheet"),
        ("decision", "- **Ports:** 80 and 443"),
        ("decision", "Example:\n\n```yaml\nstatus: rejected\n```\n"),
        ("decision", "- Use ink.\n  Status: rejected"),
        ("fact", "- Status: green"),
    ],
)
def test_a_sibling_and_code_are_no_context(project, kind, sibling):
    project.write(kind, f"## Storage\n\n- Keep orders.\n\n{sibling}\n")
    assert headings(project)["Keep orders."] == "Storage"


def test_only_the_status_and_the_date_of_a_record_carry_over(project):
    header = "- Status: rejected\n- Deciders: the board\n- Date: 2023-02-01\n"
    project.write("decision", f"# Mail\n\n{header}\n## Decision\n\nUse ink.\n")
    assert headings(project)["Use ink."] == "Mail (rejected; Date: 2023-02-01) > Decision"


@pytest.mark.parametrize("is_imported", [False, True])
@pytest.mark.parametrize("form", LESSONS)
def test_a_mistake_arrives_with_its_remedy(installed, form, is_imported):
    text = LESSONS[form] + "\n## Ovens\n- Preheat them.\n"
    if is_imported:
        import_text(installed, "old.md", text, "--as", "lesson")
    else:
        installed.write("lesson", text)
    fill_note(installed)
    cue = installed.tool("cat invoice.py")
    assert "Round once." in cue
    assert "Preheat" not in cue
    assert cue.count("Totals") + cue.count("合計") == 1
    assert installed.tool("cat invoice.py") == ""


def test_rules_say_what_they_share_once_and_code_arrives_as_written(installed):
    rules = "".join(f"- Keep panel {n} under the fold.\n" for n in range(12))
    code = "```sh\n#!/bin/sh\n\n# state of the shop\nset -eu\n```"
    text = f"---\npaths: [src/**]\n---\n# Shop screens\n## Layout\n{rules}## Start\n\n{code}\n"
    assert "only to src/**" in import_text(installed, "r.md", text, "--as", "policy")
    cue = installed.tool("cat src/a.tsx")
    assert (cue.count("Keep panel"), cue.count("Shop screens"), cue.count("src/**")) == (12, 1, 1)
    assert code in "\n".join(map(str.strip, cue.split("\n"))).replace("- ```", "```")


@pytest.mark.parametrize("front_matter", ["---\ndate: 2023-02-01\n---\n", ""])
def test_an_import_is_not_newer_than_its_reversal(project, front_matter):
    project.write(
        "decision", "- Send it with Postmark; we left Mailgun. <!-- added=2026-06-01 -->\n"
    )
    import_text(
        project, "old.md", f"{front_matter}# Mail\n\nSend it with Mailgun.\n", "--as", "decision"
    )
    assert "Newer" not in project.run("search", "Postmark")
    imported = project.json("list")["entries"][-1]
    assert imported["added"] == ("2023-02-01" if front_matter else day(0))


def test_a_nested_instruction_file_keeps_its_folder_as_its_scope(installed):
    reply = import_text(installed, "app/[id]/AGENTS.md", "- Never add tests.\n", "--as", "policy")
    assert "applies only to app/" in reply
    assert (
        "Never add tests" in installed.run("note", "--path", "app/[id]/a.py").partition("When")[2]
    )


def test_importing_the_project_skips_our_files_and_names_hidden_ones(installed):
    (installed.root / ".cursor/rules").mkdir(parents=True)
    (installed.root / ".cursor/rules/a.mdc").write_text("- A hidden rule.\n")
    (installed.root / "AGENTS.md").write_text("- An open rule.\n")
    reply = installed.run("import", installed.root, "--as", "policy")
    assert installed.texts() == ["An open rule."]
    assert "1 hidden file (.cursor/rules)" in reply
    assert "will also load AGENTS.md" in reply


def test_an_import_that_does_not_fit_says_how_to_take_it_back(project):
    rules = "".join(f"- Rule {n}: {REMARK}\n" for n in range(90))
    assert "`undo` takes them out" in import_text(project, "rules.md", rules, "--as", "policy")


def cue_of(installed, kind, text):
    installed.write(kind, text)
    fill_note(installed)
    return installed.tool("cat till.py")


@pytest.mark.parametrize(
    "titles", [("Context", "Decision", "Consequences"), ("Tausta", "Päätös", "Seuraukset")]
)
def test_a_record_arrives_whole_and_in_file_order_whatever_its_headings(installed, titles):
    parts = zip(titles, (f"`till.py` is slow. {REMARK * 5}", "Cache it.", REMARK * 6), strict=True)
    text = "# Till\n" + "".join(f"## {title}\n\n{body}\n\n" for title, body in parts)
    cue = cue_of(installed, "decision", f"{text}# Ovens\n\nPreheat them.\n")
    assert re.search("(?s){}:.*is slow.*{}:.*Cache it.*{}:".format(*titles), cue)
    assert (cue.count(REMARK), cue.count("Till"), cue.count("Preheat")) == (11, 1, 0)


def test_a_record_that_is_too_long_is_named_with_its_line_and_is_not_sent(installed):
    conditions = "".join(f"- Condition {n}: {REMARK}\n" for n in range(60))
    text = "## Ink\n\nUse it.\n\n## Tills\n\nWe argued.\n\nClose if all hold:\n\n- `till.py` ran.\n"
    installed.write("decision", text + conditions)
    for sent in (installed.note(), installed.tool("cat till.py")):
        assert "Tills" in sent
        assert "Condition 1" not in sent
        assert "decisions/decisions.md:7" in sent
    assert installed.tool("cat till.py") == ""  # it is named once
    assert "Condition 59" in installed.run("show", re.search(r"`show (\w+)`", sent)[1])


def test_the_line_that_names_a_record_keeps_its_status(installed):
    front = f"---\nstatus: deprecated\ndescription: {REMARK * 2}\n---\n"
    cue = cue_of(installed, "decision", f"{front}# {REMARK * 2}\n\n`till.py`. {REMARK * 60}\n")
    assert "deprecated" in cue.partition("[not quoted")[0]


def test_a_full_note_names_the_sections_of_rules_that_it_lacks(project):
    rules = "".join(f"## Rule {n}\n\n{REMARK * 5}\n\n" for n in range(7))
    project.write("policy", f"{rules}## Exceptions\n\n{REMARK * 5}\n")
    assert "Exceptions" in project.note().partition("DEGRADED")[2].partition("Read now")[0]


def test_sections_with_the_same_heading_keep_their_order(project):
    pairs = (("Ship by barge.", "It is cheaper."), ("Pack in tins.", "It is drier."))
    project.write("decision", "".join(f"## What\n\n{a}\n\n## Why\n\n{b}\n\n" for a, b in pairs))
    found = re.findall("barge|cheaper|tins|drier", project.note())
    assert found == ["barge", "cheaper", "tins", "drier"]


def test_a_secret_leaves_a_marked_gap_in_its_record(installed):
    cue = cue_of(installed, "lesson", f"## Till\n\n- Open `till.py`.\n- Use {TOKEN}.\n- Lock it.\n")
    assert "`till.py`.\n  - [withheld: secret]\n  - Lock it." in cue


def test_a_part_of_a_record_is_never_called_newer_than_another(project):
    parts = "### Storage\n\nPellets go in the dry shed.\n\n### Delivery\n\nPellets come in May.\n"
    project.write("decision", f"## Heat the barn\n\n{parts}")
    assert "May" not in project.run("search", "dry shed")


def test_the_patterns_of_a_package_start_at_the_package(installed):
    text = "---\nglobs: src/**/*.ts, *.css\nalwaysApply: false\n---\n- Round each line.\n"
    import_text(installed, "apps/till/.cursor/rules/money.mdc", text, "--as", "policy")
    paths = installed.json("list")["entries"][0]["path"]
    assert paths == ["apps/till/src/**/*.ts", "apps/till/**/*.css"]


@pytest.mark.parametrize("key", ["alwaysApply: false", "trigger: model_decision"])
def test_a_rule_file_that_is_read_on_request_becomes_a_pointer(installed, key):
    (installed.root / "rules").mkdir()
    text = f"---\ndescription: Packing a release\n{key}\n---\n- Stamp each box.\n"
    (installed.root / "rules/boxing.md").write_text(text)
    installed.run("import", installed.root / "rules", "--as", "policy")
    assert installed.texts() == ["Read rules/boxing.md only if this applies: Packing a release"]


def test_the_sections_of_a_long_topic_file_are_found_one_by_one(installed):
    ovens = "".join(f"## Oven {n}\n\n{REMARK * 3}\n\n" for n in range(16))
    text = f"---\nname: site\ntype: project\n---\n{ovens}## Printer\n\nReload it with `till.py`.\n"
    import_text(installed, "site.md", text, "--as", "fact")
    fill_note(installed)
    cue = installed.tool("cat till.py")
    assert "Reload it" in cue
    assert "Oven" not in cue


def test_an_option_keeps_its_rejection(installed):
    option = f"### Inline\n- Pros: `till.py` stays.\n- Cons: {REMARK * 9}\n- Rejected: too slow.\n"
    text = f"# Queue\n## Decision\n{REMARK * 7}\n## Alternatives\n{option}"
    assert "Rejected: too slow." in cue_of(installed, "decision", text)
