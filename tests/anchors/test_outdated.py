import json
import os
import shutil
import subprocess

import pytest

from hotstate.anchors import finder
from hotstate.anchors.names import IN_CODE, IN_MANIFESTS, IN_PATHS, names_in
from hotstate.event_table import ALL_EVENTS
from support import Project, crowd, days_later, git, needs_git, posix_only, snapshot

SCRIPT = "Run `scripts/seed.sh` before the tests."
GONE = "scripts/seed.sh is gone"


def put(project, name, text=""):
    path = project.root / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def flags(project):
    return {e["text"]: e["outdated"] for e in project.json("list")["entries"] if e["outdated"]}


@pytest.fixture
def outdated(installed):
    put(installed, "scripts/seed.sh")
    installed.save("lesson", SCRIPT, "--before", "pytest")
    (installed.root / "scripts/seed.sh").unlink()
    return installed


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Call db.load_all first.", {"load_all": IN_CODE}),
        ("Run `make lint-docs`.", {"lint-docs": IN_MANIFESTS}),
        ("設定はsrc/config.tsにある。", {"src/config.ts": IN_PATHS}),
        (
            "まず資料/api.mdとdocs/設計書.mdを読む。",
            {"資料/api.md": IN_PATHS, "docs/設計書.md": IN_PATHS},
        ),
        ("リリースは.github/手順.mdに従う", {".github/手順.md": IN_PATHS}),
        ("詳細は./docs/v1.x/設計.mdを読む", {"docs/v1.x/設計.md": IN_PATHS}),
        ("输入/输出格式见docs/说明.md", {"docs/说明.md": IN_PATHS}),
        (r"Edit src\api\*.py by hand.", {"src/api/": IN_PATHS}),
        ("See https://example.com/a/b.html, and be kind.", {}),
    ],
)
def test_which_words_are_names(text, names):
    assert names.items() <= names_in(text).items()
    assert bool(names) == bool(names_in(text))


def test_the_flag_comes_with_the_entry_everywhere_and_status_still_passes(outdated):
    assert f"{SCRIPT} (before pytest; Check: {GONE})" in outdated.hook()
    for command in (["search", "seed"], ["list"], ["show", "seed"], ["report"]):
        assert GONE in outdated.run(*command)
    assert outdated.json("show", "seed")["outdated"] == [GONE]
    assert outdated.json("status")["ok"]
    assert GONE in outdated.tool("pytest", event="PreToolUse")
    crowd(outdated)
    outdated.append("lesson", "".join(f"- Newer lesson {n} on shard{n}.\n" for n in range(99)))
    assert GONE in outdated.tool("sh scripts/seed.sh", chat="two")
    assert GONE in outdated.tool(event="UserPromptSubmit", prompt="seed.sh scripts", chat="three")


def test_the_flag_goes_when_the_file_is_back(outdated):
    outdated.run("build")
    put(outdated, "scripts/seed.sh")
    assert "Check:" not in outdated.hook()


def test_an_entry_that_the_chat_has_arrives_again_once_it_is_flagged(installed):
    put(installed, "scripts/seed.sh")
    installed.save("lesson", SCRIPT)
    assert installed.tool("sh scripts/seed.sh") == "", "it is in the note"
    (installed.root / "scripts/seed.sh").unlink()
    assert GONE in installed.tool("sh scripts/seed.sh", "No such file")


@pytest.mark.parametrize("change", [["--confirm"], ["--text", "scripts/seed.sh is not needed."]])
def test_an_edit_clears_it_and_undo_brings_it_back(outdated, change):
    outdated.run("edit", "seed", *change)
    assert flags(outdated) == {}
    outdated.run("undo")
    assert flags(outdated) == {SCRIPT: [GONE]}


def test_a_name_is_flagged_when_it_leaves_the_code_but_not_when_it_moves(project):
    put(project, "a.py", "def load_all(): ...\ndef save_all(): ...\n")
    project.save("fact", "load_all reads every row.")
    project.save("fact", "save_all writes every row.")
    put(project, "a.py", "def load_all_rows(): ...\n")
    put(project, "b.py", "def save_all(): ...\n")
    put(project, "CHANGELOG.md", "Removed load_all.")
    assert flags(project) == {"load_all reads every row.": ["load_all is no longer in a.py"]}


@needs_git
@pytest.mark.parametrize(
    "patterns", [["web"], ["--sparse-index", "web"], ["--no-cone", "web/", "/Makefile"]]
)
def test_a_sparse_checkout_flags_only_what_it_would_hold(project, patterns):
    outside = ["Never call `load_all` in api/db.py.", "See api/v1/.", "See `.github/`."]
    inside = ["See web/app.js.", "See `Makefile`."]
    for name in ("api/db.py", "api/v1/a.py", ".github/a", "web/app.js", "web/b.js", "Makefile"):
        put(project, name, "def load_all(): ...")
    for text in outside + inside:
        project.save("fact", text)
    project.commit()
    git(project.root, "sparse-checkout", "set", *patterns)
    git(project.root, "rm", "web/app.js", "Makefile")
    assert list(flags(project)) == inside
    git(project.root, "sparse-checkout", "disable")
    git(project.root, "update-index", "--index-version", "4")
    shutil.rmtree(project.root / "api")
    assert list(flags(project)) == outside[:2] + inside


@needs_git
def test_no_hook_starts_a_program(installed, monkeypatch):
    put(installed, "tools/oven/preheat.py")
    installed.save("lesson", "Run preheat.py before every bake.", "--before", "make bake")
    installed.commit()
    git(installed.root, "sparse-checkout", "set", "tools", ".codex")
    shutil.rmtree(installed.root / "tools")
    installed.append("fact", "- A hand edit names src/app.py.\n")
    monkeypatch.setattr(subprocess, "Popen", lambda command, **_: pytest.fail(str(command)))
    replies = [installed.tool("make bake", event=event, prompt="Bake.") for event in ALL_EVENTS]
    assert "preheat.py is gone" in replies[0]


def test_what_was_never_there_is_not_flagged_until_it_has_come_and_gone(project):
    project.save("decision", "We will put it in src/export.py.")
    assert flags(project) == {}
    put(project, "src/export.py")
    project.run("build")
    (project.root / "src/export.py").unlink()
    assert list(flags(project).values()) == [["src/export.py is gone"]]


@pytest.mark.parametrize("folder", ["お客様", "新API", "画面A", "見積もり書", "申し込み", "第1章"])
def test_a_japanese_path_is_found_inside_a_sentence(project, folder):
    put(project, f"{folder}/a.md")
    project.save("fact", f"まず{folder}/a.mdを読む。")
    (project.root / folder / "a.md").unlink()
    assert list(flags(project).values()) == [[f"{folder}/a.md is gone"]]


def test_every_entry_keeps_its_flag_however_many_are_looked_up(installed):
    names = [f"src/m{number}.py" for number in range(15)]
    for name in names:
        put(installed, name)
    installed.append("fact", "".join(f"- See {name} first.\n" for name in names))
    installed.run("build")
    shutil.rmtree(installed.root / "src")
    note = installed.hook()
    assert [name for name in names if f"Check: {name} is gone" not in note] == []


def test_a_typed_entry_stays_covered_when_a_command_changes_its_context(project):
    put(project, "scripts/seed.sh")
    project.append("fact", f"\nThese hold on staging.\n\n- {SCRIPT}\n")
    project.run("search", "anything")
    project.run("edit", "These hold on staging.", "--text", "These hold everywhere.")
    (project.root / "scripts/seed.sh").unlink()
    assert flags(project) == {SCRIPT: [GONE]}


def test_a_typed_entry_is_covered_after_the_next_command(project):
    put(project, "scripts/seed.sh")
    project.append("fact", f"- {SCRIPT}\n")
    project.run("search", "anything")
    (project.root / "scripts/seed.sh").unlink()
    assert flags(project) == {SCRIPT: [GONE]}


@needs_git
def test_a_teammates_entry_is_judged_by_the_commit_that_added_it(project, tmp_path):
    put(project, "scripts/seed.sh", "x")
    project.share("fact", SCRIPT)
    project.commit()
    git(project.root, "rm", "scripts/seed.sh")
    project.share("fact", "scripts/seed.sh was removed on purpose.")
    project.commit()
    git(tmp_path, "clone", project.root, "clone")
    assert flags(Project(tmp_path.resolve() / "clone")) == {SCRIPT: [GONE]}


@needs_git
def test_the_record_is_made_again_from_git_and_names_another_branch(project):
    put(project, "scripts/seed.sh", "x")
    project.commit()
    project.save("fact", SCRIPT)
    git(project.root, "switch", "-c", "other")
    (project.root / "scripts/seed.sh").unlink()
    assert flags(project) == {SCRIPT: [f"{GONE} (saved on main)"]}
    shutil.rmtree(project.bundle / "runtime")
    with days_later(3):
        assert flags(project) == {SCRIPT: [GONE]}


def test_a_search_that_runs_out_of_time_is_finished_by_later_commands(project, monkeypatch):
    for number in range(12):
        put(project, f"src/m{number:02}.py", "rare_name = 1" if number == 11 else f"x = {number}")
    checks = []

    def is_late(_):
        checks.append(1)
        return len(checks) % 5 == 0

    monkeypatch.setattr(finder.Finder, "is_late", is_late)
    project.save("fact", "rare_name is set once.")
    assert "unfinished" in project.read("runtime/anchors")
    for _ in range(5):
        project.run("search", "anything")
    put(project, "src/m11.py")
    assert list(flags(project).values()) == [["rare_name is no longer in src/m11.py"]]


def test_new_names_do_not_hold_up_a_search_that_is_under_way(project, monkeypatch):
    for number in range(12):
        put(project, f"src/m{number:02}.py", f"name_{number:02} = 1")
    checks = []

    def is_late(_):
        checks.append(1)
        return len(checks) > 4

    monkeypatch.setattr(finder.Finder, "is_late", is_late)
    for number in range(10):
        checks.clear()
        project.save("fact", f"name_{number:02} is set once.")
    for number in range(2):
        put(project, f"src/m{number:02}.py")
    assert list(flags(project).values()) == [
        [f"name_{number:02} is no longer in src/m{number:02}.py"] for number in range(2)
    ]


def test_a_file_is_not_searched_again_for_a_name_that_it_lacked(project, monkeypatch):
    put(project, "src/a.py", "load_all")
    project.save("fact", "load_later will read the rest.")
    searched = []
    count_names = finder.Finder._count_names

    def watch(self, data):
        if b"load_all" in data:
            searched.extend(self._by_word)
        return count_names(self, data)

    monkeypatch.setattr(finder.Finder, "_count_names", watch)
    project.save("fact", "load_all reads every row.")
    assert searched == [b"load_all"]


@posix_only
def test_no_link_is_followed(installed, tmp_path):
    put(installed, "src/a.py", "load_all")
    installed.save("fact", "load_all reads every row.")
    shutil.move(installed.root / "src", tmp_path / "outside")
    (tmp_path / "outside/a.py").write_text("")
    os.symlink(tmp_path / "outside", installed.root / "src")
    assert "Check:" not in installed.hook()


def test_several_flags_are_counted_in_one_line_and_the_session_hook_writes_nothing(installed):
    for name in ("a.py", "b.py"):
        put(installed, f"src/{name}")
        installed.save("fact", f"See src/{name} first.")
    shutil.rmtree(installed.root / "src")
    before = snapshot(installed.bundle)
    assert "2 entries may be outdated. `review`" in installed.hook()
    assert snapshot(installed.bundle) == before


def test_a_purge_erases_the_record(outdated):
    outdated.run("edit", "seed", "--confirm")
    outdated.run("forget", "seed", "--purge")
    assert [name for name, data in snapshot(outdated.bundle).items() if b"seed.sh" in data] == []


@pytest.mark.parametrize("damage", [b"", b"\xff\0", json.dumps({"a": 1}).encode()])
def test_a_damaged_record_costs_no_delivery(outdated, damage):
    outdated.write("runtime/anchors", damage)
    assert SCRIPT in outdated.hook()
    assert outdated.texts() == [SCRIPT]


def test_a_record_that_cannot_be_written_does_not_keep_the_note_from_being_built(project):
    project.file("runtime/anchors").mkdir(parents=True)
    assert "anchors was not written" in project.run("remember", "fact", "See `src/a.py`.")
    assert project.json("status")["status"] == "PASS"
