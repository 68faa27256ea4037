import pytest

JAPANESE = "- 本番は火曜だけ。\n- 表示を確認\n"


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_file_reads_the_same_and_keeps_its_bom_and_line_ends(project, codec, newline):
    original = JAPANESE.replace("\n", newline).encode(codec)
    project.write("fact", original)
    project.save("fact", "Plain.")
    assert project.texts() == [line[2:] for line in JAPANESE.splitlines()] + ["Plain."]
    assert project.file("fact").read_bytes().startswith(original)
    assert project.read("fact").endswith("-->" + newline)


def test_mixed_line_ends_stay_as_they_are(project):
    project.write("fact", "- a\r\n- b\n- c\r\n- d")
    project.run("forget", "c")
    assert project.read("fact") == "- a\r\n- b\n- d\r\n"


@pytest.mark.parametrize(
    "tail",
    [
        "- 日本語です\n".encode() + "- 日本語です\n".encode("cp932"),
        "- appended by >>\r\n".encode("utf-16-le"),
        "- 日本語です".encode()[:-1],
        b"- \x00\x81\xff\n",
    ],
)
def test_a_damaged_file_is_read_as_far_as_it_goes_named_and_never_overwritten(project, tail):
    project.write("fact", b"# Facts\n\n- Readable.\n\n" + tail)
    before = project.memory()
    assert "- Readable." in project.note()
    assert "canonical/facts.md is not UTF-8" in project.note()
    assert "save it as UTF-8" in project.refuse("remember", "fact", "More.")
    assert project.memory() == before


OTHER_ENCODINGS = [
    ("Zmień hasło", "cp1250"),
    ("Größe ändern", "cp1252"),
    ("Привет, мир", "cp1251"),
    ("本番は火曜だけ", "cp932"),
    ("Plain words", "utf-16"),
    ("Plain words", "utf-16-le"),
]


@pytest.mark.parametrize(("text", "codec"), OTHER_ENCODINGS)
def test_any_other_file_is_named_never_delivered_and_never_written(project, text, codec):
    project.write("fact", f"- {text}\n".encode(codec))
    before = project.memory()
    assert "canonical/facts.md is not UTF-8 (save it as UTF-8" in project.note()
    assert "## Facts" not in project.note()
    assert "save it as UTF-8" in project.refuse("remember", "fact", "More.")
    assert project.memory() == before


@pytest.mark.parametrize(("text", "codec"), OTHER_ENCODINGS)
def test_any_other_input_is_refused(project, tmp_path, text, codec):
    (tmp_path / "text.md").write_bytes(text.encode(codec))
    for command in (["remember", "fact", "--file"], ["import"], ["update", "--file"]):
        assert "Set-Content -Encoding utf8" in project.refuse(*command, tmp_path / "text.md")
    assert project.texts() == []
