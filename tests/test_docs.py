import re
import shlex
import subprocess
import sys

import pytest

from hotstate.commands.common.options import COMMANDS
from support import ROOT

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


def blocks(name, language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", (ROOT / name).read_text(encoding="utf-8"))


def commands(name):
    lines = (line for block in blocks(name, "sh") for line in block.strip().splitlines())
    return [shlex.split(line, comments=True) for line in lines]


def test_the_readmes_commands_run_and_its_note_is_the_demos():
    demo, check = commands("README.md")
    assert commands("README.ja.md") == [demo, check]
    output = subprocess.check_output([sys.executable, *demo[1:]], cwd=ROOT).decode()
    excerpt = "".join(blocks("README.md", "text"))
    printed, shown = (re.sub(r"\b[0-9a-f]{8}\b|\d", "0", t).splitlines() for t in (output, excerpt))
    assert [line for line in shown if line not in printed] == []
    assert shlex.join(check) in (ROOT / ".ci/run").read_text(), "CI runs the second"


@pytest.mark.parametrize("page", ["README.md", "README.ja.md"])
def test_the_readmes_project_install_works(empty, page):
    text = (ROOT / page).read_text(encoding="utf-8")
    (installer,) = re.findall(r"`python3 (\S+) /path/to/project`", text)
    subprocess.check_output([sys.executable, installer, empty.root], cwd=ROOT)
    assert "Nothing is saved yet." in empty.hook()


def test_the_commands_of_daily_use_run_in_order(project):
    subprocess.check_output([sys.executable, ROOT / "package/install.py", project.root])
    (project.root / "package.json").write_text("{}")
    for command in commands("docs/daily-use.md"):
        status, output = project.call(*command[1:])
        assert status == 0 or (command[1] == "doctor" and "not trusted" in output), output
    assert "The API listens on 8443." in project.texts()


def test_the_agents_example_update_is_valid(project):
    example = blocks("package/hotstate/template/bundle/index.md", "sh")[0].partition("\n")[2]
    example = example.replace("<that file>", "batch.json")
    for text in re.findall(r"<words of [^>]*>", example):
        project.save("fact", text)
        project.run("state", "--todo", text)
    (project.root / "batch.json").write_text(example.removesuffix("EOF\n"))
    assert "Saved the state" in project.run("update", "--file", project.root / "batch.json")


@pytest.mark.parametrize("name", COMMANDS)
def test_every_option_is_in_its_own_row_of_the_reference(name):
    reference = (ROOT / "docs/commands.md").read_text(encoding="utf-8")
    (row,) = re.findall(rf"(?m)^\| (?:`\w+`, )?`{name}\b.*", reference.partition("An entry has")[0])
    common = {"text_file", "allow_secret"}  # described once, under Conventions
    flags = {o.name for o in COMMANDS[name].options if not o.is_positional and o.key not in common}
    assert flags == set(re.findall(r"--[a-z-]+", row.split("` | ")[0]))


def test_every_link_leads_to_a_file_and_a_heading():
    links = [
        (page.parent / (name or page.name), anchor)
        for page in PAGES
        for name, anchor in re.findall(
            r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")
        )
    ]
    assert len(links) > 20
    for page, anchor in links:
        headings = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
        anchors = [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]
        assert not anchor or anchor in anchors, page
