"""Where blocks begin and end, compared with markdown-it-py."""

import textwrap

from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from hotstate.bundle.watch import mentioned_in
from hotstate.markdown.reader import Outline

# Each W becomes a word of its own, so that a word shows which block its line is in.
PIECES = [
    "W", "W\nW", "W\n14. W", "W\n-\nW", "> W\n> - W", "- W", "* W\n  W", "+ W\n\n  W", "1. W",
    "7) W\n   - W", "- W\n  - W\n\n    W", "- W\nW", "- W\n  ```\n  - W\n\n  ```", "# W",
    "### W ##", "W\n===", "W\n--", "#W", "***", "_ _ _", "<!-- W -->", "<!--\n- W\n\n# W\n-->",
    "# W\n```\n- W\n\n# W\n```", "# W\n~~~~\n~~~\n- W\n   ~~~~", "# W\n````\n```\n- W\n  ````",
]  # fmt: skip
documents = st.lists(
    st.tuples(st.sampled_from(PIECES), st.sampled_from(["\n", "\n\n"])), max_size=7
)


def numbered(pieces):
    # Text directly under a closing fence stays with the fence, which is deliberate.
    parts = "".join(p + ("\n\n" if p[-1] in "`~" else gap) for p, gap in pieces).split("W")
    return "".join(f"{part}w{number}x" for number, part in enumerate(parts[:-1])) + parts[-1]


def words_of(lines):
    return [word.strip("#") for word in " ".join(lines).split() if word.endswith("x")]


def expected_blocks(text):
    """The words of each top-level item or other block. Comments are no blocks."""
    lines = text.split("\n")
    return [
        words_of(lines[slice(*token.map)])
        for token in MarkdownIt("commonmark").parse(text)
        if token.map
        and (token.level, token.type == "list_item_open") in ((0, False), (1, True))
        and token.type not in ("bullet_list_open", "ordered_list_open", "html_block", "hr")
    ]


@settings(max_examples=600)
@given(documents.map(numbered))
def test_blocks_begin_and_end_as_in_commonmark(text):
    lines = text.split("\n")
    outline = Outline(lines, "fact")
    spans = sorted({(part.start, part.end) for part in (*outline.entries, *outline.headings)})
    ours = [words_of(lines[start:end]) for start, end in spans]
    expected = expected_blocks(text)
    if ">" in text.replace("-->", ""):  # a quotation stays with the text directly above it
        assert all(any(set(block) <= set(own) for own in ours) for block in expected)
    else:
        assert [block for block in ours if block] == [block for block in expected if block]


@given(st.integers(12, 150), st.sampled_from(["", "  "]))
def test_fields_survive_any_rewrapping(width, margin):
    line = (
        "- Keep the build green. <!-- id=a1 added=2026-01-02 pin expires=2027-01-01 "
        'source="the user - in a call" watch="my dir/a.py@0123456789ab" -->'
    )
    options = {"break_long_words": False, "break_on_hyphens": False, "subsequent_indent": margin}
    wrapped = textwrap.wrap(line, width, **options)
    (before,), (after, _) = (
        Outline([line], "fact").entries,
        Outline([*wrapped, "- b"], "fact").entries,
    )
    assert (after.fields(), after.text.split()) == (before.fields(), before.text.split())
    assert mentioned_in("\n".join(wrapped)) == {"my dir/a.py"}
