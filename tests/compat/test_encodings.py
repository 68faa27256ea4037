import pytest

JAPANESE, WESTERN = (
    "- 本番は火曜だけ。\n- 表示を確認\n",
    "- Café “déjà vu” costs 5 €.\n- It’s fine\n",
)


@pytest.mark.parametrize(
    ("text", "codec"),
    [(JAPANESE, c) for c in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp932")]
    + [(WESTERN, "cp1252"), ("- 東京\n", "cp932"), ("- Größe ändern\n", "cp1252")],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_file_reads_the_same_and_keeps_its_form_however_it_was_saved(
    project, text, codec, newline
):
    original = text.replace("\n", newline).encode(codec)
    project.write("fact", original)
    project.save("fact", "Plain.")
    assert project.texts() == [line[2:] for line in text.splitlines()] + ["Plain."]
    assert project.file("fact").read_bytes().startswith(original)
    assert project.file("fact").read_bytes().decode(codec).endswith("-->" + newline)


def test_a_file_that_cannot_hold_the_text_becomes_utf8_and_says_so(project):
    project.write("fact", WESTERN.encode("cp1252"))
    assert "now UTF-8" in project.run("remember", "fact", "日本語")
    assert project.read("fact").startswith(WESTERN)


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
    assert "canonical/facts.md is not wholly in one known encoding" in project.note()
    assert "save it as UTF-8" in project.refuse("remember", "fact", "More.")
    assert project.memory() == before


@pytest.mark.parametrize(
    ("text", "codec"), [("Привет, мир", "cp1251"), ("Καλημέρα κόσμε", "cp1253")]
)
def test_an_unsupported_code_page_is_named_and_never_written(project, text, codec):
    project.write("fact", f"- {text}\n".encode(codec))
    before = project.memory()
    assert "save it as UTF-8" in project.note()
    assert "save it as UTF-8" in project.refuse("remember", "fact", "More.")
    assert project.memory() == before


def test_sharing_converts_a_file_to_utf8(project):
    project.write("fact", JAPANESE.encode("cp932"))
    assert "now UTF-8" in project.run("share")
    assert project.read("fact") == JAPANESE


def test_a_guess_is_announced_and_the_original_bytes_are_kept(project):
    original = "- Hasło zmień\n".encode("cp1250")
    project.write("fact", original)
    for output in (project.note(), project.run("list"), project.run("remember", "fact", "Łódź")):
        assert "read as cp1252, a guess" in output
    assert original in project.memory().values()
