import os
import re
import shutil
import subprocess
import sys
import venv
import zipfile

import pytest

import build_release
import verify_release
from hotstate.install.program import checksum_list
from release_audit import FILE_LIST, shipped
from support import ROOT, TOKEN, git, needs_git, posix_only, snapshot

SOURCE = "package/hotstate/"
BUNDLE = SOURCE + "template/bundle/"


def copy_checkout(target):
    for name in [*shipped(ROOT), FILE_LIST, "pyproject.toml", "README.md"]:
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(ROOT / name, target / name)
    return target


@pytest.fixture
def checkout(tmp_path):
    return copy_checkout(tmp_path / "checkout")


def built(checkout):
    assert build_release.build(checkout) == 0
    return next((checkout / "dist").glob("*.zip"))


def test_a_release_verifies_and_the_verifier_leaves_nothing(
    checkout, tmp_path, monkeypatch, capsys
):
    names = zipfile.ZipFile(built(checkout)).namelist()
    assert f"{build_release.TOP}/FRESH_CHAT_HANDOFF.md" in names
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    before = snapshot(tmp_path)
    assert verify_release.verify(checkout / "dist") == 0, capsys.readouterr().out
    assert snapshot(tmp_path) == before


def test_the_shipped_docs_link_only_to_what_ships():
    names = shipped(ROOT)
    for page in (ROOT / name for name in names if name.endswith(".md")):
        for link in re.findall(r"\]\(([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / link).resolve().relative_to(ROOT).as_posix() in names


def test_two_builds_give_the_same_bytes_from_a_crlf_checkout_of_another_time(checkout, tmp_path):
    other = copy_checkout(tmp_path / "another 場所")
    for path in filter(os.path.isfile, other.rglob("*")):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
        os.utime(path, (10**9, 10**9))
    assert built(other).read_bytes() == built(checkout).read_bytes()


@pytest.mark.parametrize(
    ("name", "added", "fault"),
    [
        (BUNDLE + "canonical/facts.md", "- My fact.", "4: memory in the template"),
        (BUNDLE + "canonical/facts.md", "<!-- hidden -->", "4: memory in the template"),
        (BUNDLE + "state/current.md", "My task", "10: memory in the template"),
        (BUNDLE + "manifest.toml", 'owner = "me"', "4: memory in the template"),
        (BUNDLE + "index.md", "- Mine <!-- id=1 -->", r"\d+: memory in the template"),
        (SOURCE + "scratch.py", "", "1: not meant to ship"),
        (SOURCE + "errors.py", f"# {TOKEN}", r"\d+: a secret"),
        ("START_HERE.md", "/home" + "/someone/x", r"\d+: a private path"),
        ("START_HERE.md", "C:\\Users" + "\\someone", r"\d+: a private path"),
        ("START_HERE.md", "/mnt/c/Users" + "/someone", r"\d+: a private path"),
        ("START_HERE.md", "/c/Users" + "/someone", r"\d+: a private path"),
        ("START_HERE.md", "/var/home" + "/someone", r"\d+: a private path"),
        (SOURCE + "mcp/tools.py", "<" * 7 + " HEAD", r"\d+: a conflict marker"),
        pytest.param("LICENSE", None, "1: a link", marks=posix_only),
    ],
)
def test_the_audit_names_file_and_line_and_leaves_no_zip(checkout, capsys, name, added, fault):
    built(checkout)
    if added is None:
        (checkout / name).unlink()
        (checkout / name).symlink_to("START_HERE.md")
    else:
        with (checkout / name).open("a") as file:
            file.write(added + "\n")
    assert build_release.build(checkout) == 1
    errors = capsys.readouterr().err
    assert re.search(f"{name}:{fault}", errors)
    assert TOKEN not in errors
    assert list((checkout / "dist").iterdir()) == []


SABOTAGE = {
    "does not start empty": ("note/compile.py", "Nothing is saved yet.", "Something."),
    "lacks what was saved": (
        "note/frame.py",
        "[body.entries,",
        "[body.entries * ('No' in body.entries),",
    ),
    "over 4,096 bytes": (
        "hooks/main.py",
        '"additionalContext": text',
        '"additionalContext": text * 20',
    ),
    "the hook wrote": (
        "hooks/main.py",
        "    event, *plugin_client =",
        "    open('log', 'a').write('x')\n    event, *plugin_client =",
    ),
    "second install overwrote": (
        "install/program.py",
        'plan.read(f"{BUNDLE}/{place}") is None',
        "True",
    ),
    "uninstall changed the memory": (
        "commands/uninstall.py",
        "    clients = ",
        "    plan.write(BUNDLE + '/index.md', None)\n    clients = ",
    ),
    "uninstall left more": ("commands/uninstall.py", "setup_of(client).uninstall(plan)", "pass"),
}


@pytest.mark.parametrize("failure", SABOTAGE)
@pytest.mark.slow
def test_each_check_of_the_verifier_can_fail(checkout, capsys, failure):
    name, old, new = SABOTAGE[failure]
    path = checkout / SOURCE / name
    assert old.encode() in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))
    built(checkout)
    assert verify_release.verify(checkout / "dist") == 1
    assert failure in capsys.readouterr().out.partition("FAIL")[2]


@pytest.mark.parametrize(
    ("member", "reseal", "failure"),
    [
        ("x", False, "match SHA256SUMS"),
        ("x", True, "one top folder"),
        (f"{build_release.TOP}/x", True, "match PACKAGE_SHA"),
    ],
)
def test_the_checksum_checks_can_fail(checkout, capsys, member, reseal, failure):
    archive = built(checkout)
    with zipfile.ZipFile(archive, "a") as opened:
        opened.writestr(member, "")
    if reseal:
        sums = checksum_list({archive.name: archive.read_bytes()})
        archive.with_name("SHA256SUMS.txt").write_bytes(sums)
    assert verify_release.verify(checkout / "dist") == 1
    assert failure in capsys.readouterr().out


@pytest.mark.parametrize(
    "name", ["hotstate/errors.py", "hotstate/extra.py", "PACKAGE_SHA256SUMS.txt"]
)
def test_the_installer_checks_its_list_first(checkout, empty, tmp_path, name):
    zipfile.ZipFile(built(checkout)).extractall(tmp_path)
    top = tmp_path / build_release.TOP
    (top / name).unlink() if name.endswith(".txt") else (top / name).write_text(
        "raise SystemExit(7)"
    )
    result = subprocess.run([sys.executable, top / "install.py", empty.root], capture_output=True)
    assert (result.returncode, name.encode() in result.stderr) == (1, True)
    assert snapshot(empty.root) == {}


@needs_git
@pytest.mark.parametrize("route", ["wheel", "git"])
@pytest.mark.slow
def test_a_pip_install_does_the_main_job_and_the_hook_outlives_its_venv(
    checkout, empty, tmp_path, route
):
    pip = [sys.executable, "-m", "pip", "--quiet"]
    if route == "wheel":
        subprocess.run([*pip, "wheel", "--wheel-dir", tmp_path, checkout], check=True)
        source = next(tmp_path.glob("*.whl"))
    else:
        for arguments in (["init"], ["add", "-A"], ["commit", "-m", "All"]):
            git(checkout, *arguments)
        source = f"git+{checkout.as_uri()}"
    venv.create(tmp_path / "venv")
    scripts = tmp_path / "venv" / ("Scripts" if os.name == "nt" else "bin")
    subprocess.run([*pip, "--python", tmp_path / "venv", "install", source], check=True)
    for arguments in (["init"], ["remember", "policy", "Rule."]):
        subprocess.check_output([scripts / "hotstate", *arguments], cwd=empty.root)
    shutil.rmtree(tmp_path / "venv")
    assert "- Rule." in empty.hook()
    assert "The recorded interpreter runs" in empty.call("doctor")[1]
    assert empty.json("init")["changes"] == {}, "the wheel holds the same program as the checkout"


@pytest.mark.parametrize(
    ("name", "old", "new", "fault"),
    [
        ("package/.codex-plugin/plugin.json", '"version": "', '"version": "9', "its version"),
        ("package/hooks/claude.json", "PostCompact claude", "PostCompact claude; x", "other than"),
        ("package/hooks/codex.json", '"PostCompact"', '"Stop"', "event_table.py"),
        (".claude-plugin/marketplace.json", "./package", "./", "one plugin"),
    ],
)
def test_the_audit_checks_the_plugin(checkout, capsys, name, old, new, fault):
    (checkout / name).write_text((checkout / name).read_text().replace(old, new))
    assert build_release.build(checkout) == 1
    assert fault in capsys.readouterr().err
