import pytest

from hotstate.search.rank import Ranking
from support import crowd, posix_only

NOTES = [
    "getUserById throws for a deleted account.",
    "The user_id column is text.",
    "Users are happy; each has an id.",
    "src/api/server.py owns the socket.",
    "The server API is in src.",
    "E1102 means a stale lock.",
    "E1103 means no disk.",
    "Failed jobs are retried twice.",
    "認証トークンは30分で失効する。",
    "東京の倉庫が優先。",
    "数据库连接池最大为20。",
    "PostgreSQL 16 runs in staging.",
    "ｶﾀｶﾅとＡＢＣを正規化する。",
    "To be or not.",
]


@pytest.mark.parametrize(
    ("query", "best"),
    [
        ("getUserById", 0), ("get_user_by_id", 0), ("user_id", 1), ("userId", 1),
        ("src/api/server.py", 3), ("server.py", 3), ("e1103", 6), ("retry failing job", 7),
        ("認証", 8), ("トークンの失効は？", 8), ("東京", 9), ("倉", 9), ("连接", 10),
        ("postgres", 11), ("カタカナ", 12), ("abc", 12), ("to be", 13),
    ],
)  # fmt: skip
def test_the_best_hit(query, best):
    assert Ranking(query, NOTES).hits[0] == best


@pytest.mark.parametrize("query", ["zeppelin", "京都", "((", "\\"])
def test_no_hit_is_invented(query):
    assert Ranking(query, NOTES).hits == []


def test_a_short_word_finds_the_words_that_it_starts_but_not_those_that_it_ends():
    notes = ["Read it before you change the design.", "Authentication is by key."]
    assert Ranking("hang sign", notes).hits == []
    assert Ranking("auth", notes).hits == [1]


def test_references_are_searched_and_the_archive_on_request(project):
    (project.bundle / "references/deep").mkdir()
    project.write("references/deep/tax.md", "# Tax\n\nVAT is due monthly.\n")
    project.write("references/logo.png", b"\x89PNG\0\0\xff")
    project.save("fact", "VAT was quarterly.")
    project.run("forget", "quarterly")
    found = project.json("search", "vat")
    assert [(e["kind"], e["source"]) for e in found["entries"]] == [
        ("reference", "references/deep/tax.md:3")
    ]
    assert list(found["unread"]) == ["references/logo.png"]
    assert "due monthly" in project.run("show", found["entries"][0]["id"])
    assert len(project.json("search", "vat", "--all")["entries"]) == 2
    assert len(project.json("search", "vat", "--all", "--limit", "1")["entries"]) == 1


def test_recall_brings_what_the_note_lacks_once_between_compactions(installed):
    installed.append("fact", "- Kafka offsets are committed by hand.\n")
    installed.append("fact", "- Kafka offsets were committed hourly. <!-- expires=2001-01-01 -->\n")
    installed.save("candidate", "Kafka offsets may be committed twice.")
    installed.save("policy", "Kafka offsets are never committed early.")
    crowd(installed)

    def ask(prompt, chat="one"):
        return installed.hook("UserPromptSubmit", session_id=chat, prompt=prompt)

    question = "When are the Kafka offsets committed?"
    assert ask("Write a haiku about autumn.") == ""
    assert ask(question).count("Kafka") == 1
    assert ask(question) == ""
    assert "by hand" in ask(question, chat="two")
    installed.hook("PostCompact", session_id="one")
    assert "by hand" in ask(question)
    assert all(
        b"Kafka" not in path.read_bytes() for path in installed.file("runtime/chats").iterdir()
    )


def test_recall_gives_at_most_three_entries_in_one_kilobyte(installed):
    installed.append("fact", "".join(f"- Kafka offset rule {n} {'長' * 900}\n" for n in range(5)))
    crowd(installed)
    text = installed.hook("UserPromptSubmit", session_id="one", prompt="kafka offset rule")
    assert text.count("Kafka") == 3
    assert len(text.encode()) <= 1024


def test_text_added_to_the_readme_of_references_is_found_and_an_active_marker_is_no_entry(project):
    project.append("references/README.md", "\nThe kiln manual is in the shed.\n")
    project.append("fact", "\nSTATUS = ACTIVE\n")
    assert "shed" in project.run("search", "kiln")
    assert project.texts() == []


@posix_only
@pytest.mark.parametrize("target", ["..", "nowhere"])
def test_a_link_among_the_references_is_named(project, target):
    project.file("references/docs.md").symlink_to(target)
    assert "references/docs.md is a link" in project.run("search", "otter")
