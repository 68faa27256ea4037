"""Each stored field, through everything that the table of fields decides."""

import json

import pytest

from hotstate.commands.common.options import COMMANDS
from hotstate.cues.index import build_index
from hotstate.entry import Entry, Offer
from hotstate.fields import FIELDS, FLAG
from hotstate.note.entry_list import EntryList
from support import ROOT, TOKEN, crowd

WRITTEN_BY_COMMANDS = {"updated", "replaces", "count", "status", "secret", "shared", "order"}
OWN_OPTIONS = {"kind", "text", "replaces", "personal", "text_file", "allow_secret"}
SAMPLES = {"expires": "2999-01-01", "updated": "2020-01-01", "count": "2", "status": "resolved"}
OPTIONS = [key for key in FIELDS if key not in {*WRITTEN_BY_COMMANDS, "evidence"}]


def sample(key):
    return "true" if FIELDS[key].form == FLAG else SAMPLES.get(key, "sample.txt")


def option(key):
    return [f"--{key}"] if FIELDS[key].form == FLAG else [f"--{key}", sample(key)]


def test_a_field_has_its_row_its_option_and_its_line_in_the_docs():
    keys = {name: {o.key for o in COMMANDS[name].options} for name in ("remember", "edit")}
    assert keys["remember"] - OWN_OPTIONS == set(FIELDS) - WRITTEN_BY_COMMANDS
    assert set(OPTIONS) <= keys["edit"]
    table = (ROOT / "docs/file-format.md").read_text(encoding="utf-8").partition("### Fields")[2]
    documented = "".join(line.split("|")[1] for line in table.splitlines() if line[:1] == "|")
    assert [key for key in FIELDS if f"`{key}" not in documented] == []


@pytest.mark.parametrize("key", OPTIONS)
def test_a_correction_keeps_a_field_or_says_that_it_did_not(project, key):
    (project.root / "sample.txt").touch()
    project.save("fact", "Old.", *option(key))
    reply = project.run("remember", "fact", "New.", "--replaces", "Old")
    assert (f" {key}" in project.read("fact").partition("New.")[2]) == FIELDS[key].inherited
    assert (f"{key}=" in reply) != FIELDS[key].inherited


@pytest.mark.parametrize("key", OPTIONS)
def test_import_keeps_the_fields_that_the_table_names(project, key):
    (project.root / "in.md").write_text(f'- Typed. <!-- {key}="{sample(key)}" -->\n')
    project.run("import", project.root / "in.md", "--as", "fact")
    assert project.texts() == ["Typed."]
    assert (sample(key) in project.read("fact")) == FIELDS[key].imported


@pytest.mark.parametrize("key", FIELDS)
def test_an_entry_from_the_index_is_delivered_as_the_stored_one(key):
    entry = Entry("lesson", "Text.", "a1", "2019-01-01", {key: sample(key)})
    entry.set_context(("Title",))
    entry.number = "3."
    (indexed,) = build_index([entry]).entries()
    from_index, stored = EntryList(999), EntryList(999)
    from_index.add(Offer(indexed), 999)
    stored.add(Offer(entry), 999)
    assert from_index.render() == stored.render()
    assert "3. Text." in stored.render()


@pytest.mark.parametrize("key", sorted({*FIELDS, "unknown"} - {"secret"}))
def test_a_secret_in_any_field_is_withheld_and_never_printed(project, key):
    project.write("lesson", f'- Ask first. <!-- id=a1 {key}="{TOKEN}" -->\n')
    assert "Ask first" not in project.note()
    commands = (
        "list",
        "search ask",
        "show a1",
        "report",
        "review",
        "note --explain",
        "edit a1 --pin",
    )
    for command in map(str.split, (*commands, "forget a1", "list --all", "log")):
        assert TOKEN not in project.run(*command) + json.dumps(project.json(*command))


@pytest.mark.parametrize("key", ["source", "path", "before"])
def test_allow_secret_covers_every_field_also_through_a_correction(project, key):
    assert "--allow-secret" in project.refuse("remember", "fact", "One.", f"--{key}", TOKEN)
    project.save("fact", "One.", f"--{key}", TOKEN, "--allow-secret")
    project.run("edit", "One", "--text", "Two.")
    project.run("status")
    project.save("fact", "Three.", "--replaces", "Two")
    project.run("status")


@pytest.mark.parametrize("command", ["edit Old --text New.", "remember fact New. --replaces Old"])
def test_correcting_the_text_clears_the_changed_flag_and_goes_on_watching(project, command):
    for name in ("a.txt", "b.txt"):
        (project.root / name).touch()
    project.save("fact", "Old.", "--watch", "a.txt", "--watch", "b.txt")
    (project.root / "a.txt").write_text("changed")
    (project.root / "b.txt").unlink()
    assert "b.txt" in project.run(*command.split())
    assert project.json("show", "New")["changed"] == []
    (project.root / "a.txt").write_text("changed again")
    assert project.json("show", "New")["changed"] == ["a.txt"]


def test_an_unreadable_expiry_is_flagged_wherever_the_entry_is_shown(project):
    project.write("fact", "- Soon. <!-- expires=soon -->\n")
    for command in (["note"], ["list"], ["show", "Soon"]):
        assert "unreadable expiry" in project.run(*command)


def test_a_cue_keeps_the_number_of_a_step(installed):
    installed.write("policy", "---\npaths: src/**\n---\n1. Validate the input.\n")
    crowd(installed)
    assert "1. Validate the input." in installed.tool("cat src/a.py")
