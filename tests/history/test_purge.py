"""A purge erases one entry with its earlier wordings, and nothing else."""

import pytest

from support import needs_git, snapshot

PASSWORD = "DB_PASSWORD=" + "hunter2xyz9"


def holders(project, words):
    files = snapshot(project.bundle) | snapshot(project.root / ".git/hotstate")
    return [name for name, data in files.items() if words.encode() in data]


def chain(project, *texts):
    previous = []
    for text in texts:
        previous = ["--replaces", project.save("fact", text, *previous)["id"]]


@pytest.mark.parametrize("name", ["canonical/facts.md", "references/deploy.md"])
def test_a_lost_text_keeps_the_lines_that_it_shares_with_the_purged_one(project, name):
    project.save("lesson", "Staging deploy\nmake build\nmake upload-staging")
    project.write(name, "make build\nmake upload-prod\n")
    project.run("build")
    project.write(name, "")
    project.run("forget", "Staging deploy", "--purge")
    project.run("restore")
    assert "make build\nmake upload-prod" in project.read(name)
    assert holders(project, "upload-staging") == []


@pytest.mark.parametrize("purged", [0, 1, 2])
def test_later_wordings_stay(project, purged):
    texts = ["Alder is bankrupt.", "Birch is late.", "Cedar pays on time.", "Damson is new."]
    chain(project, *texts)
    project.run("forget", texts[purged], "--purge")
    assert [text for text in texts if holders(project, text)] == texts[purged + 1 :]


@pytest.mark.parametrize("accident", ["restored", "archive deleted"])
def test_earlier_wordings_go_whatever_happened_in_between(project, accident):
    chain(project, "Alder is bankrupt.", "Birch is late.", "Cedar pays on time.")
    if accident == "restored":
        project.run("forget", "Cedar")
        project.run("restore", "Cedar")
    else:
        project.file("archive/entries.md").unlink()
    project.run("forget", "Cedar", "--purge")
    assert holders(project, "Alder") == holders(project, "Birch") == []


@needs_git
def test_an_earlier_wording_does_not_take_the_teams_entry_with_it(project):
    project.commit()
    file = project.share("fact", "Alder is bankrupt.")
    project.save("fact", "Birch is late.", "--replaces", "Alder")
    assert "Only an earlier wording" in project.refuse("forget", "Alder", "--purge")
    assert "Birch" in file.read_text()


def test_an_entry_with_a_typed_secret_goes_whole(project):
    project.append("fact", f"- Alder has {PASSWORD} on its host.\n")
    project.run("build")
    project.run("forget", "Alder", "--purge")
    assert holders(project, "Alder") == []


@needs_git
@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("fact", ["edit", "Alder", "--text", "The password is in the vault."]),
        ("state/current.md", ["state", "--next", "Ask the vault."]),
    ],
)
def test_a_typed_secret_that_a_command_replaces_is_kept_nowhere(project, name, command):
    project.commit()
    project.write(name, f"## Next action\n\n- Alder has {PASSWORD} on its host.\n")
    project.run(*command)
    assert holders(project, PASSWORD) == []
    assert "Alder has DB_PASSWORD=[secret]" in project.run("search", "--all", "Alder")
    assert "held purged text or a secret" in project.refuse("undo")
    project.run("build")
    assert project.json("log")["changes"][0]["action"] == command[0]


@pytest.mark.parametrize("how", ["by hand", "by command"])
@pytest.mark.parametrize("purged", ["staging", "production"])
def test_an_earlier_wording_that_was_typed_again_is_another_entry(project, how, purged):
    texts = [f"The {which} database runs on host alpha." for which in ("staging", "production")]
    project.write("fact", f"- {texts[0]}\n")
    project.run("build")
    if how == "by hand":
        project.write("fact", f"- {texts[1]}\n")
        project.run("build")
    else:
        project.run("edit", "staging", "--text", texts[1])
    project.append("fact", f"- {texts[0]}\n")
    project.run("forget", purged, "--purge")
    assert project.texts() == [text for text in texts if purged not in text]


@needs_git
@pytest.mark.parametrize(
    "command", [["edit", "deploy", "--text", "Release."], ["forget", "deploy"]]
)
def test_a_typed_secret_above_a_changed_entry_is_kept_nowhere(project, command):
    project.commit()
    project.append("fact", f"\nLog in with {PASSWORD} first:\n\n- Run deploy.\n- Check it.\n")
    project.run(*command)
    project.write("fact", project.read("fact").replace(PASSWORD, "the vault"))
    project.run("build")
    assert holders(project, PASSWORD) == []


@needs_git
def test_a_change_to_an_allowed_secret_can_be_undone(project):
    project.commit()
    project.share("fact", f"The demo has {PASSWORD} built in.", "--allow-secret")
    project.run("edit", "demo", "--pin")
    project.run("undo")
    assert not project.json("show", "demo")["pinned"]


def test_the_only_line_of_an_archive_without_a_title_is_purged(project):
    project.save("fact", "The staging host is called zebra.")
    project.run("forget", "zebra")
    project.write("archive/entries.md", project.read("archive/entries.md").splitlines(True)[-1])
    project.run("forget", "zebra", "--purge")
    assert holders(project, "zebra") == []


def test_a_purge_says_where_the_given_words_stay(project):
    project.save("fact", "The customer is Globex-Industries.")
    project.run("state", "--next", "Fix the invoice for Globex-Industries")
    assert "state/current.md. Find" in project.run("forget", "--purge", "Globex-Industries")
    assert "also in other" not in project.run("forget", "--purge", "Globex-Industries")
    assert b"Globex" not in b"".join(snapshot(project.bundle).values())


def test_a_purge_erases_a_correction_that_was_undone(project):
    project.save("fact", "Globex pays by wire.")
    project.save("fact", "Globex pays by card.", "--replaces", "wire")
    project.run("undo")
    project.run("forget", "--purge", "Globex")
    assert b"Globex" not in b"".join(snapshot(project.bundle).values())


@pytest.mark.parametrize("key", ["id", "text"])
def test_the_past_text_of_a_task_is_purged_as_search_names_it(project, key):
    project.run("state", "--work", 'Told "Globex" about the late invoice')
    project.run("state", "--work", "Other work")
    project.run("forget", "--purge", project.json("search", "--all", "Globex")["entries"][0][key])
    assert b"Globex" not in b"".join(snapshot(project.bundle).values())


def test_a_task_text_that_is_too_short_to_erase_is_refused_also_by_its_id(project):
    for text in ("ask Tanaka", "go on"):
        project.run("state", "--next", text)
    found = project.json("search", "--all", "Tanaka")["entries"][0]
    assert "too short" in project.refuse("forget", "--purge", found["id"])


@pytest.mark.parametrize("earlier", [[], ["Globex pays in cash."]])
def test_a_purge_of_a_restored_entry_keeps_its_archived_correction(project, earlier):
    ids = []
    for text in (*earlier, "Globex pays by wire.", "Cards only."):
        ids.append(project.save("fact", text, *(["--replaces", ids[-1]] if ids else []))["id"])
    project.run("forget", ids[-1])
    project.run("restore", ids[-2])
    project.run("forget", "--purge", ids[-2])
    assert project.texts("--all") == ["Cards only."]


@pytest.mark.parametrize("place", ["index.md", "private/index.md"])
def test_a_purge_does_not_report_words_of_our_own_instructions(project, place):
    (project.bundle / "private").mkdir(exist_ok=True)
    (project.bundle / "index.md").rename(project.bundle / place)
    project.save("fact", "The staging secret lasts an hour.")
    assert "also in other" not in project.run("forget", "--purge", "secret")


def test_a_purge_names_the_journal_if_an_earlier_source_has_the_words(project):
    project.save("fact", "Globex pays by wire.")
    other = project.save("fact", "Invoices are due in 30 days.", "--source", "call with Globex")
    project.run("edit", other["id"], "--source", "contract")
    assert "other texts, in: journal.jsonl" in project.run("forget", "--purge", "Globex")


@pytest.mark.parametrize("earlier", [[], ["Globex pays in cash."]])
@pytest.mark.parametrize("is_restored", [False, True])
def test_a_purge_keeps_a_correction_that_was_deleted_by_hand(project, earlier, is_restored):
    ids = []
    for text in (*earlier, "Globex pays by wire.", "Cards only."):
        ids.append(project.save("fact", text, *(["--replaces", ids[-1]] if ids else []))["id"])
    (project.bundle / "canonical/facts.md").write_text("# Facts\n")
    project.run("build")
    if is_restored:
        project.run("restore", ids[-2])
    project.run("forget", "--purge", ids[-2])
    project.run("restore", ids[-1])
    assert project.texts("--all") == ["Cards only."]
