from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hotstate.entry import Entry
from hotstate.errors import UserError
from hotstate.fs.files import TextFile
from hotstate.markdown.document import Document
from hotstate.markdown.reader import Outline


def parse(data):
    return Document("f", TextFile(data), "fact")


def read(text):
    return [entry.full_text for entry in parse(text.encode()).entries]


CASES = {
    "wrapped": ("- one\n  two\nthree\n- four", ["one\ntwo\nthree", "four"]),
    "nested": ("- a\n  - b\n\n    c\n- d", ["a\n- b\n\n  c", "d"]),
    "tab": ("- a\n\t- b", ["a\n- b"]),
    "markers": ("* a\n+ b\n1. c\n2) d\n・e", ["a", "b", "1. c", "2) d", "e"]),
    "no-break space": ("-\xa0a\n-\xa0b", ["a", "b"]),
    "indented list": ("  - a\n  - b", ["a", "b"]),
    "paragraphs": ("one\ntwo\n\nthree", ["one\ntwo", "three"]),
    "table": ("Ports\n\n|a|b|\n|-|-|\n\nNext", ["Ports\n\n|a|b|\n|-|-|", "Next"]),
    "fence": ("Run\n\n```\n# no\n\n- nor\n```\n- b", ["Run\n\n```\n# no\n\n- nor\n```", "b"]),
    "fence at the margin": ("- a\n```\n- x\n```\n- b", ["a\n```\n- x\n```", "b"]),
    "open fence": ("```\nx\n\n- b", ["```\nx", "b"]),
    "open fence in a bullet": ("- a\n  ```\n- b\n  ```\n  x\n  ```", ["a\n```", "b\n```\nx\n```"]),
    "bold sentence": ("**No force.**\n- a", ["**No force.**", "No force.: a"]),
    "rejected record": (
        "## Mongo\n**Status:** Rejected\n### Why\nFast.",
        ["Mongo (Rejected): **Status:** Rejected", "Mongo (Rejected) > Why: Fast."],
    ),
    "open fence, then a plus": ("  ```\n\n+ ---\n  ```", ["```", "---\n```"]),
    "open comment, then an arrow": ("<!--\n- a -->\n  b\n  <!-- id=1 -->", ["<!--", "a -->\nb"]),
    "front matter": ("---\ntitle: x\n---\n- a", ["a"]),
    "rules": ("---\n- a\n\n---\n- b", ["a", "b"]),
    "plain titles": ("# Project rules\n## Notes\n- a", ["a"]),
    "headings": ("# Facts\n## DB\n### Prod\n- a\n## CI\n- b", ["DB > Prod: a", "CI: b"]),
    "headings as entries": ("## Use pnpm\n## Use C#\n", ["Use pnpm", "Use C#"]),
    "decision record": ("## Use Postgres\n\nIt has joins.", ["Use Postgres: It has joins."]),
    "underlined": ("Staging\n-------\n- a", ["Staging: a"]),
    "lead-in": ("Never:\n- a\n\n- b\n\nc", ["Never: a", "Never: b", "c"]),
    "emphasis before the colon": ("**Never**:\n- a", ["Never: a"]),
    "a number in a sentence": (
        "Not past release\n14. It breaks",
        ["Not past release\n14. It breaks"],
    ),
    "indented closing fence": ("```\nx\n   ```\n- b\n- c", ["```\nx\n   ```", "b", "c"]),
    "text after a comment": ("<!--\n- off\n--> on", ["on"]),
    "saved, then commented out": ("<!--\n- a <!-- id=1 added=2026-01-01 -->\n-->\n- b", ["b"]),
    "an item as a label": ("1. Never:\n- a\n2. b", ["1. Never:", "Never: a", "2. b"]),
    "label in a label": ("No:\n\n**DB**\n- a\n\n**CI**\n- b", ["No > DB: a", "No > CI: b"]),
    "tags around headings": ("<no>\n# A\n- a\n</no>\n- b", ["<no> > A: a", "b"]),
    "only a heading in a tag": ("<bad>\n# a\n</bad>", ["<bad>: a"]),
    "only a rule under a heading": ("# No tabs\n\n---\n# B\n- b", ["No tabs", "B: b"]),
    "indented front matter": ("---\n  when: tests\n---\n- a", ["(when: tests): a"]),
    "archived section": ("# Rules\n- a\n## Archived\n- b", ["a", "Archived: b"]),
    "bold lead-in": ("**禁止**\n- a", ["禁止: a"]),
    "comments": ("<!-- a\nhint -->\n- a <!-- mine -->", ["a"]),
    "words after our comment": ("- a <!-- id=1 --> b", ["a b"]),
    "open comment": ("<!-- oops\n- a <!-- id=1 -->", ["<!-- oops", "a"]),
    "0.2 markers": (
        "STATUS = EMPTY\nACTIVE_TASK = ship\n\nNo tabs.",
        ["ACTIVE_TASK = ship", "No tabs."],
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_markdown_as_people_write_it(case):
    text, entries = CASES[case]
    assert read(text) == entries


def test_a_typed_bullet_keeps_its_id_wherever_it_moves():
    first, second = (parse(data).entries for data in (b"- a\n- b", b"- b\r\n- a\r\n"))
    assert (first[0].id, first[1].id) == (second[1].id, second[0].id)
    assert first[0].id != first[1].id


PIECES = [
    "- ", "  ", "\t", "\n", "\n", "\n\n", "# ", "## ", "```", "~~~", "|", "---", "===", ":", "**",
    "1. ", "word", "日本", "<!--", "-->", " <!-- id=abc added=2026-01-01 -->", "<!-- pin -->",
    "<\\!-- id=", "\n```\n", "\n  ```\n",
    "<<<<<<< ", "\u2028", "\u3000", "\x0c", "`", "\\", '"',
]  # fmt: skip
markup = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)
saved_text = markup.map(lambda t: "\n".join(map(str.rstrip, t.split("\n"))).strip()).filter(bool)


@given(markup, st.lists(saved_text, min_size=1, max_size=3), saved_text)
def test_saved_text_reads_back_exactly_and_changes_no_other_entry(before, texts, source):
    document = parse(before.encode())
    if document.read_error:
        return
    old = [entry.full_text for entry in document.entries]
    for number, text in enumerate(texts):
        document.append(Entry("fact", text, f"id{number}", "2026-01-02", {"source": source}))
    again = parse(document.encode())
    assert [entry.full_text for entry in again.entries] == old + texts
    for number, entry in enumerate(again.entries[len(old) :]):
        assert (entry.id, entry.meta, entry.parse_error) == (f"id{number}", {"source": source}, "")
    assert again.text.startswith(before)


@pytest.mark.parametrize("case", CASES)
def test_removing_or_changing_any_entry_leaves_the_others_as_they_were(case):
    text, entries = CASES[case]
    for position in range(len(entries)):
        removed, pinned = (parse(text.encode()) for _ in range(2))
        if removed.entries[position].gives_context:
            with pytest.raises(UserError, match="would change the meaning"):
                removed.replace(removed.entries[position], None)
        else:
            removed.replace(removed.entries[position], None)
            rest = entries[:position] + entries[position + 1 :]
            assert read(removed.encode().decode()) == rest or case == "rejected record"
        pinned.replace(pinned.entries[position], pinned.entries[position].revised(pin="true"))
        assert read(pinned.encode().decode()) == entries
        assert [e.pinned for e in pinned.entries].index(True) == position


@pytest.mark.parametrize("ending", ["Never do these:\n\n", "**Never**", "- Wrapped\n:"])
@pytest.mark.parametrize("text", ["Test.", "- -\nTest."])
def test_a_new_entry_does_not_fall_under_a_last_label(project, ending, text):
    project.write("policy", ending)
    project.save("policy", text)
    assert read(project.read("policy")) == [*read(ending), text]


def test_a_paragraph_is_edited_as_a_paragraph(project):
    project.write("fact", "**Database**\n\nPostgres 14.\n")
    project.run("edit", "Postgres", "--text", "Postgres 16.")
    assert project.read("fact").startswith("**Database**\n\nPostgres 16. <!--")


def test_a_repeated_step_of_a_numbered_list_is_no_duplicate(project):
    project.write("policy", "Release:\n1. Test\n2. Migrate\n3. Test\n")
    assert project.concerns("repeated") == {}
    assert "- Release:\n  - 1. Test\n  - 2. Migrate\n  - 3. Test\n" in project.note()


def test_a_new_entry_does_not_fall_under_the_last_heading(project):
    project.write("policy", "# Rules\n\n## Never do\n\n- Force-push.\n")
    project.save("policy", "Run the tests.")
    assert "- Never do:\n  - Force-push.\n- Run the tests.\n" in project.note()


def test_the_heading_stays_when_its_last_entry_goes_and_is_no_entry(project):
    project.write("fact", "## Database\n- It is MySQL.\n")
    assert "Its heading (Database) is still in" in project.run("forget", "MySQL")
    assert "## Database" in project.read("fact")
    assert project.texts() == []


@pytest.mark.parametrize(
    "unit",
    [
        "```a\n",
        "<!--\n",
        "<!-- id=",
        " ",
        "- \n",
        "a:\n",
        "<\\",
        '<!-- id="\\',
        "<<<<<<< a\n",
        "# a\n",
        "**",
        "<a>\n",
        "a\n- b\n\n",
    ],
)
@pytest.mark.parametrize("length", [50_000, pytest.param(200_000, marks=pytest.mark.slow)])
def test_a_long_run_of_one_mark_is_read(unit, length):
    # Quadratic work on so many of these would outlast any test run.
    count = length // max(1, unit.count("\n"))
    assert read(unit * count + "\n\n# Notes\n- end")[-1].endswith("end")


def test_a_heading_does_not_grow_with_each_status_line():
    assert read("## A\n" + "Status: rejected\n\n" * 9)[-1] == "A (rejected): Status: rejected"


ONE_LINERS = st.lists(
    st.sampled_from(
        ["word", "日本", " ", "status: rejected", "状態: 却下", "`", "#", "\\", ">", ":", "[ ] "]
    ),
    min_size=1,
    max_size=3,
).map("".join)
COMMENTS = st.sampled_from(
    ["", " <!-- id=a1 added=2026-01-02 -->", '<!-- id=b added=2026-13-40 pin source="x y" -->']
)
LINES = st.builds("- {}{}".format, ONE_LINERS, COMMENTS) | st.sampled_from(
    ["## Topic", "", "Do:", "No"]
)


@settings(max_examples=300)
@given(st.lists(LINES, max_size=8))
def test_the_fast_and_the_slow_path_agree(lines):
    def entries():
        found = Outline(lines, "fact").entries
        return [(e.text, e.heading, e.id, e.added, e.meta, e.start, e.end) for e in found]

    fast = entries()
    with mock.patch("hotstate.markdown.reader._is_simple", return_value=False):
        assert entries() == fast
