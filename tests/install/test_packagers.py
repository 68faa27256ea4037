import json

import pytest

from support import Project, git, needs_git, snapshot

pytestmark = needs_git
HATCH = '[build-system]\nrequires = ["hatchling"]\n'
EXTENSION = '{"engines": {"vscode": "^1.80"}, "ava": {"files": ["test/*"]}}'


def put(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text.encode())


def fails(project):
    return [f for f in project.json("doctor")["findings"] if f["check"] == "packages"]


@pytest.mark.parametrize(
    ("files", "name", "added"),
    [
        ({"pyproject.toml": HATCH, ".gitignore": "dist"}, ".gitignore", ["AI_MEMORY_BUNDLE/"]),
        ({"pyproject.toml": "[project]\n"}, ".gitignore", ["AI_MEMORY_BUNDLE/"]),
        ({"package.json": EXTENSION}, ".vscodeignore", ["AI_MEMORY_BUNDLE/"]),
        ({"Chart.yaml": ""}, ".helmignore", ["AI_MEMORY_BUNDLE/", ".git/hotstate"]),
        ({".helmignore": ".git/\n"}, ".helmignore", ["AI_MEMORY_BUNDLE/"]),
        ({"docker/Dockerfile": ""}, ".dockerignore", ["**/AI_MEMORY_BUNDLE", ".git/hotstate"]),
        (
            {"Dockerfile": "", "Dockerfile.dockerignore": ".git\r\n"},
            "Dockerfile.dockerignore",
            ["**/AI_MEMORY_BUNDLE"],
        ),
    ],
)
def test_init_adds_the_line_once_and_doctor_checks_it(project, files, name, added):
    git(project.root, "init")
    put(project.root, files)
    assert fails(project)
    before = snapshot(project.root)
    assert name in project.json("init", "--dry-run")["changes"]
    assert snapshot(project.root) == before
    assert name in project.json("init")["changes"]
    lines = (project.root / name).read_text().splitlines()
    assert [line for line in lines if line[0] != "#"] == files.get(name, "").split() + added
    assert project.json("init")["changes"] == {}


def test_a_package_uses_the_ignore_file_above_it_and_others_get_none(empty):
    git(empty.root, "init")
    put(empty.root, {"shop/pyproject.toml": HATCH, ".gitignore": ".env\n", "web/a.js": ""})
    assert not any(
        ".gitignore" in n and n[:2] == ".."
        for n in Project(empty.root / "web").json("init")["changes"]
    )
    assert "../.gitignore" in Project(empty.root / "shop").json("init")["changes"]
    assert not (empty.root / "shop/.gitignore").exists()


def test_an_unreadable_project_file_does_not_keep_the_note_from_being_built(empty):
    (empty.root / "pyproject.toml").mkdir()
    assert "pyproject.toml" in empty.refuse("init")
    assert empty.json("status")["status"] == "PASS"


def test_an_extension_that_lists_its_files_gets_no_ignore_file(project):
    """vsce refuses a project that has both."""
    manifest = {"engines": {"vscode": "^1.80"}, "files": ["out"]}
    put(project.root, {"package.json": json.dumps(manifest, indent=2)})
    assert ".vscodeignore" not in project.json("init")["changes"]


def test_a_file_that_init_cannot_edit_is_named_with_every_line_that_it_needs(project):
    git(project.root, "init")
    put(project.root, {"Dockerfile": ""})
    (project.root / ".dockerignore").write_text("dist\n", encoding="utf-16")
    assert "add **/AI_MEMORY_BUNDLE and .git/hotstate to .dockerignore" in project.run("init")
