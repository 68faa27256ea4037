import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hotstate.install.jsonc import Jsonc

values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.sampled_from(["//", "/*", '"', "\\", "é,}"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abc"), inner),
    max_leaves=8,
)
trivia = st.sampled_from(["", " ", "\n  ", "\r\n", " // c, }\n", "//\x1d\n", '/* " // ] */'])


@given(
    st.dictionaries(st.sampled_from("abc"), values, min_size=1),
    trivia,
    trivia,
    st.booleans(),
    values,
)
def test_adding_then_removing_restores_every_byte(content, between, last, trailing_comma, added):
    body = json.dumps(content, separators=(f"{between},{between}", f":{between}"))[:-1]
    text = f"{between}{body}{(between + ',') * trailing_comma}{last}}}{last}"
    document = Jsonc(text)
    assert document.get(()) == content
    document.set(("new", "inner"), added)
    assert Jsonc(document.text).get(()) == content | {"new": {"inner": added}}
    document.remove(("new",))
    assert document.text == text


@pytest.mark.parametrize(
    "text",
    [
        "",
        "{",
        '{"a" 1}',
        '{"a": 1, "a": 2}',
        "[1 2]",
        "{} x",
        "[" * 9999,
        '"' + "\\" * 99_999,
        "/*" * 99_999,
    ],
    ids=range(9),
)
def test_what_is_not_json_is_refused_with_its_line(text):
    with pytest.raises(ValueError, match="line 1"):
        Jsonc(text)
