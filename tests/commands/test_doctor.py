import json
import re
import shlex
import shutil

import pytest

from hotstate.clients.codex.trust import trust_hash
from hotstate.install import interpreter
from support import TOKEN, Project, git, needs_git, snapshot

PROGRAM = ".codex/hooks/hotstate"


@pytest.fixture
def config(installed, tmp_path):
    """The user's Codex config, trusting the project and its session hook."""
    hooks = installed.root / ".codex" / "hooks.json"
    digest = trust_hash(
        "session_start", json.loads(hooks.read_bytes())["hooks"]["SessionStart"][0], 0
    )
    path = tmp_path / "codex-home/config.toml"
    path.parent.mkdir()
    path.write_text(
        f"[projects.'{installed.root}']\ntrust_level = 'trusted'\n"
        f"[hooks.state.'{hooks}:session_start:0:0']\ntrusted_hash = '{digest}'\n",
        encoding="utf-8",
    )
    installed.save("policy", "Private words.")
    return path


def swap(path, old, new):
    assert old.encode() in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode(), 1))


FAULTS = {
    "project is not trusted": lambda p, c: swap(c, "'trusted'", "'untrusted'"),
    "hook is not trusted": lambda p, c: swap(c, "start:0:0", "start:1:0"),
    "changed since it was trusted": lambda p, c: swap(c, "sha256:", "sha256:0"),
    "hook is disabled": lambda p, c: swap(c, "trusted_hash", "enabled = false\ntrusted_hash"),
    "not valid TOML": lambda p, c: swap(c, "[", "[[["),
    "top-level key": lambda p, c: swap(p.root / ".codex/hooks.json", "{", '{"x": 1,'),
    "has a BOM": lambda p, c: swap(p.root / ".codex/hooks.json", "{", "\ufeff{"),
    "hook is missing": lambda p, c: (p.root / ".codex/hooks.json").unlink(),
    "program is missing": lambda p, c: shutil.rmtree(p.root / PROGRAM),
    "altered: hotstate/hooks/main.py": lambda p, c: swap(
        p.root / PROGRAM / "hotstate/hooks/main.py", "a", "b"
    ),
    "line 1 seems to hold a secret": lambda p, c: p.write("fact", f"- Private {TOKEN}"),
    "chats is not a plain folder": lambda p, c: p.write("runtime/chats", ""),
    "PostToolUse hook gave a wrong answer": lambda p, c: swap(
        p.root / PROGRAM / "hotstate/hooks/cues.py", "if not context.chat", "if context.chat"
    ),
    "ZeroDivisionError in recall.py": lambda p, c: swap(
        p.root / PROGRAM / "hotstate/hooks/recall.py", "= 3", "= 3 / 0"
    ),
    "SessionStart hook gave a wrong answer": lambda p, c: swap(
        p.root / PROGRAM / "hotstate/hooks/main.py", "    return payload\n", "    return {}\n"
    ),
    "facts.md is missing": lambda p, c: p.file("fact").unlink(),
}


def test_without_a_fault_all_is_well(installed, config):
    assert installed.json("doctor")["ok"]


@pytest.mark.parametrize("fault", FAULTS)
def test_each_fault_is_found_read_only_with_a_fix_and_no_memory_text(
    installed, config, tmp_path, fault
):
    FAULTS[fault](installed, config)
    before = snapshot(tmp_path)
    report = installed.json("doctor")
    assert [
        f for f in report["findings"] if fault in f["message"] and f["fix"] and f["level"] == "FAIL"
    ]
    assert not report["ok"]
    assert "Private" not in json.dumps(report)
    assert snapshot(tmp_path) == before


def test_no_supported_interpreter(installed, config, monkeypatch):
    monkeypatch.setattr(interpreter, "probe_python", lambda command: False)
    assert "no supported interpreter" in installed.refuse("doctor")


def test_a_bundle_that_the_sandbox_cannot_write(installed, config):
    below = Project(installed.root / "src")
    below.root.mkdir()
    assert "sandbox can't write" in below.run("doctor")
    roots = '[sandbox_workspace_write]\nwritable_roots = ["../AI_MEMORY_BUNDLE"]'
    (installed.root / ".codex/config.toml").write_text(roots)
    assert "sandbox" not in below.run("doctor")


@needs_git
def test_memory_that_git_tracks_unasked(installed, config):
    installed.share("fact", "Ours.")
    installed.commit()
    installed.run("doctor")
    git(installed.root, "add", "-f", installed.file("preference"))
    assert "1 private file" in installed.refuse("doctor")


def test_live_without_codex_says_that_nothing_was_tested(installed, config, monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda name: None)
    assert "delivery was not tested" in installed.refuse("doctor", "--live")


def track_private_files(project, shared):
    if shared:
        project.share("fact", "Ours.")
    project.commit()
    git(project.root, "add", "-f", project.file("preference"))


FIXED_BY_COMMANDS = {
    **{name: FAULTS[name] for name in ("has a BOM", "hook is missing", "facts.md is missing")},
    "line 1 seems to hold a secret": FAULTS["line 1 seems to hold a secret"],
    "program is missing": FAULTS["program is missing"],
    "altered": FAULTS["altered: hotstate/hooks/main.py"],
    "conflicts": lambda p, c: p.write("fact", "- A <!-- id=a1 -->\n- B <!-- id=a1 -->\n"),
    "interpreter is gone": lambda p, c: (p.root / PROGRAM / "python").write_text("/gone\n"),
    "private file": lambda p, c: track_private_files(p, shared=False),
    "1 private file": lambda p, c: track_private_files(p, shared=True),
}


@needs_git
@pytest.mark.slow
@pytest.mark.parametrize("fault", FIXED_BY_COMMANDS)
def test_every_command_that_doctor_prints_fixes_its_finding(installed, config, fault):
    def fixes():
        return [f["fix"] for f in installed.json("doctor")["findings"] if fault in f["message"]]

    FIXED_BY_COMMANDS[fault](installed, config)
    for command in map(shlex.split, re.findall(r"`(?:hotstate )?([^`]+)`", fixes()[0])):
        if command[0] == "git":
            git(installed.root, *command[1:])
        else:
            installed.run(*command)
    assert fixes() == []
    if fault == "1 private file":
        assert "AI_MEMORY_TEAM/fact/ours" in git(installed.root, "ls-files")


@pytest.mark.parametrize(
    ("name", "text"), [("state/current.md", "## Next\n{}"), ("fact", "# {}\n- a")]
)
def test_a_secret_that_purge_cannot_reach_gets_another_fix(installed, config, name, text):
    installed.write(name, text.format(TOKEN))
    (fix,) = [f["fix"] for f in installed.json("doctor")["findings"] if f["check"] == "secret"]
    assert "purge" not in fix
    installed.write(name, text.format("Gone."))
    installed.run("doctor")


def test_the_checks_see_the_note_of_every_workstream(installed, config):
    installed.append("policy", "".join(f"- Rule {n} is rather long to read.\n" for n in range(70)))
    installed.run("build")
    installed.run("status")
    installed.run("state", "--workstream", "long", "--work", "Much. " * 170)
    assert "DEGRADED" in installed.note("--workstream", "long")
    assert installed.json("status")["status"] == "DEGRADED"
    assert "overflow" in installed.run("doctor")
    assert "overflow" in installed.run("report")


def test_a_pin_that_overflows_the_note_is_said(project):
    project.save("fact", "Long. " * 900)
    assert "do not all fit" in project.run("edit", "Long", "--pin")


def test_semicolons_that_a_formatter_adds_to_the_opencode_plugin_are_no_change(empty):
    empty.run("init", "--host", "opencode")
    plugin = empty.root / ".opencode/plugins/hotstate.js"
    formatted = plugin.read_bytes().replace(b'"node:path"\n', b'"node:path";\n')
    assert formatted != plugin.read_bytes()
    plugin.write_bytes(formatted)
    assert empty.json("init")["changes"] == {}


def test_claude_codes_own_memory_is_named_until_it_is_off(installed, config, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home := tmp_path / "claude"))
    folder = home / "projects" / re.sub("[^A-Za-z0-9]", "-", str(installed.root)) / "memory"
    folder.mkdir(parents=True)
    assert "own memory" not in installed.run("doctor")
    (folder / "use-uv.md").write_text("Install with uv.")
    assert f"Run `import` on {folder}" in installed.run("doctor")
    (home / "settings.json").write_text('{"autoMemoryEnabled": false}')
    assert "own memory" not in installed.run("doctor")


def test_beside_the_plugin_a_plain_init_adds_no_second_set_of_hooks(project, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path))
    (tmp_path / "settings.json").write_text('{"enabledPlugins": {"hotstate@hotstate": true}}')
    reply = project.run("remember", "policy", "Generated.", "--path", "gen/**", "--before", "edit")
    assert "init" not in reply
    project.file("fact").unlink()
    project.run("init")
    assert project.file("fact").exists()
    assert [path.name for path in project.root.iterdir()] == ["AI_MEMORY_BUNDLE"]
