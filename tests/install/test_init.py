import errno
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from hotstate.client_table import TAG
from hotstate.markdown import boilerplate
from support import PACKAGE, ROOT, Project, git, needs_git, posix_only, snapshot

HOOKS = ".codex/hooks.json"
THEIRS = {"hooks": [{"type": "command", "command": "echo 日本"}]}
ALL = (
    "init",
    "--host",
    "codex",
    "--host",
    "claude",
    "--host",
    "opencode",
    "--recall",
    "--remind",
    "--mcp",
)


def put(project, name, data):
    (project.root / name).parent.mkdir(parents=True, exist_ok=True)
    (project.root / name).write_bytes(data if isinstance(data, bytes) else data.encode())


def session_hooks(project):
    return json.loads((project.root / HOOKS).read_bytes())["hooks"]["SessionStart"]


def without_memory(project):
    return {k: v for k, v in snapshot(project.root).items() if not k.startswith("AI_MEMORY")}


def test_init_starts_empty_and_ends_with_the_note_and_the_step_that_is_left(empty):
    assert "Dry run" in empty.run("init", "--dry-run")
    assert snapshot(empty.root) == {}
    output = empty.run("init")
    assert empty.hook(source="startup") in output
    assert "trust" in output.splitlines()[-1]
    assert empty.texts("--all") == []
    assert list(json.loads((empty.root / HOOKS).read_bytes())["hooks"]) == [
        "SessionStart",
        "SubagentStart",
        "UserPromptSubmit",
        "PreToolUse",
        "PostCompact",
        "PostToolUse",
    ]
    assert empty.json("status")["status"] == "PASS"


def test_a_second_init_changes_nothing_and_no_shared_file_holds_a_path(empty):
    empty.run(*ALL)
    empty.save("policy", "Rule.")
    empty.append("index.md", "My own words.\n")
    empty.run("build")  # the journal takes in that edit
    before = snapshot(empty.root)
    assert empty.json("init")["changes"] == {}
    assert snapshot(empty.root) == before
    for name, data in without_memory(empty).items():
        if "hooks/hotstate/" not in name:
            assert empty.root.parent.name.encode() not in data
            assert os.path.basename(sys.base_prefix).encode() + b"/bin" not in data


SETTINGS = {
    "none": {},
    "empty containers": {
        HOOKS: '{"hooks": {"SessionStart": [ ]}}',
        ".claude/settings.local.json": "{\n}\n",
        ".mcp.json": '{"mcpServers":{}}',
        ".codex/config.toml": "",
    },
    "lived in": {
        HOOKS: json.dumps(
            {"description": "é", "hooks": {"SessionStart": [THEIRS]}}, indent="\t"
        ).replace("\n", "\r\n"),
        ".codex/config.toml": '# mine\nmodel = "x"',
        ".claude/settings.local.json": json.dumps(
            {"env": {"A": 1.50}, "hooks": {"Stop": [THEIRS]}}
        ),
        "opencode.jsonc": '// mine\n{\n  "mcp": {\n    "a": "//", // why\n  } /* end */\n}\n',
    },
}


@pytest.mark.parametrize("case", SETTINGS)
def test_uninstall_restores_every_byte_and_keeps_the_memory(empty, case):
    for name, text in SETTINGS[case].items():
        put(empty, name, text)
    before = snapshot(empty.root)
    empty.run(*ALL)
    empty.save("policy", "Rule.")
    assert session_hooks(empty)[:-1] == ([THEIRS] if case == "lived in" else [])
    assert "Warning" not in empty.run("uninstall")
    assert without_memory(empty) == before
    assert empty.texts() == ["Rule."]


def test_uninstall_warns_when_another_hook_moves_up(installed):
    content = json.loads((installed.root / HOOKS).read_bytes())
    content["hooks"]["SessionStart"].append(THEIRS)
    put(installed, HOOKS, json.dumps(content))
    assert "loses its trust" in installed.run("uninstall")
    assert session_hooks(installed) == [THEIRS]


def test_init_repairs_in_place_and_keeps_one_entry(installed):
    (ours,) = session_hooks(installed)
    stale = {"type": "command", "command": "python .codex\\hooks\\hotstate\\run.py hook"}
    groups = [{"matcher": "startup", **ours}, THEIRS, {"hooks": [stale]}]
    put(installed, HOOKS, json.dumps({"hooks": {"SessionStart": groups}}).encode("utf-8-sig"))
    put(installed, ".codex/hooks/hotstate/hotstate/old.py", "")
    (installed.root / ".codex/hooks/hotstate/hotstate/hooks/main.py").unlink()
    installed.file("fact").unlink()
    installed.write("manifest.toml", "[[[[")
    installed.run("init")
    assert session_hooks(installed) == [ours, THEIRS]
    assert not (installed.root / ".codex/hooks/hotstate/hotstate/old.py").exists()
    assert "Nothing is saved yet." in installed.hook()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{\n"hooks": {,}}', "line 2"),
        ('{"hooks": {}} // mine', "has a comment"),
        ('{"hooks": {}, "version": 1}', "top-level key 'version'"),
        ('{"hooks": {"Stop": {}}}', '"hooks" in another form'),
        ("[]", "not a JSON object"),
    ],
)
def test_settings_that_the_client_would_reject_are_left_alone_with_a_snippet(empty, text, cause):
    put(empty, HOOKS, text)
    output = empty.refuse("init")
    assert cause in output
    assert snapshot(empty.root) == {HOOKS: text.encode()}
    put(empty, HOOKS, output[output.index("\n{") :])
    assert HOOKS not in empty.json("init")["changes"]


@posix_only
def test_linked_settings_keep_their_link_and_mode_and_none_outside_is_written(empty, tmp_path):
    put(empty, "shared.json", "{}")
    (empty.root / "shared.json").chmod(0o600)
    (empty.root / ".codex").mkdir()
    (tmp_path / "outside.json").write_text("{}")
    (empty.root / HOOKS).symlink_to(tmp_path / "outside.json")
    assert '"SessionStart"' in empty.refuse("init")
    assert (tmp_path / "outside.json").read_text() == "{}"
    (empty.root / HOOKS).unlink()
    (empty.root / HOOKS).symlink_to("../shared.json")
    empty.run("init")
    assert (empty.root / HOOKS).is_symlink()
    assert (empty.root / "shared.json").stat().st_mode & 0o777 == 0o600
    assert "Project memory" in empty.hook()


@pytest.mark.parametrize("failing", ["SKILL.md", "hooks.json", "run.py"])
def test_a_failed_install_changes_nothing_and_says_what_approval_to_ask_for(
    empty, monkeypatch, failing
):
    put(empty, HOOKS, "{}")
    replace = os.replace

    def read_only(source, target):
        if target.endswith(failing):
            raise OSError(errno.EROFS, "Read-only file system", target)
        replace(source, target)

    monkeypatch.setattr(os, "replace", read_only)
    assert "outside the sandbox" in empty.refuse("init")
    assert sorted(path.name for path in empty.root.rglob("*")) == [".codex", "hooks.json"]
    assert snapshot(empty.root) == {HOOKS: b"{}"}


def test_a_newer_bundle_and_the_home_folder_are_refused_untouched(empty, monkeypatch):
    put(empty, "AI_MEMORY_BUNDLE/manifest.toml", 'version = "3.0"')
    assert "newer format" in empty.refuse("init")
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(empty.root))
    assert "home folder" in empty.refuse("init")
    assert len(snapshot(empty.root)) == 1


def test_a_0_2_installation_is_adopted_whole(empty, monkeypatch):
    # The real placeholder sentences are not ours to copy, so one of our own stands in.
    placeholder = "Nothing has been put here."
    known = {hashlib.sha256(placeholder.encode()).hexdigest()[:12]}
    monkeypatch.setattr(boilerplate, "PLACEHOLDER_HASHES", known)
    memory = {
        "canonical/policy.md": f"# Adopted policies\n\nSTATUS = EMPTY\n\n{placeholder}\n"
        "No tabs, ever.\n",
        "canonical/profile.md": f"# User profile\r\n\r\nSTATUS = EMPTY\r\n\r\n{placeholder}\r\n",
        "state/current.md": "# Current state\n\nSTATUS = EMPTY\nACTIVE_TASK = 移行\n\n"
        f"## Objective\n\nShip.\n\n## Unresolved\n\n{placeholder}\n",
    }
    machinery = {
        "manifest.toml": 'version = "0.2"\r\n',
        "index.md": "Mine too.",
        "runtime/HOT_STATE.md": "Written.",
    }
    for name, text in (memory | machinery).items():
        put(empty, f"AI_MEMORY_BUNDLE/{name}", text)
    put(empty, ".codex/hooks/ai-memory-adapter.ps1", "adapter")
    old = {
        "type": "command",
        "command": 'powershell.exe -File "C:\\p\\.codex\\hooks\\ai-memory-adapter.ps1"',
    }
    put(
        empty,
        HOOKS,
        json.dumps({"hooks": {"SessionStart": [{"matcher": "^x$", "hooks": [old]}, THEIRS]}}),
    )
    assert empty.texts() == ["No tabs, ever."]
    empty.run("init")
    assert {name: empty.read(name) for name in memory} == memory
    assert {*machinery.values(), "adapter"} == {
        v.decode() for v in snapshot(empty.file("archive")).values()
    }
    ours, theirs = session_hooks(empty)
    assert (list(ours), theirs) == (["hooks"], THEIRS)
    assert (
        "Objective: Ship.\nNotes: ACTIVE_TASK = 移行\n## Policies\n- No tabs, ever.\nSave"
        in empty.note()
    )
    assert empty.json("status")["status"] == "PASS"


def test_the_bundle_of_release_1_0_opens_whole(tmp_path):
    fixture = ROOT / "tests/fixtures/bundle-1"
    project = Project(shutil.copytree(fixture, tmp_path.resolve() / "p"))
    expected = json.loads((fixture / "expected.json").read_bytes())
    project.run("init")
    entries = {entry["id"]: entry for entry in project.json("list", "--all")["entries"]}
    assert len(entries) == len(expected["entries"])
    for wanted in expected["entries"]:
        assert wanted.items() <= entries[wanted["id"]].items()
    for state in expected["states"]:
        assert state.items() <= project.json("state", "--workstream", state["workstream"]).items()
    assert len(project.json("log")["changes"]) == expected["changes"]
    assert project.json("status")["status"] == "PASS"
    project.run("undo")


def test_an_old_python_is_told_so_and_the_earlier_installation_goes_on(installed):
    before = snapshot(installed.root)
    pretend = (
        "import runpy, sys; sys.hexversion = 0x03090000; del sys.argv[0]; "
        "runpy.run_path(sys.argv[0], run_name='__main__')"
    )
    command = [sys.executable, "-c", pretend, PACKAGE / "install.py", installed.root]
    result = subprocess.run(command, capture_output=True)
    assert (result.returncode, b"needs Python 3.11" in result.stderr) == (1, True)
    assert snapshot(installed.root) == before


def test_a_users_own_hook_that_runs_our_program_is_theirs(empty):
    own = {"hooks": [{"type": "command", "command": "sh .codex/hooks/hotstate/run build"}]}
    text = json.dumps({"hooks": {"SessionStart": [own], "PostToolUse": [own]}})
    put(empty, HOOKS, text)
    assert empty.json("init", "--minimal")["hosts"] == {"codex": []}
    assert session_hooks(empty)[0] == own
    empty.run("uninstall")
    assert without_memory(empty) == {HOOKS: text.encode()}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_uninstall_takes_only_our_table_from_a_config_that_grew_around_it(empty, newline):
    empty.run("init", "--mcp")
    ours = (empty.root / ".codex/config.toml").read_text()
    more = (
        '\nenabled = true\n\n[mcp_servers.hotstate.env]\nA = "1"\n# Mine.\n[features]\nx = true\n'
    )
    put(empty, ".codex/config.toml", f'model = "x"\n{ours}{more}'.replace("\n", newline))
    empty.run("uninstall")
    rest = (empty.root / ".codex/config.toml").read_text()
    assert rest.split() == 'model = "x" # Mine. [features] x = true'.split()
    assert "\n# Mine.\n[features]" in rest


def test_a_teammates_committed_server_entry_is_made_to_work(empty):
    empty.run("init", "--host", "claude", "--mcp")
    committed = re.sub(TAG, "hotstate-01234567", (empty.root / ".mcp.json").read_text())
    put(empty, ".mcp.json", committed)
    assert "another project's" in empty.refuse("doctor")
    empty.run("init")
    assert "hotstate-01234567" in (empty.root / ".claude/settings.local.json").read_text()
    assert (empty.root / ".mcp.json").read_text() == committed


def test_a_copy_inside_its_original_gets_its_own_tag(installed, installation):
    inner = Project(shutil.copytree(installation, installed.root / "inner"))
    assert "is a copy inside" in inner.run("remember", "fact", "Both.")
    assert "Both." in inner.hook(), "until init, saves go where the chats read"
    inner.run("init")
    inner.save("fact", "Inner.")
    assert "Inner." in inner.hook()
    assert installed.texts() == ["Both."]


@posix_only
def test_folders_that_the_hook_could_not_start_from_are_refused(empty):
    (empty.root / "tools").mkdir()
    (empty.root / ".codex").symlink_to("tools")
    assert "link" in empty.refuse("init")
    empty.root.chmod(0o1777)
    assert "sticky" in empty.refuse("init")
    assert snapshot(empty.root) == {}


@needs_git
def test_uninstall_in_a_worktree_leaves_tracked_files(installed):
    installed.commit()
    git(installed.root, "worktree", "add", "../tree")
    tree = Project(installed.root.parent / "tree")
    for command in ("init", "uninstall"):
        tree.run(command)
    assert git(tree.root, "status", "--porcelain", "--ignored") == ""


@posix_only
def test_a_skill_folder_that_two_clients_share_is_written_once(empty):
    (empty.root / ".agents/skills").mkdir(parents=True)
    (empty.root / ".claude").mkdir()
    (empty.root / ".claude/skills").symlink_to("../.agents/skills")
    changes = empty.json("init", "--host", "codex", "--host", "claude")["changes"]
    assert len([name for name in changes if "SKILL" in name and "template" not in name]) == 1
    assert (empty.root / ".claude/skills").is_symlink()
