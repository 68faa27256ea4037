"""The plugin, installed by each real client's own commands."""

import json
import os
import re
import shutil

import pytest

from hotstate.clients.headless import words
from support import PACKAGE, Project, crowd, git, install_plugin, printed_command, shell, snapshot

POLICY, LESSON = "Use pnpm. 日本語も。", "tax.py rounds half to even."


@pytest.fixture
def project(project):
    project.write(".gitignore", "*\n")
    project.save("policy", POLICY)
    project.save("fact", LESSON)
    crowd(project)
    (project.root / "tax.py").write_text("")
    project.commit()
    return project


def context_of(codex):
    return words(codex.developer_messages())


def use_as_users_client(monkeypatch, binary, variable, home):
    monkeypatch.setenv(variable, str(home))
    monkeypatch.setenv("PATH", os.path.dirname(binary) + os.pathsep + os.environ["PATH"])


@pytest.mark.parametrize("source", ["checkout", "zip"])
def test_codex_gets_the_note_cues_and_the_skill_also_in_its_worktree(
    project, codex_with, tmp_path, source
):
    tree = tmp_path.resolve() / "codex/home/.codex/worktrees/1a2b/project"
    git(project.root, "worktree", "add", "--detach", tree)
    codex = codex_with(tree if source == "zip" else project.root, source)
    codex.script.append(shell("cat tax.py"))
    chat = codex.new_chat()
    codex.say(chat, "Hello.")
    assert [context_of(codex).count(text) for text in (POLICY, LESSON)] == [1, 1]
    assert "supplementary-memory" in words(codex.turns[-1])
    codex.compact(chat)
    codex.say(chat, "Go on.")
    assert [context_of(codex).count(text) for text in (POLICY, LESSON)] == [1, 0]
    assert not (project.root / ".codex").exists()


@pytest.mark.parametrize("source", ["checkout", "zip"])
@pytest.mark.slow
def test_claude_gets_the_note_only_in_a_trusted_project(project, claude, marketplaces, source):
    install_plugin(claude, marketplaces[source])
    before = snapshot(project.root)
    assert POLICY not in claude.say("First.")
    assert snapshot(project.root) == before
    claude.trust(project.root)
    claude.calls.append(("Bash", {"command": "cat tax.py"}))
    request = claude.say("Second.")
    assert [request.count(text) for text in (POLICY, LESSON)] == [1, 1]
    assert "supplementary-memory" in request
    claude.calls.append(("Bash", {"command": f"{printed_command(request)} remember fact Saved."}))
    assert claude.say("/compact", "Third.", resume=True).count(POLICY) == 1
    assert "Saved." in project.texts()


def test_a_private_hold_works_in_a_new_worktree_of_a_shared_project(project, codex_with, tmp_path):
    project.share("policy", "The team uses tabs.")
    project.save("policy", "Wait for my go-ahead before you push.", "--before", "git push")
    project.commit()
    tree = tmp_path.resolve() / "tree"
    git(project.root, "worktree", "add", tree)
    codex = codex_with(tree)
    codex.script.append(shell("touch pushed && git push"))
    codex.say(codex.new_chat(), "Push it.")
    assert all(text in context_of(codex) for text in ("uses tabs", "my go-ahead"))
    assert "Not run yet" in words(codex.turns[-1])
    assert sorted(os.listdir(tree)) == [".git", "AI_MEMORY_TEAM", "tax.py"]


def test_the_teams_folder_alone_is_enough_in_a_new_clone(project, codex_with, tmp_path):
    project.share("policy", "The team uses tabs.")
    project.share("policy", "Round half to even.", "--path", "tax.py")
    project.commit()
    git(tmp_path, "clone", project.root, "clone")
    codex = codex_with(tmp_path.resolve() / "clone")
    codex.script.append(shell("cat tax.py"))
    codex.say(codex.new_chat(), "Hello.")
    assert all(text in context_of(codex) for text in ("uses tabs", "Round half to even."))
    assert not any(text in context_of(codex) for text in (POLICY, "Problems"))
    assert git(tmp_path / "clone", "status", "--porcelain") == ""


def test_a_sandboxed_agent_sets_up_and_its_command_survives_an_upgrade(
    tmp_path, codex_with, marketplaces
):
    new = Project(tmp_path.resolve() / "new")
    new.root.mkdir()
    git(new.root, "init")
    marketplace = shutil.copytree(marketplaces["zip"], tmp_path.resolve() / "marketplace")
    codex = codex_with(new.root, marketplace)
    chat = codex.new_chat()
    codex.say(chat, "Hello.")
    assert "Project memory" not in context_of(codex)
    assert os.listdir(new.root) == [".git"]
    (skill,) = (tmp_path / "codex/home/.codex/plugins/cache").rglob("SKILL.md")
    set_up = re.search(r"`(sh SKILL_FOLDER.*?)`", skill.read_text(encoding="utf-8"))[1]
    codex.script.append(shell(set_up.replace("SKILL_FOLDER", str(skill.parent))))
    codex.say(chat, "Set up supplementary memory.")
    command = printed_command(words(codex.turns[-1]["input"][-1]))

    manifest = marketplace / ".codex-plugin/plugin.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"version": "9.0.0"}))
    codex.install_plugin(str(marketplace))
    assert not skill.exists()
    codex.script.append(shell(f"{command} remember policy - <<'EOF'\n{POLICY}\nEOF"))
    codex.resume(chat)
    codex.say(chat, "Save it.")
    assert new.texts() == [POLICY]
    assert sorted(os.listdir(new.root)) == [".git", "AI_MEMORY_BUNDLE"]


@pytest.mark.slow
def test_claudes_command_has_no_pattern_and_survives_an_upgrade(project, claude, tmp_path):
    ignore = shutil.ignore_patterns("__pycache__")
    source = Project(shutil.copytree(PACKAGE, tmp_path.resolve() / "source", ignore=ignore))
    source.commit()
    listing = tmp_path / "marketplace/.claude-plugin/marketplace.json"
    listing.parent.mkdir(parents=True)
    plugin = {"name": "hotstate", "source": {"source": "url", "url": source.root.as_uri()}}
    listing.write_text(
        json.dumps({"name": "hotstate", "owner": {"name": "x"}, "plugins": [plugin]})
    )
    install_plugin(claude, listing.parent.parent)
    claude.trust(project.root)
    command = printed_command(claude.say("First."))
    assert "plugins/cache" in command
    assert "*" not in command

    manifest = source.root / ".claude-plugin/plugin.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"version": "9.0.0"}))
    source.commit()
    claude.run("plugin", "update", "hotstate@hotstate")
    claude.calls.append(("Bash", {"command": f"{command} remember fact Saved."}))
    assert "/9.0.0/" in printed_command(claude.say("Save it."))
    assert "Saved." in project.texts()


def test_codex_serves_no_untrusted_project(project, codex_with, tmp_path):
    codex = codex_with(project.root)
    config = tmp_path / "codex/home/.codex/config.toml"
    config.write_text(config.read_text().replace('"trusted"', '"untrusted"'))
    codex.script.append(shell("cat tax.py"))
    codex.say(codex.new_chat(), "How does tax.py round?")
    assert all(text not in words(codex.turns[-1]) for text in (POLICY, LESSON))


@pytest.mark.parametrize("trusted", ["all", "plugin", "note of the project"])
@pytest.mark.slow
def test_with_a_project_hook_as_well_codex_gets_everything_once(project, codex_with, trusted):
    project.run("init")
    project.save("policy", "Ask me.", "--before", "touch x")
    is_trusted = {
        "all": lambda hook: True,
        "plugin": lambda hook: hook["pluginId"],
        "note of the project": lambda hook: hook["pluginId"] or hook["eventName"] == "sessionStart",
    }
    codex = codex_with(project.root, trusts=is_trusted[trusted])
    codex.script += [shell("cat tax.py"), shell("touch x")]
    codex.say(codex.new_chat(), "Hello.")
    seen = words(codex.turns[-1])
    assert [seen.count(text) for text in (POLICY, LESSON, "Not run yet")] == [1, 1, 1]


@pytest.mark.slow
def test_with_a_project_hook_as_well_claude_gets_everything_once(project, claude, marketplaces):
    project.run("init", "--host", "claude", "--minimal")
    install_plugin(claude, marketplaces["zip"])
    claude.trust(project.root)
    claude.calls.append(("Bash", {"command": "cat tax.py"}))
    request = claude.say("First.")
    assert [request.count(text) for text in (POLICY, LESSON)] == [1, 1]


@pytest.mark.slow
def test_doctor_covers_the_plugin_in_codex(project, codex_with, binary, monkeypatch):
    codex = codex_with(project.root, trusts=lambda hook: False)
    use_as_users_client(monkeypatch, binary("codex"), "CODEX_HOME", codex.settings)
    assert "not trusted" in project.refuse("doctor")
    codex.trust(lambda hook: True)
    assert project.run("doctor", "--live").count("reached the model") == 6


@pytest.mark.slow
def test_doctor_covers_the_plugin_in_claude(project, claude, marketplaces, binary, monkeypatch):
    install_plugin(claude, marketplaces["checkout"])
    use_as_users_client(monkeypatch, binary("claude"), "HOME", claude.home)
    monkeypatch.delenv("CLAUDE_CONFIG_DIR")
    assert "only trusted projects" in project.refuse("doctor")
    claude.trust(project.root)
    assert project.run("doctor", "--live").count("reached the model") == 5


def test_the_allow_rules_that_init_shows_spare_claudes_approvals(project, claude):
    rules = json.loads(re.search(r'\["Bash.*]', project.run("init", "--host", "claude"))[0])
    claude.options = ["--permission-mode", "default"]
    command = printed_command(claude.say("First."))
    save = ("Bash", {"command": f"{command} remember fact - <<'EOF'\nAllowed.\nEOF"})
    index = project.read("index.md").replace("\nhotstate update", f"\n{command} update")
    update = re.search(r"(?s)```sh\n(\S+ \S+ update .*?)```", index)[1].partition("\n")
    example = update[0] + re.sub(r"(?m)^(?:forget|replaces|done) = .*", "", "\n" + update[2])
    for allowed in ([], rules):
        path = project.root / ".claude/settings.local.json"
        path.write_text(
            json.dumps(json.loads(path.read_text()) | {"permissions": {"allow": allowed}})
        )
        claude.trust(project.root)
        claude.calls += [save, ("Bash", {"command": example})]
        claude.say("Save.")
        assert ("Allowed." in project.texts()) == bool(allowed)
        assert ("<a rule the user set>" in project.texts()) == bool(allowed)
