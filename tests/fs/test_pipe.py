import errno
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from hotstate.fs import files


@pytest.mark.parametrize("failing_call", ["write", "flush"])
@pytest.mark.parametrize(
    ("system", "code", "expected"),
    [
        ("nt", errno.EINVAL, BrokenPipeError),
        ("nt", errno.ENOSPC, OSError),
        ("posix", errno.EPIPE, BrokenPipeError),
        ("posix", errno.EINVAL, OSError),
    ],
)
def test_only_a_closed_pipe_is_reported_as_one(monkeypatch, failing_call, system, code, expected):
    monkeypatch.setattr(files, "os", SimpleNamespace(name=system))
    stream = Mock()
    getattr(stream, failing_call).side_effect = OSError(code, "failed")
    with pytest.raises(OSError) as raised:
        files.write_line(b"text", stream)
    assert raised.type is expected
