"""`search` also finds the project's tracked Markdown, where it is."""

import pytest

from hotstate.search import documents
from support import TOKEN, needs_git, posix_only

pytestmark = needs_git
RECORD = (
    "# Queues\n\nIntro.\n\n```sh\n# not a heading\n```\n\n"
    "## Retries\n\nWe gave up.\nA webhook is retried five times.\n"
)


def add(project, **files):
    for name, text in files.items():
        (project.root / f"{name}.md").write_bytes(text.encode())
    project.commit()


@pytest.mark.parametrize("form", [RECORD, "\ufeff" + RECORD.replace("\n", "\r\n")])
def test_the_best_section_follows_the_entries_with_its_file_and_line(project, form):
    project.save("fact", "Each webhook is signed.")
    add(project, queues=form, copy=form, ovens="# Ovens\n\nPreheat them.\n")
    (project.root / "draft.md").write_text("A webhook is retried, says this untracked file.")
    (found,) = project.json("search", "webhook retries")["documents"]
    assert (found["line"], found["heading"]) == (9, "Queues > Retries")
    assert found["excerpt"] == "A webhook is retried five times."
    text = project.run("search", "webhook retries")
    assert text.index("is signed") < text.index(f"{found['file']}:9")
    assert project.texts() == ["Each webhook is signed."]


def test_the_copies_of_a_document_take_one_place(project):
    text = "# A\n\nSign each webhook.\n\n# B\n\nLog each webhook.\n\n# C\n\nTest each webhook.\n"
    add(project, one=text, two=text, three=text, queues=RECORD)
    first, second = project.json("search", "webhook")["documents"]
    assert "queues.md" in (first["file"], second["file"])


def test_the_same_words_under_another_heading_are_no_copy(project):
    page = "# {}\n\n## Sandbox\n\nNot supported.\n"
    add(project, linux=page.format("Linux"), windows=page.format("Windows"))
    assert len(project.json("search", "sandbox")["documents"]) == 2


def test_secrets_are_masked_and_the_teams_files_come_once(project):
    project.share("fact", "The webhook is ours.")
    add(project, hooks=f"# Webhook {TOKEN}\n\nThe webhook takes {TOKEN}.\n")
    assert [found["file"] for found in project.json("search", "webhook")["documents"]] == [
        "hooks.md"
    ]
    assert TOKEN not in project.run("search", "webhook") + project.run(
        "search", "webhook", "--json"
    )


@posix_only
def test_a_link_is_not_followed(project, tmp_path):
    (tmp_path / "outside").write_text("The webhook is private.")
    (project.root / "link.md").symlink_to(tmp_path / "outside")
    project.commit()
    assert project.json("search", "webhook")["documents"] == []


def test_over_the_limit_it_says_what_it_skipped(project, monkeypatch):
    monkeypatch.setattr(documents, "MOST_BYTES", 500)
    add(project, queues=RECORD, log="A webhook failed.\n" * 40)
    (project.root / "old.md").write_bytes("A webhook.".encode("utf-16"))
    project.commit()
    text = project.run("search", "webhook")
    assert "only UTF-8 is read: old.md" in text
    assert "queues.md:9" in text
    assert "MB are searched: log.md" in text


def test_hooks_do_not_search_documents_and_set_up_offers_pointers_once(empty):
    add(empty, queues=RECORD, ovens="# Ovens\n")
    assert "offer the user once" in empty.run("init")
    assert "offer the user once" not in empty.run("init")
    assert empty.texts() == []
    assert empty.tool(event="UserPromptSubmit", prompt="How often is a webhook retried?") == ""


def test_a_heading_without_text_is_found_and_a_commented_section_is_not(project):
    text = "# Guide\n\n<!--\n## Old\nUse okapi.\n-->\n\n## Use ibex\n\n## Other\n\nText.\n"
    (project.root / "guide.md").write_text(text)
    project.commit()
    assert [(d["line"], d["heading"]) for d in project.json("search", "ibex")["documents"]] == [
        (8, "Guide > Use ibex")
    ]
    assert project.json("search", "okapi")["documents"] == []
