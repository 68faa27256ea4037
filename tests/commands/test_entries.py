import re
import subprocess

import pytest

from hotstate.layout import KIND_FILES
from support import TOKEN, crowd, day, posix_only, snapshot


@pytest.mark.parametrize("kind", KIND_FILES)
def test_each_kind_goes_to_its_file(project, kind):
    saved = project.save(kind, "One thing.", "--source", 'a "b" --> c')
    assert saved["in_note"] == (kind != "candidate")
    assert f"- One thing. <!-- id={saved['id']} added={day(0)} " in project.read(kind)
    assert project.json("show", saved["id"])["source"] == 'a "b" --> c'


def test_saving_the_same_thing_twice_makes_one_entry(project):
    project.append("fact", "- Typed by\n  hand.\n")
    first = project.save("fact", "Use pnpm.")
    assert project.save("fact", "use  PNPM", "--pin")["id"] == first["id"]
    assert project.save("fact", "Typed by hand.")["outcome"] == "unchanged"
    assert project.texts() == ["Typed by\nhand.", "Use pnpm."]
    assert project.json("show", "pnpm")["pinned"]


def test_a_correction_retires_the_old_text_and_can_be_repeated(project):
    project.save("fact", "Port is 80.", "--pin")
    for _ in range(2):
        assert project.save("fact", "Port is 443.", "--replaces", "is 80")["pinned"]
    assert "80" not in project.note().partition("## Facts")[2]
    assert project.texts("--all") == ["Port is 443.", "Port is 80."]


def test_a_correction_stays_under_its_heading(project):
    project.write("fact", "## Staging\n- Port 80.\n## Production\n- Port 443.\n")
    assert project.save("fact", "Port 8080.", "--replaces", "Port 80")["heading"] == "Staging"


def test_a_fragment_must_match_exactly_one_entry(project):
    ids = [project.save("fact", text)["id"] for text in ("Port one.", "Port two.")]
    assert all(known in project.refuse("forget", "port") for known in ids)
    assert "No entry matches" in project.refuse("remember", "fact", "New.", "--replaces", "three")
    assert len(project.texts()) == 2


def test_a_save_says_what_it_pushed_out(project):
    crowd(project)
    saved = project.save("policy", "x" * 500)
    assert saved["pushed_out"]
    assert all(entry["text"] not in project.note() for entry in saved["pushed_out"])


@pytest.mark.parametrize(
    ("old", "new", "relation"),
    [
        ("The API listens on port 8080.", "The API listens on port 8443.", "may contradict"),
        ("Always squash merge commits.", "Never squash merge commits.", "may contradict"),
        ("Use pnpm, never npm.", "Use npm, never pnpm.", "may contradict"),
        ("The database is MySQL.", "The database is Postgres.", "may contradict"),
        ("Run the tests before a commit.", "Run all tests before each commit.", "related"),
        ("Run the tests, then commit.", "Run the tests; then commit!", "near-duplicate"),
        (
            "Die Datenbank nach dem Lauf leeren.",
            "Die Datenbank nach dem Lauf nie leeren.",
            "related",
        ),
        ("本番デプロイは火曜に行う。", "本番デプロイは火曜に行わない。", "may contradict"),
        ("The API listens on port 8080.", "Invoices are sent by the API monthly.", None),
    ],
)
def test_a_save_names_what_it_repeats_or_contradicts(project, old, new, relation):
    project.save("fact", old)
    found = [entry["relation"] for entry in project.save("fact", new)["similar"]]
    assert found == ([relation] if relation else [])


def test_a_lesson_that_recurs_counts_rises_reopens_and_says_to_change_approach(project):
    project.save("lesson", "Run codegen first.")
    project.append("lesson", "".join(f"- Newer lesson {n} {'x' * 40}\n" for n in range(99)))
    assert "codegen first" not in project.note()
    assert "change approach" not in project.run("remember", "lesson", "Run codegen first.")
    assert "Run codegen first. (seen 2 times)" in project.note()
    assert project.json("edit", "codegen", "--status", "resolved")["status"] == "resolved"
    assert "change approach" in project.run("remember", "lesson", "Run codegen first.")


def test_a_watched_file_flags_its_entry_until_confirmed(project):
    watched = project.root / "a@b 設定.toml"
    watched.write_bytes(b"port = 1\n")
    project.save("fact", "Port is 1.", "--watch", watched.name)
    watched.write_bytes(b"port = 1\r\n")
    assert "changed" not in project.note()
    watched.write_bytes(b"port = 2\n")
    for command in (["note"], ["list"], ["search", "port"]):
        assert f"{watched.name} changed since: check" in project.run(*command)
    project.run("edit", "Port", "--confirm")
    assert "changed" not in project.note()
    watched.unlink()
    assert "changed since" in project.note()
    assert "--watch" in project.refuse("edit", "Port", "--confirm")
    project.run("edit", "Port", "--confirm", "--watch", "")
    assert "changed" not in project.note()


@posix_only
def test_a_watch_never_reads_outside_the_project(project, tmp_path):
    (tmp_path / "outside").write_text("private")
    (project.root / "link").symlink_to(tmp_path / "outside")
    for path in ("../outside", "link", str(tmp_path / "outside")):
        assert "inside the project" in project.refuse("remember", "fact", "x", "--watch", path)
        project.write("fact", f'- x <!-- watch="{path}" -->\n')
        assert project.json("show", "x")["changed"] == [path]  # as if it were gone


def test_edit_changes_only_its_own_lines(project):
    project.write("fact", "intro\n\n* one\n* two  \n\n<!-- mine -->\n")
    known = project.json("show", "one")["id"]
    project.run("edit", "one", "--text", "uno", "--expires", "2099-01-02", "--pin")
    comment = f"<!-- id={known} expires=2099-01-02 pin updated={day(0)} -->"
    assert project.read("fact") == f"intro\n\n* uno {comment}\n* two  \n\n<!-- mine -->\n"
    edited = project.json("edit", "uno", "--unpin", "--expires", "never")
    assert (edited["pinned"], edited["expires"]) == (False, None)


IMPORTED = """---
owner: platform team
---
# Atlas memory
<!-- reviewed in spring -->
## Notes
- Deploys need a ticket.
## Database
Backups run nightly.

| table | rows |
|---|---|
## Empty heading
"""


def test_import_loses_no_word_makes_only_candidates_and_can_be_repeated(project):
    text = IMPORTED + "\n## Long\n" + " ".join(f"w{n}" for n in range(5000))
    (project.root / "MEMORY.md").write_bytes(text.encode("utf-8-sig"))
    for _ in range(2):
        project.run("import", project.root / "MEMORY.md")
    entries = project.json("list")["entries"]
    assert {(e["kind"], e["source"]) for e in entries} == {("candidate", "import:MEMORY.md")}
    stored = re.findall(r"\w+", " ".join(project.texts()))
    assert set(re.findall(r"\w+", re.sub("<!--.*-->", "", text))) <= set(stored)
    assert stored.count("ticket") == 1
    assert "spring" not in stored, "a comment is no entry"
    assert "ticket" not in project.note()
    project.run("promote", "ticket", "policy")
    assert "Deploys need a ticket." in project.note()


def test_review_names_the_repeated_the_expired_and_the_reversed(project):
    lines = ["Same.", "same", "Gone. <!-- expires=2001-01-01 -->", "Port is 80.", "Port is 81."]
    project.write("fact", "".join(f"- {line}\n" for line in lines))
    before = project.memory()
    assert list(project.concerns("repeated")) == ["Same."]
    assert list(project.concerns("expired")) == ["Gone."]
    assert list(project.concerns("reversed")) == ["Port is 80."]
    assert project.memory() == before


def test_undo_walks_back_through_every_kind_of_change(project):
    steps = [
        ["remember", "candidate", "One\ntwo"],
        ["promote", "One", "fact"],
        ["edit", "One", "--text", "Uno"],
        ["remember", "fact", "Dos", "--replaces", "Uno"],
        ["state", "--next", "Go", "--todo", "Item"],
        ["state", "--finish"],
        ["forget", "Dos"],
    ]
    history = []
    for step in steps:
        history.append({k: v for k, v in project.memory().items() if k != "journal.jsonl"})
        project.run(*step)
    for before in reversed(history):
        project.run("undo")
        assert before.items() <= project.memory().items()
    assert project.texts() == []
    assert sorted(project.texts("--all")) == ["Dos", "One\ntwo", "Uno"]
    assert "no change to undo" in project.refuse("undo")


def test_undo_does_not_overwrite_a_hand_edit(project):
    project.save("fact", "One.")
    project.write("fact", project.read("fact").replace("One.", "One, fixed."))
    assert "edited by hand" in project.refuse("undo")
    assert project.texts() == ["One, fixed."]


@pytest.mark.parametrize("forgotten_first", [False, True])
def test_purge_erases_every_copy_and_every_earlier_wording(project, forgotten_first):
    text = f'Zanzibar "秘密"\nholds {TOKEN}'
    project.save("fact", "Keep me.")
    known = project.save("fact", "Zanzibar, first wording.")["id"]
    project.run("edit", known, "--text", text, "--allow-secret")
    project.run("state", "--work", f"Noted: {text}", "--allow-secret")
    project.write("references/a.md", f"Before.\n\n{text}\n".encode("utf-8-sig"))
    project.append("runtime/HOT_STATE.md", "by hand")
    project.run("build")
    if forgotten_first:
        project.run("forget", known)
    assert "Zanzibar" not in project.run("forget", known, "--purge")
    for name, data in snapshot(project.bundle).items():
        assert b"Zanzibar" not in data.replace(b"\0", b""), name
        assert TOKEN.encode() not in data, name
    assert project.texts("--all") == ["Keep me."]
    assert "Before." in project.run("search", "before")
    assert "Keep me." in project.run("log")
    assert project.json("status")["status"] == "PASS"
    assert "can't be undone" in project.refuse("undo")


def test_text_comes_whole_from_a_file_or_a_pipe(project):
    text = "日本語 `x` $HOME 🙂"
    (project.root / "t.txt").write_bytes(text.encode("utf-8-sig"))
    project.run("remember", "fact", "--file", project.root / "t.txt")
    process = project.process("state", "--next", "-", stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert text.encode() in process.communicate(text.encode("utf-8-sig"))[0]
    assert project.note().count(text) == 2
    assert "--file" in project.run("remember", "fact", "Lost ????")


def test_the_same_words_are_a_new_entry_where_they_mean_something_else(project):
    project.write(
        "fact", "## 禁止事項\n- 金曜にデプロイ\n## Staging\n- Port 9\n## Prod\n- Port 1\n"
    )
    project.save("fact", "Set API_KEY.")
    for text, *options in (
        ["金曜にデプロイ"],
        ["Set api_key."],
        ["Port 9", "--replaces", "Port 1"],
    ):
        assert project.save("fact", text, *options)["outcome"] == "added"


def test_purge_spares_other_entries_that_share_its_words_and_says_so(project):
    rule = "Force push to the main branch"
    project.write(
        "policy", f"## Never\n- {rule}\n## Allowed\n- {rule}\n## Notes\n- 返答は日本語で\n"
    )
    project.save("preference", "日本語")
    for wanted in ("Allowed: Force", "日本語"):
        assert "stay in canonical/policy.md" in project.run("forget", wanted, "--purge")
    assert project.texts("--all") == [rule, "返答は日本語で"]


@pytest.mark.parametrize(
    "steps",
    [
        ["remember fact Other --replaces Zed", "forget Other --purge"],
        ["undo", "forget Zed --purge"],
    ],
)
def test_purge_reaches_replaced_and_undone_text(project, steps):
    project.save("fact", "Zed owes")
    for step in steps:
        project.run(*step.split())
    assert not [name for name, data in snapshot(project.bundle).items() if b"Zed" in data]


@pytest.mark.parametrize("ending", ["80", " and 443"])
def test_purging_an_old_wording_spares_its_correction_and_a_near_duplicate(project, ending):
    old = "The staging API_URL is on port 80"
    known = project.save("fact", old)["id"]
    project.save("fact", old + ending, "--replaces", known)
    project.save("fact", old.replace("API_URL", "api_url"))
    project.run("forget", known, "--purge")
    assert project.texts("--all") == [old + ending, old.replace("API_URL", "api_url")]


def test_a_pin_and_a_source_survive_meeting_an_entry_that_says_the_same(project):
    project.save("fact", "Limit is 100.", "--expires", "2020-01-01")
    known = project.save("candidate", "Limit is 100.", "--source", "docs")["id"]
    project.run("promote", known, "fact")
    project.save("fact", "Limit is 5.", "--pin")
    saved = project.save("fact", "Limit is 100.", "--replaces", "is 5")
    assert (saved["pinned"], saved["source"], saved["in_note"]) == (True, "docs", True)
    assert project.texts() == ["Limit is 100."]


def test_a_repeated_line_never_displaces_a_pinned_or_permanent_one(project):
    lines = [
        "A <!-- pin -->",
        "A",
        "B",
        "B <!-- expires=2001-01-01 -->",
        "C",
        "c <!-- expires=2099-01-01 -->",
    ]
    project.write("fact", "".join(f"- {line}\n" for line in lines))
    entries = [(e["text"], e["pinned"]) for e in project.json("list")["entries"]]
    assert entries[:3] == [("A", True), ("B", False), ("C", False)]
    assert list(project.concerns("repeated")) == ["A"]


def test_undo_after_a_revert_by_hand_does_not_reach_further_back(project):
    project.save("fact", "Alpha.")
    before = project.read("fact")
    project.save("fact", "Beta.")
    project.write("fact", before)
    assert "only the log has changed" in project.run("undo")
    assert project.texts() == ["Alpha."]


def test_import_tells_entries_apart_as_remember_does(project):
    (project.root / "notes.md").write_text("- Set API_KEY.\n- Set api_key.\n- set API_KEY\n")
    project.run("import", project.root / "notes.md")
    assert project.texts() == ["Set API_KEY.", "Set api_key."]


def test_saving_an_expired_entry_again_renews_it(project):
    known = project.save("fact", "Limit is 100.", "--expires", "2020-01-01")["id"]
    saved = project.save("fact", "Limit is 100.")
    assert (saved["id"], saved["expires"], saved["in_note"]) == (known, None, True)


def test_undo_writes_no_file_that_a_forged_journal_names(project):
    project.save("fact", "One.")
    project.write(
        "journal.jsonl", project.read("journal.jsonl").replace("canonical/facts", "../outside")
    )
    before = project.memory()
    assert "not a plain path" in project.refuse("undo")
    assert project.memory() == before


@posix_only
def test_purge_names_a_file_that_it_could_not_search(project):
    project.save("fact", "Zed owes.")
    project.file("references/link.md").symlink_to("elsewhere")
    assert "Not searched: references/link.md" in project.run("forget", "Zed", "--purge")


@pytest.mark.parametrize(
    ("glob", "is_named"),
    [("src/apii/**", True), ("api/*.py", True), ("src/api/**", False), ("/src/api/new.py", False),
     ("**/api/*.py", False), ("*.py", False), ("{src,lib}/**", False), ("!old/**", False)],
)  # fmt: skip
def test_a_path_in_a_folder_that_is_not_there_is_saved_with_a_warning(project, glob, is_named):
    (project.root / "src/api").mkdir(parents=True)
    saved = project.save("policy", "Handlers return Result.", "--path", glob)
    assert saved["path"] == [glob]
    assert any("has no folder" in notice for notice in saved["notices"]) == is_named
