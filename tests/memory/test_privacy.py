import os
import stat
from pathlib import Path

import pytest

from hotstate.bundle.context import personal_root
from support import needs_git, posix_only

pytestmark = posix_only


@pytest.fixture(autouse=True)
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def mode(path):
    return stat.S_IMODE(os.stat(path).st_mode)


@needs_git
@pytest.mark.parametrize("name", ["fact", "state/current.md", "references", "."])
def test_no_copy_is_more_open_than_its_source(project, name):
    project.commit()
    project.bundle.chmod(0o755)
    project.save("fact", "One.")
    assert mode(project.bundle) == 0o755
    project.file(name).chmod(0o750)
    project.save("fact", "Two.")
    (copy,) = (project.root / ".git/hotstate").rglob("journal.jsonl")
    assert (mode(project.bundle), mode(copy.parent)) == (0o750, 0o750)


def test_personal_memory_is_for_its_owner_only(project):
    Path(personal_root()).mkdir(parents=True)
    project.save("preference", "Be brief.", "--personal")
    assert mode(Path(personal_root(), "AI_MEMORY_BUNDLE")) == 0o700
