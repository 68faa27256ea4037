import pytest

from support import PACKAGE, crowd, day, days_later, git, needs_git, posix_only


def reasons(project, *options):
    return {e["text"]: e["reasons"] for e in project.json("review", *options)["entries"]}


def outdate(project):
    (project.root / "old.sh").write_text("")
    entry = project.save("fact", "Run old.sh first.")
    (project.root / "old.sh").unlink()
    return entry["id"]


def test_each_entry_is_listed_once_and_the_worst_first(project):
    (project.root / "AGENTS.md").write_text("- Never push to `main`!\n")
    project.save("fact", "Merely new.")
    project.save("candidate", "Perhaps the cache is slow.")
    project.save("decision", "Bill through Paddle.")
    project.save("decision", "Leave Paddle for Stripe.")
    project.save("policy", "Never push to main.")
    project.save("fact", "The quota is ten.", "--expires", day(0))
    outdate(project)
    found = reasons(project)
    first_words = [" ".join(listed[0].split()[:2]) for listed in found.values()]
    assert first_words[:5] == [
        "outdated: old.sh", "expired on", "only repeats", "perhaps reversed", "a candidate,"
    ]  # fmt: skip
    assert len(found) == 7
    assert found["Merely new."] == ["new"]


def test_a_long_list_is_cut_with_a_way_to_see_the_rest(project):
    crowd(project, 45)
    assert "And 5 more: `review --limit 45`" in project.run("review")
    assert project.run("review", "--limit", 45).count("Filler") >= 45


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_the_editors_choices_are_one_change(project, editor, encoding):
    wrong, old = project.save("fact", "ポートは80。")["id"], outdate(project)
    project.save("fact", "Right as it is.")
    before = project.texts()
    editor(
        f"assert 'keep {wrong} ' in text and 'skip {old} ' in text\n"
        f"text = text.replace('80。', '443。').replace('skip {old}', 'drop {old}')\n"
        r"text = text.replace('\n', '\r\n')",
        encoding,
    )
    assert "Kept 1, corrected 1, dropped 1" in project.run("review", "--edit")
    assert project.texts() == ["ポートは443。", "Right as it is."]
    assert reasons(project) == {}
    assert len(reasons(project, "--all")) == 2
    project.run("undo")
    assert project.texts() == before
    assert len(reasons(project)) == 3


@needs_git
def test_keeping_changes_no_tracked_file_and_lasts_until_something_changes(project, editor):
    old = outdate(project)
    (file,) = project.json("share", old)["shared"][1:]
    project.commit()
    editor("text = text.replace('skip ', 'keep ')")
    project.run("review", "--edit")
    assert git(project.root, "status", "--porcelain") == ""
    assert reasons(project) == {}
    (project.root / file).write_text((project.root / file).read_text().replace("first", "last"))
    assert reasons(project) == {"Run old.sh last.": ["changed since you kept it"]}
    assert project.json("show", old)["outdated"] == []


@pytest.mark.parametrize("script", ["sys.exit()", "text = ''"])
def test_not_saving_or_deleting_a_line_changes_nothing(project, editor, script):
    project.save("fact", "Two lines,\nand this is the second.")
    before = project.memory()
    editor(script)
    assert "Nothing was changed" in project.run("review", "--edit")
    assert project.memory() == before


@pytest.mark.parametrize(
    "script",
    ["text += 'kepp it'", "file.write_text(text); sys.exit(3)", "text += 'drop 0123abcd'"],
)
def test_a_fault_changes_nothing_and_loses_no_typing(project, editor, script):
    project.save("fact", "The port is 80.")
    before = project.memory()
    editor(f"text = text.replace('is 80', 'is 443')\n{script}")
    refusal = project.refuse("review", "--edit")
    assert project.memory() == before
    (kept,) = project.bundle.glob("runtime/review-*")
    assert str(kept) in refusal
    assert "is 443" in kept.read_text()


@posix_only
def test_an_entry_that_changed_meanwhile_is_not_overwritten(project, editor, monkeypatch):
    project.save("fact", "The port is 80.")
    monkeypatch.setenv("PYTHONPATH", str(PACKAGE))
    edit = ["-m", "hotstate", "-C", str(project.root), "edit", "port", "--text", "It is 8443."]
    editor(f"text = text.replace('is 80', 'is 443')\nsubprocess.run([sys.executable, *{edit}])")
    assert "Changed while the editor was open" in project.run("review", "--edit")
    assert project.texts() == ["It is 8443."]


def test_delivered_counts_chats_across_compactions_and_finds_old_entries(installed, editor):
    (installed.root / "billing").mkdir()
    installed.save("lesson", "Amounts are in cents.", "--path", "billing/**")
    assert installed.json("show", "cents")["delivered"] == 0
    for chat in ("one", "two"):
        installed.tool("cat billing/a.py", chat=chat)
        installed.tool(event="PostCompact", chat=chat)
    installed.tool("ls", chat="three")
    assert "Delivered: to 2 of 3 recent chats" in installed.run("show", "cents")
    assert installed.json("review")["entries"][0]["delivered"] == 2
    editor()
    installed.run("review", "--edit")
    with days_later(40):
        assert installed.json("review")["entries"][0]["reasons"][0].startswith("not checked since")


def test_forget_takes_several_ids_but_no_loose_words(project):
    ids = [project.save("fact", f"About {word}.")["id"] for word in ("cats", "dogs", "owls")]
    assert "in quotes" in project.refuse("forget", "cats", "dogs", status=2)
    project.run("forget", *ids[:2])
    assert project.texts() == ["About owls."]
    project.run("undo")
    assert len(project.texts()) == 3


def test_list_since_and_report_all(project):
    with days_later(-10):
        project.save("fact", "An old one.")
    for number in range(5):
        project.save("fact", f"Shard{number} is new.")
    assert len(project.texts("--since", "7d")) == 5
    assert len(project.texts("--since", day(-10))) == 6
    assert "and 2 more (--all" in project.run("report")
    assert project.run("report", "--all").count("is new.") == 5


def test_note_shows_what_would_arrive_and_why_and_records_nothing(installed):
    installed.save("fact", "The invoice exporter runs nightly from export.py.")
    installed.save("policy", "Ask before you push.", "--before", "git push")
    installed.save("lesson", "Amounts are in cents.", "--path", "billing/**")
    crowd(installed)
    before = installed.memory()
    assert "runs nightly" in installed.note("--prompt", "When does the invoice exporter run?")
    assert "Ask before you push." in installed.note("--command", "git push origin")
    assert "in cents" in installed.note("--path", "billing/a.py")
    assert "arrives: names the path" in installed.run("note", "--path", "export.py", "--explain")
    assert "near miss" in installed.run("note", "--prompt", "a nightly tour of Rome", "--explain")
    assert installed.memory() == before
    assert not installed.file("runtime/chats").exists()


@posix_only
@needs_git
def test_the_editor_is_gits_and_may_handle_ctrl_c_itself(project, monkeypatch):
    project.save("fact", "The port is 81.")
    project.commit()
    script = project.root / "editor.sh"
    script.write_text('trap "" INT; kill -INT 0; sed -i.old "s/is 81/is 82/" "$1"\n')
    git(project.root, "config", "core.editor", f"sh '{script}'")
    monkeypatch.delenv("GIT_EDITOR", raising=False)
    monkeypatch.setenv("EDITOR", "false")
    assert project.process("review", "--edit", start_new_session=True).wait() == 0
    assert project.texts() == ["The port is 82."]


def test_a_correction_of_indentation_is_saved_and_a_stray_include_is_refused(project, editor):
    project.save("fact", "The shape:\n```yaml\njobs:\ntest:\n```")
    editor("text = text.replace('    test:', '      test:')")
    project.run("review", "--edit")
    assert "jobs:\n  test:" in project.texts()[0]
    editor("text += '#include <config.h>'")
    assert "be indented" in project.refuse("review", "--edit", "--all")


def test_the_source_that_share_publishes_is_shown_before_and_after(project, editor):
    project.save("fact", "Staging resets nightly.", "--source", "a private message")
    editor("assert 'a private message' in text; text = text.replace('\\nkeep ', '\\nshare ')")
    assert "source: a private message" in project.run("review", "--edit")


def test_a_rule_for_a_folder_that_is_gone_is_listed(project):
    (project.root / "api").mkdir()
    project.save("policy", "Never throw.", "--path", "api/**")
    project.save("policy", "Never edit an old one.", "--path", "migrations/")
    assert not project.concerns("no folder")
    (project.root / "api").rename(project.root / "handlers")
    assert list(project.concerns("no folder api/")) == ["Never throw."]
