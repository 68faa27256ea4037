import unicodedata

from hotstate.text.words import normalize_letters


def test_every_accented_latin_letter_loses_its_accent_and_kana_keep_theirs():
    for code in range(0x80, 0x3000):
        base = unicodedata.normalize("NFD", chr(code))[0]
        if base.isascii():
            assert normalize_letters(f"が{chr(code)}") == f"が{base}"
    assert normalize_letters("ｶﾞイド、Ａ") == "ガイド、A"
