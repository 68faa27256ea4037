"""What `review` finds that no flag shows, and `review --check` for CI."""

import shutil

import pytest

from hotstate.anchors.finder import Finder
from hotstate.layout import ANCHORS
from support import TOKEN, Project, day, git, needs_git, snapshot

pytestmark = needs_git


def write(project, name, text):
    (project.root / name).parent.mkdir(parents=True, exist_ok=True)
    (project.root / name).write_text(text)
    project.commit()


def outdated(project):
    return [reason for entry in project.json("list")["entries"] for reason in entry["outdated"]]


def clone_of(project, *options):
    git(project.root, "config", "uploadpack.allowFilter", "true")
    git(project.root.parent, "clone", *options, project.root.as_uri(), "clone")
    return Project(project.root.parent / "clone")


@pytest.fixture
def team(project):
    write(project, "src/db.py", "def load_all(): pass\n")
    project.share("policy", "Read rows with `load_all`.")
    project.share("fact", "We are a small shop.")
    project.commit()
    return project


def test_the_five_longest_unchecked_come_up_in_turn(project):
    ages = [90, 80, 70, 60, 50, 40, 30]
    lines = (
        f"- {'abcdefg'[n] * 5}. <!-- id=a{n} added={day(-age)} -->\n" for n, age in enumerate(ages)
    )
    project.write("fact", "".join(lines))

    def due():
        entries = project.json("review")["entries"]
        return [e["id"] for e in entries if "not checked since" in str(e["reasons"])]

    assert due() == ["a0", "a1", "a2", "a3", "a4"]
    project.update({"edit": [{"entry": name, "confirm": True} for name in due()]})
    assert due() == ["a5"]


@pytest.mark.parametrize("change", ["moved", "renamed"])
def test_the_check_needs_no_bundle_writes_nothing_and_names_file_and_line(team, change):
    write(team, "src/db.py", "def fetch_rows(): pass\n")
    if change == "moved":
        write(team, "src/rows.py", "def load_all(): pass\n")
    clone = clone_of(team)
    before = snapshot(clone.root)
    status, output = clone.call("review", "--check")
    assert snapshot(clone.root) == before
    assert status == (change == "renamed")
    if status:
        assert output.startswith("AI_MEMORY_TEAM/policy/")
        assert ".md:1: load_all is no longer in src/db.py" in output


@pytest.mark.parametrize("option", ["--depth=1", "--filter=blob:none"])
def test_a_clone_without_the_history_says_that_it_cannot_tell(team, option):
    write(team, "src/db.py", "def fetch_rows(): pass\n")
    clone = clone_of(team, option)
    assert clone.refuse("review", "--check").count("history is too short") == 1
    assert "1 team entry could not be checked" in clone.run("review")
    if option == "--depth=1":
        git(clone.root, "fetch", "--unshallow")
        assert "load_all is no longer" in clone.run("review")
        assert "could not be checked" not in clone.run("review")


def test_a_file_that_went_with_its_folder_is_flagged_in_the_note(project):
    write(project, "tools/oven/preheat.py", "")
    write(project, "main.py", "")
    project.save("lesson", "Run preheat.py before every bake.")
    git(project.root, "mv", "tools/oven", "tools/stove")
    assert "Check" not in project.note()
    shutil.rmtree(project.root / "tools/stove")
    assert "preheat.py is gone" in project.note()


def test_a_flag_outlasts_the_runtime_folder(project):
    write(project, "src/db.py", "def load_all(): pass\n")
    project.save("fact", "Read rows with `load_all`.")
    write(project, "src/db.py", "def fetch_rows(): pass\n")
    shutil.rmtree(project.bundle / "runtime")
    assert outdated(project) == ["load_all is no longer in src/db.py"]


def test_a_name_that_goes_before_the_search_reaches_it_is_flagged(project, monkeypatch):
    write(project, "src/db.py", "def load_all(): pass\n")
    with monkeypatch.context() as patch:
        patch.setattr(Finder, "is_late", lambda finder: True)
        project.save("fact", "Read rows with `load_all`.")
    write(project, "src/db.py", "def fetch_rows(): pass\n")
    assert "load_all is no longer in src/db.py" in outdated(project)[0]


def test_a_file_outside_a_sparse_checkout_is_not_gone(project):
    write(project, "api/db.py", "def load_all(): pass\n")
    write(project, "web/app.js", "")
    project.save("policy", "Never call `load_all` in api/db.py from a handler.")
    git(project.root, "sparse-checkout", "set", "web", "AI_MEMORY_BUNDLE")
    assert not (project.root / "api").exists()
    assert outdated(project) == []


def test_no_name_of_an_entry_with_a_secret_is_recorded(project):
    write(project, "src/db.py", "def load_all(): pass\n")
    project.write("fact", f"- Call `load_all` with `{TOKEN}`.\n- Call `load_some` too.\n")
    project.run("build")
    rows = project.read(ANCHORS)
    assert "load_some" in rows
    assert not any(name in rows for name in ("load_all", TOKEN))


def test_adopting_a_candidate_leaves_the_teams_duplicate_as_it_is(team):
    before = team.team_files()
    candidate = team.save("candidate", "We are a small shop.", "--source", "https://example.com")
    team.run("promote", candidate["id"], "fact")
    assert team.team_files() == before
    assert team.texts("candidate") == []


def test_confirming_mends_the_check_also_on_the_day_of_an_edit(team, editor):
    team.run("edit", "load_all", "--text", "Always read rows with `load_all`.")
    team.commit()
    write(team, "src/db.py", "")
    assert "load_all is no longer" in team.refuse("review", "--check")
    editor("text = text.replace('skip ', 'keep ')")
    team.run("review", "--edit")
    team.run("edit", "load_all", "--confirm")
    team.run("edit", "load_all", "--confirm")
    assert git(team.root, "status", "--porcelain").count("\n") == 1
    team.commit()
    assert "0 problems" in team.run("review", "--check")


def test_the_check_fails_where_git_gives_no_history(team):
    copy = shutil.copytree(team.root, team.root.parent / "export", ignore=lambda *_: [".git"])
    assert "git gives no commit here" in Project(copy).refuse("review", "--check")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("policies/a.md", "Use pnpm.", "is not read"),
        ("policy/a.md", f"Deploy with {TOKEN}", "seems to hold a secret"),
    ],
)
def test_the_check_fails_for_a_file_that_is_not_obeyed(team, name, text, message):
    write(team, f"AI_MEMORY_TEAM/{name}", text)
    output = team.refuse("review", "--check")
    assert message in output
    assert TOKEN not in output


def test_two_files_of_one_name_have_their_own_histories(team):
    write(team, "src/db.py", "def load_all(): pass\ndef save_all(): pass\n")
    write(team, "AI_MEMORY_TEAM/policy/database.md", "Write rows with `save_all`.")
    write(team, "src/db.py", "def load_all(): pass\n")
    write(team, "AI_MEMORY_TEAM/lesson/database.md", "Back it up first.")
    assert "save_all is no longer in" in team.refuse("review", "--check")


def test_a_file_written_by_hand_is_checked_in_a_package_of_a_monorepo(empty):
    for name, text in (("src/old.py", ""), ("AI_MEMORY_TEAM/lesson/care.md", "Mind src/old.py.")):
        write(empty, f"shop/{name}", text)
    (empty.root / "shop/src/old.py").unlink()
    empty.commit()
    assert "src/old.py is gone" in Project(empty.root / "shop").refuse("review", "--check")


def test_the_check_passes_in_a_clone_that_lacks_an_ignored_watched_file(team):
    write(team, ".gitignore", ".env\n")
    write(team, ".env", "PORT=1\n")
    team.share("fact", "The port is set locally.", "--watch", ".env")
    team.commit()
    assert "0 problems" in clone_of(team).run("review", "--check")
