import subprocess

import pytest

from hotstate.bundle.checkout import find_checkout
from support import Project, git, needs_git

pytestmark = needs_git


def test_the_branch_is_known_during_a_rebase(project):
    project.commit()
    git(project.root, "checkout", "-b", "topic")
    project.commit()
    with pytest.raises(subprocess.CalledProcessError):
        git(project.root, "rebase", "--exec", "false", "main")
    assert "ref:" not in (project.root / ".git/HEAD").read_text()
    assert find_checkout(str(project.root)).branch == "topic"


def test_the_branch_is_known_in_a_reftable_repository(project):
    try:
        git(project.root, "init", "--ref-format=reftable")
    except subprocess.CalledProcessError:
        pytest.skip("needs git 2.45")
    project.commit()
    for arguments, branch in (
        (["-b", "fix/日本"], "fix/日本"),
        (["--detach"], ""),
        (["main"], "main"),
    ):
        git(project.root, "checkout", *arguments)
        project.commit()
        assert find_checkout(str(project.root)).branch == branch


def test_init_works_in_a_worktree_of_a_bare_clone(empty, tmp_path):
    empty.commit()
    git(tmp_path, "clone", "--bare", empty.root, "p/.git")
    git(tmp_path / "p", "worktree", "add", "main")
    tree = Project(tmp_path.resolve() / "p/main")
    tree.run("init")
    tree.save("fact", "Here.")
    assert "Here." in tree.hook()


def test_detached_worktrees_with_one_folder_name_each_have_a_state(installed, tmp_path):
    assert "Codex's own worktrees" not in installed.run("init")
    git(installed.root, "init")
    assert "Codex's own worktrees" in installed.run("init")
    installed.commit()
    trees = [Project(tmp_path.resolve() / name / "project") for name in ("1a2b", "3c4d")]
    for tree in trees:
        git(installed.root, "worktree", "add", "--detach", tree.root)
        tree.run("state", "--next", tree.root.parent.name)
    assert [tree.json("state")["next"] for tree in trees] == ["1a2b", "3c4d"]


def test_a_submodule_in_a_linked_worktree_has_the_clones_memory(installed, tmp_path):
    library = Project(tmp_path / "library")
    library.root.mkdir()
    library.commit()
    installed.commit()
    rule = installed.share("policy", "A rule of the team.")
    installed.save("policy", "A private rule.")
    installed.commit()
    tree = tmp_path.resolve() / "tree"
    git(installed.root, "worktree", "add", "-b", "topic", tree)
    git(tree, "-c", "protocol.file.allow=always", "submodule", "add", library.root, "library")
    (tree / rule.relative_to(installed.root)).with_name("own.md").write_text("Only on topic.")
    inside = Project(tree / "library")
    inside.run("state", "--next", "Go on.")
    assert not (tree / installed.bundle.name).exists()
    for note in (inside.note(), installed.hook(cwd=inside.root)):
        assert all(part in note for part in ("A private rule.", "Only on topic.", "branch topic"))


def test_a_dry_run_in_a_worktree_says_what_it_would_do_to_the_main_checkout(installed, tmp_path):
    installed.commit()
    installed.save("policy", "A rule.")
    tree = Project(tmp_path.resolve() / "tree")
    git(installed.root, "worktree", "add", tree.root)
    installed.file("policy").unlink()
    output = tree.run("init", "--dry-run")
    assert "would be restored" in output
    assert (
        "In the main checkout:\n  would be created  AI_MEMORY_BUNDLE/canonical/policy.md" in output
    )
    assert not installed.file("policy").exists()
