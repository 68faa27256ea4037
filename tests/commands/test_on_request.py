"""A team that publishes deliberately."""

import sys

import pytest

from hotstate.layout import SHARED_MEMORY
from support import TOKEN, Project, git, needs_git, snapshot

pytestmark = needs_git


@pytest.fixture
def mine(empty):
    git(empty.root, "init")
    (empty.root / ".gitignore").write_text(".codex/\n.agents/\n")
    empty.run("init")
    empty.write("policy", "---\npaths: src/**\n---\n<!-- My own remark. -->\n- An old rule.\n")
    empty.run("share", "--on-request")
    empty.commit()
    return empty


def is_clean(project):
    return git(project.root, "status", "--porcelain") == ""


def team_text(project):
    return "".join(map(project.read, SHARED_MEMORY))


def test_nothing_is_published_unasked(mine, tmp_path):
    (tmp_path / "rules.md").write_text("## Shop\n- An imported rule.\n")
    mine.run("import", tmp_path / "rules.md", "--as", "policy")
    assert "It is private" in mine.run("remember", "fact", "My laptop is slow.")
    mine.save("candidate", "A guess.")
    mine.run("promote", "A guess", "fact")
    mine.save("fact", "My laptop is fast.", "--replaces", "is slow")
    mine.run("share")
    assert is_clean(mine)
    assert not any(text in team_text(mine) for text in ("old rule", "remark"))
    assert all(text in mine.note() for text in ("imported rule", "is fast", "A guess", "src/**"))
    assert "private/" in mine.read("index.md")


def test_publishing_keeps_id_and_scope_and_later_changes_say_so(mine):
    lesson = mine.save("lesson", "Run codegen.")["id"]
    rule = mine.json("show", "old rule")["id"]
    before = snapshot(mine.bundle)
    assert "publish 2 entries" in mine.run("share", lesson, rule, "--dry-run")
    assert snapshot(mine.bundle) == before
    mine.run("share", lesson, rule)
    shown = mine.json("show", rule)
    assert (shown["shared"], shown["path"]) == (True, ["src/**"])
    mine.save("fact", "Mine alone.")
    assert (mine.run("list").count("[team"), mine.run("list").count("[private")) == (2, 1)
    mine.commit()
    mine.save("lesson", "Run codegen.")
    assert is_clean(mine)
    assert "changed the team's" in mine.run("remember", "lesson", "Run make.", "--replaces", lesson)
    assert "Run make." in team_text(mine)
    assert "changed the team's" in mine.run("forget", rule)
    mine.run("promote", "Mine alone", "fact")
    assert "Mine alone." in team_text(mine)


def test_what_must_stay_private_is_refused(mine):
    mine.save("preference", "Be brief.")
    mine.append("private/facts.md", f"- The key is {TOKEN}\n")
    assert "stays private" in mine.refuse("share", "Be brief")
    assert "secret" in mine.refuse("share", "The key")
    assert is_clean(mine)


def test_a_shared_bundle_can_switch_and_plain_share_has_a_dry_run(project):
    project.save("policy", "Use pnpm.")
    assert "Use pnpm." in project.run("share", "--dry-run")
    assert project.json("share", "--on-request", "--dry-run")["entries"] == []
    assert not project.file("retired.txt").exists()
    assert "--on-request" in project.run("share")
    project.run("share", "--on-request")
    project.save("policy", "Use tabs.")
    assert [entry["shared"] for entry in project.json("list")["entries"]] == [True, False]


def test_review_shows_a_disagreement_and_can_publish(mine, tmp_path, monkeypatch):
    mine.run("share", mine.save("policy", "Never push on your own.")["id"])
    own = mine.save("policy", "Push the branch as soon as the work is done.")["id"]
    fact = mine.save("fact", "The API listens on 8443.")["id"]
    listed = mine.run("review")
    assert "private policy" in listed
    assert "may disagree with the team's" in listed.partition(own)[2].partition("Never push")[0]
    (tmp_path / "editor.py").write_text(
        "import pathlib, sys\nfile = pathlib.Path(sys.argv[1])\n"
        f"file.write_bytes(file.read_bytes().replace(b'keep {fact} The', b'share {fact} Our'))"
    )
    monkeypatch.setenv("VISUAL", f'"{sys.executable}" "{tmp_path / "editor.py"}"')
    assert f"Published {fact}" in mine.run("review", "--edit")
    assert "Our API listens" in team_text(mine)
    assert "Push the branch" not in team_text(mine)


def test_a_week_in_two_clones(mine, tmp_path):
    git(tmp_path, "clone", "--bare", mine.root, "origin")
    git(mine.root, "remote", "add", "origin", tmp_path / "origin")
    git(tmp_path, "clone", "origin", "theirs")
    theirs = Project(tmp_path.resolve() / "theirs")
    theirs.run("init")
    for day in range(5):
        for name, own in (("a", mine), ("b", theirs)):
            own.save("fact", f"Private {name}{day}.")
            own.append("private/lessons.md", f"- Typed {name}{day}.\n")
            own.run("state", "--next", f"Step {name}{day}.")
            assert is_clean(own)
            git(own.root, "pull", "--rebase", "origin", "main")
            git(own.root, "checkout", "-b", f"work{day}")
            own.save("decision", f"Branch {name}{day}.")
            git(own.root, "reset", "--hard")
            git(own.root, "checkout", "main")
            own.run("share", own.save("policy", f"Public {name}{day}.")["id"])
            if day == 3:  # published, but reset before the commit
                git(own.root, "reset", "--hard")
                own.tool("ls")
                assert f"Public {name}3." in own.run("search", "--all", f"{name}3")
                own.run("restore")
                own.run("share", f"Public {name}3.")
            own.commit()
            git(own.root, "push", "origin", "main")
    git(mine.root, "pull", "--rebase", "origin", "main")
    public = {f"Public {name}{day}." for name in "ab" for day in range(5)}
    for name, own in (("a", mine), ("b", theirs)):
        private = {f"{w} {name}{day}." for w in ("Private", "Typed", "Branch") for day in range(5)}
        assert set(own.texts()) - {"An old rule."} == public | private
        assert "Problems" not in own.note()
    history = git(tmp_path / "origin", "log", "--all", "-p")
    assert not any(word in history for word in ("Private a", "Typed b", "Branch a", "old rule"))
