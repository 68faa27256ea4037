import random

import pytest

from support import TOKEN, Project, git, needs_git, with_bundle

pytestmark = needs_git


@pytest.fixture
def clones(tmp_path):
    ours = with_bundle(tmp_path.resolve() / "ours")
    for text in ("Alpha is one.", "Beta is two.", "Gamma is three."):
        ours.save("fact", text)
    ours.run("share")
    ours.commit()
    git(tmp_path, "clone", "-c", "core.autocrlf=true", "ours", "theirs")
    theirs = Project(tmp_path.resolve() / "theirs")
    assert "\r\n" in theirs.read("fact")
    for name in ("preference", "candidate", "state/current.md"):
        theirs.file(name).parent.mkdir(exist_ok=True)
        theirs.write(name, "")
    return ours, theirs


def merge(ours, theirs):
    """Each merges the other's work, and both must see the same."""
    for one in (ours, theirs):
        one.commit()
    for one, other in ((ours, theirs), (theirs, ours)):
        git(one.root, "fetch", other.root, "main")
    for one in (ours, theirs):
        git(one.root, "merge", "--no-edit", "FETCH_HEAD")
    assert sorted(ours.texts()) == sorted(theirs.texts())
    return sorted(ours.texts())


def test_only_the_teams_part_is_trackable_and_a_teammate_gets_it(empty, tmp_path):
    git(empty.root, "init")
    empty.run("init")
    empty.save("policy", "Shared rule.")
    empty.save("preference", "Private taste.")
    assert "AI_MEMORY_BUNDLE" not in git(empty.root, "status", "--porcelain", "-uall")
    empty.run("share")
    assert git(empty.root, "ls-files") == ""
    empty.commit()
    assert not [
        n
        for n in git(empty.root, "ls-files").split()
        if "profile" in n or "state/" in n or "jsonl" in n
    ]
    git(tmp_path, "clone", "project", "mate")
    mate = Project(tmp_path.resolve() / "mate")
    assert "could not start" in mate.hook()
    mate.run("init")
    assert git(mate.root, "status", "--porcelain") == ""
    assert "Shared rule." in mate.hook()
    assert "Private" not in mate.hook()
    assert "Problems" not in mate.hook()


def test_a_secret_stops_sharing(project):
    project.write("fact", f"- Fine.\n<!-- {TOKEN} -->\n")
    before = project.memory()
    assert "canonical/facts.md line 2" in project.refuse("share")
    assert project.memory() == before


def test_additions_merge_whole_with_their_fences(clones):
    blocks = [f"Build {name}:\n```sh\nmake {name}\n```" for name in ("a", "b")]
    for clone, block in zip(clones, blocks, strict=True):
        clone.save("fact", block)
        clone.save("decision", "Both said this.")
    assert merge(*clones) == [
        "Alpha is one.",
        "Beta is two.",
        "Both said this.",
        *blocks,
        "Gamma is three.",
    ]
    assert "Problems" not in clones[0].note()


@pytest.mark.parametrize(
    "retire", ["forget Gamma", "forget Gamma --purge", "remember decision G --replaces Gamma"]
)
def test_a_retired_last_entry_does_not_come_back(clones, retire):
    ours, theirs = clones
    ours.run(*retire.split())
    theirs.save("fact", "Delta is four.")
    merged = merge(ours, theirs)
    assert "Gamma is three." in ours.read("fact"), "the union merge should have revived the line"
    assert "Gamma is three." not in merged
    assert "Delta is four." in merged
    assert "Gamma" not in theirs.note()
    theirs.save("fact", "Gamma is three.")
    assert "Gamma is three." in merge(ours, theirs)


def test_edits_of_adjacent_lines_both_hold(clones):
    ours, theirs = clones
    ours.run("edit", "Alpha", "--text", "Alpha is 1.")
    theirs.run("edit", "Beta", "--text", "Beta is 2.")
    theirs.run("edit", "Gamma", "--pin")
    assert merge(ours, theirs) == ["Alpha is 1.", "Beta is 2.", "Gamma is three."]
    assert "Problems" not in ours.note()
    ours.run("edit", "Alpha", "--text", "Alpha is one.")
    assert merge(ours, theirs) == ["Alpha is one.", "Beta is 2.", "Gamma is three."]


CHANGES = {
    "edit": ["edit", "Beta", "--text", "Beta is {}."],
    "replace": ["remember", "fact", "Beta is {}.", "--replaces", "Beta"],
    "forget": ["forget", "Beta"],
}


@pytest.mark.parametrize(
    ("first", "second"),
    [("edit", "edit"), ("replace", "replace"), ("edit", "replace"), ("edit", "forget")],
)
def test_two_changes_of_one_entry_are_flagged_until_one_is_confirmed(clones, first, second):
    ours, theirs = clones
    ours.run(*(word.format("red") for word in CHANGES[first]))
    theirs.run(*(word.format("blue") for word in CHANGES[second]))
    assert "Beta is red." in merge(ours, theirs)
    assert "two versions conflict" in ours.note()
    assert "Beta" not in ours.note()
    theirs.run("edit", "is red", "--confirm")
    assert merge(ours, theirs) == ["Alpha is one.", "Beta is red.", "Gamma is three."]
    assert "Beta is red." in ours.note()
    assert "conflict" not in ours.note()


def test_undoing_a_retirement_survives_a_merge(clones):
    ours, theirs = clones
    ours.run("forget", "Alpha")
    merge(ours, theirs)
    ours.run("undo")
    theirs.run("forget", "Gamma")
    assert merge(ours, theirs) == ["Alpha is one.", "Beta is two."]


@pytest.mark.parametrize(
    "template",
    [
        "Run:\n```\nmake {0}\n```",
        "For {0}:\n```\na\nb\nc\nd\ne\nmake {0}\n```",
        "{0}\n```\na\nb\nc\nd\n```",
    ],
)
def test_added_blocks_that_share_lines_stay_whole(clones, template):
    blocks = [template.format(name) for name in ("X", "Y")]
    for clone, block in zip(clones, blocks, strict=True):
        clone.save("fact", block)
    assert set(blocks) <= set(merge(*clones))


@pytest.mark.parametrize(
    "theirs_text", ["Run:\n```\nblue\nb\nc\n```", "Run:\n```\na\nb\nblue\n```"]
)
def test_two_edits_inside_one_long_entry_are_flagged(clones, theirs_text):
    ours, theirs = clones
    known = ours.save("fact", "Run:\n```\na\nb\nc\n```")["id"]
    merge(ours, theirs)
    ours.run("edit", known, "--text", "Run:\n```\nred\nb\nc\n```")
    theirs.run("edit", known, "--text", theirs_text)
    for one in clones:
        one.commit()
    git(ours.root, "pull", "--no-rebase", "--no-edit", theirs.root, "main")
    assert "two versions conflict" in ours.note()
    assert "red" not in ours.note().partition("## Facts")[2]
    ours.run("edit", known, "--text", "Settled.")
    assert sorted(ours.texts()) == ["Alpha is one.", "Beta is two.", "Gamma is three.", "Settled."]
    assert "conflict" not in ours.note()


@pytest.mark.parametrize("seed", range(8))
def test_random_additions_and_retirements_merge_to_their_sum(clones, seed):
    generator = random.Random(seed)
    expected = set(clones[0].texts())
    for name, clone in zip("XY", clones, strict=True):
        gone = generator.choice(clone.texts())
        clone.run("forget", gone)
        expected.discard(gone)
        for number in range(3):
            lines = ["Run:", "```", *"abcdefgh"[: generator.randrange(9)], "```"]
            lines.insert(generator.randrange(len(lines)), f"{name}{number}")
            text = "\n".join(lines) if generator.random() < 0.7 else f"{name}{number}"
            expected.add(clone.save("fact", text)["text"])
    assert set(merge(*clones)) == expected
    assert "Problems" not in clones[0].note()


def test_a_branch_from_before_sharing_does_not_expose_private_files(project):
    git(project.root, "init")
    git(project.root, "commit", "--allow-empty", "-m", "Start")
    git(project.root, "branch", "old")
    project.run("share")
    project.commit()
    git(project.root, "checkout", "old")
    assert git(project.root, "status", "--porcelain", "-uall") == ""


def test_two_memories_that_were_both_shared_first_merge(project, tmp_path):
    git(project.root, "init")
    git(project.root, "commit", "--allow-empty", "-m", "Start")
    git(tmp_path, "clone", "project", "mate")
    mate = with_bundle(tmp_path.resolve() / "mate")
    for one, text in ((project, "Ours."), (mate, "Theirs.")):
        one.save("fact", text)
        one.run("share")
    assert merge(project, mate) == ["Ours.", "Theirs."]


def test_share_says_when_private_files_are_tracked_already(project):
    project.commit()
    assert "git rm --cached AI_MEMORY_BUNDLE/candidates/pending.md" in project.run("share")


def test_a_clone_that_saves_before_init_exposes_nothing(clones):
    theirs = clones[1]
    theirs.save("preference", "Private taste.")
    assert git(theirs.root, "status", "--porcelain", "-uall") == ""
