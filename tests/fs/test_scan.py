from hotstate.fs import scan


def test_a_word_is_found_wherever_the_chunks_end(tmp_path, monkeypatch):
    monkeypatch.setattr(scan, "_CHUNK", 8)
    path = tmp_path / "log"
    for offset in range(20):
        path.write_bytes(b"." * offset + b"needle" + b"." * 9)
        assert scan.contains(str(path), b"needle")
        assert not scan.contains(str(path), b"needles")
