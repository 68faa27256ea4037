RULES = (
    "# Shop\n\nAlways true.\n\n## Never\n\n- Force-push.\n\n### On Fridays\n\n- Deploy.\n\n"
    "## Release\n\nDo these in order\n1. Test.\n2. Tag.\n"
)
MEMORY = (
    "---\nname: use-uv\ndescription: Install with uv\nmetadata:\n  type: feedback\n"
    "  originSessionId: a04d\n---\n\n"
    "No pip.\n\n- It broke the lock.\n\n**How to apply:** `uv add`.\n"
)


def write(project, name, text):
    path = project.root / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def test_each_memory_file_of_a_folder_is_one_candidate(project):
    write(project, "memory/MEMORY.md", "- [Use uv](use-uv.md) — never pip\n- A loose note.\n")
    write(project, "memory/use-uv.md", MEMORY)
    project.run("import", project.root / "memory")
    assert project.texts("candidate") == [
        "A loose note.",
        "No pip.\n\n- It broke the lock.\n\n**How to apply:** `uv add`.\n\n(Install with uv)",
    ]
    project.run("promote", "loose", "No pip", "lesson")
    assert len(project.texts("lesson")) == 2
    project.run("undo")
    assert len(project.texts("candidate")) == 2


def test_a_file_adopted_in_one_step_reads_as_if_it_were_pasted(project):
    def policies():
        return project.note().partition("## Policies\n")[2].partition("Save")[0]

    empty = project.read("policy")
    project.write("policy", RULES)
    pasted = policies()
    project.write("policy", empty)
    path = write(project, "rules.md", RULES)
    assert "Imported 5 policies." in project.run("import", path, "--as", "policy")
    assert policies() == pasted
    assert "(5 known already)" in project.run("import", path, "--as", "policy")
    assert project.save("policy", "Mine.")["heading"] is None


def test_review_points_out_what_the_client_loads_anyway(project):
    write(project, "AGENTS.md", "## Tools\n- Use pnpm.\n## Never\n- Skip the tests.\n")
    for text in ("use pnpm", "Skip the tests."):
        project.save("policy", text)
    assert list(project.concerns("only repeats")) == ["use pnpm"]


def test_a_line_that_says_more_than_its_link_is_imported(project):
    write(project, "notes/README.md", "- [DB](db.md) is obsolete.\n- [Steps](db.md)\n")
    write(project, "notes/db.md", "- Drop the tables.\n")
    assert "Skipped 1 link in README.md" in project.run("import", project.root / "notes")
    assert project.texts() == ["[DB](db.md) is obsolete.", "Drop the tables."]
