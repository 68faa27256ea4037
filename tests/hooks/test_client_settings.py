"""Where a client's own settings decide what we do."""

import json

import pytest

from hotstate.clients.claude.running import compaction_limit
from hotstate.hooks.main import respond
from support import PACKAGE, Project

WINDOW = {"context_window": {"context_window_size": 1_000_000}, "model": "big"}


@pytest.mark.parametrize(
    "settings",
    [{"autoCompactWindow": 200_000}, {"modelSettings": {"big": {"autoCompactWindow": 200_000}}}],
)
def test_claudes_compaction_window_and_percentage(tmp_path, monkeypatch, settings):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(tmp_path))
    assert compaction_limit(WINDOW) == 967_000
    (tmp_path / ".claude").mkdir()
    (tmp_path / ".claude/settings.json").write_text(json.dumps(settings))
    assert compaction_limit(WINDOW) == 167_000
    monkeypatch.setenv("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE", "50")
    assert compaction_limit(WINDOW) == 90_000


def test_a_subagent_that_compacts_is_not_told_to_carry_on(installed):
    installed.run("state", "--next", "Deploy.")
    note = installed.tool(event="SessionStart", source="compact", agent_id="child")
    assert "The parent's work" in note


def test_without_git_claude_trusts_what_is_in_a_trusted_folder(project, tmp_path, monkeypatch):
    project.save("policy", "Use pnpm.")
    (tmp_path / "claude-home").mkdir()
    trust = {"projects": {str(project.root.parent): {"hasTrustDialogAccepted": True}}}
    (tmp_path / "claude-home/.claude.json").write_text(json.dumps(trust))
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(project.root))
    assert "Use pnpm." in str(respond("SessionStart", {}, str(PACKAGE), "claude"))


def test_sandbox_advice_follows_a_permission_profile_and_trust_is_one_finding(installed, tmp_path):
    (installed.root / "src").mkdir()
    config = tmp_path / "codex-home/config.toml"
    config.parent.mkdir()
    config.write_text('default_permissions = "mine"\n[permissions.mine]\nextends = ":workspace"\n')
    report = Project(installed.root / "src").refuse("doctor")
    assert report.count("hook trust") == 1
    line = f'{json.dumps(str(installed.bundle))} = "write"'
    assert f"[permissions.mine.filesystem] {line}" in report
    config.write_text(f"{config.read_text()}[permissions.mine.filesystem]\n{line}\n")
    assert "sandbox:" not in Project(installed.root / "src").refuse("doctor")
