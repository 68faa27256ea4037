import json

import pytest

from stored_hook import run_stored

RULE = "gen/ is generated: change the schema instead."
PATCH = "*** Begin Patch\n*** Update File: gen/a.py\n@@\n+x\n*** End Patch"
DIFF = "<<'EOF'\n--- a/gen/a.ts\n+++ b/gen/a.ts\n@@ -1 +1 @@\n-x\n+y\nEOF"


def entries_before_a_call(project):
    return json.loads((project.root / ".codex/hooks.json").read_bytes())["hooks"]["PreToolUse"]


def test_other_flags_get_another_hold(installed):
    installed.save("policy", "Ask first.", "--before", "git clean")
    lines = ["git clean -nd", "git clean -fd", "git clean -d -f src", "git clean -nd"]
    held = [bool(installed.tool(line, event="PreToolUse")) for line in lines]
    assert held == [True, True, False, False]


@pytest.mark.parametrize("call_id", ["call_1", "exec-1"])
def test_the_reason_is_sent_once_and_in_a_script_where_it_cannot_be_hidden(installed, call_id):
    installed.save("policy", "Ask first.", "--before", "git push")
    call = {"session_id": "a", "tool_name": "Bash", "tool_input": {"command": "git push"}}
    reply = run_stored(str(installed.root), call | {"tool_use_id": call_id}, "PreToolUse")
    assert str(reply).count("Ask first.") == 1
    key = "additionalContext" if call_id == "exec-1" else "permissionDecisionReason"
    assert "Ask first." in reply["hookSpecificOutput"][key]


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("apply_patch", {"command": PATCH}),
        ("Write", {"file_path": "gen/a.py"}),
        ("Bash", {"command": "sed -i s/a/b/ gen/a.py"}),
        ("Bash", {"command": "python3 -c \"open('gen/a.py', 'w')\""}),
        ("mcp__files__write_file", {"path": "gen/a.py"}),
    ],
)
def test_the_first_write_to_a_matching_file_is_held(installed, tool, arguments):
    installed.save("policy", RULE, "--path", "gen/**", "--before", "edit")
    call = {"event": "PreEdit", "tool_name": tool, "tool_input": arguments}
    for harmless in ("cat gen/a.py", "touch src/a.py"):
        assert installed.tool(harmless, event="PreToolUse") == ""
    assert RULE in installed.tool(**call)
    assert installed.tool(**call) == ""


def test_its_hook_is_always_installed_except_with_minimal(installed):
    first, _ = entries_before_a_call(installed)
    installed.run("init", "--minimal")
    assert "--path" in installed.refuse("remember", "policy", RULE, "--before", "edit", status=2)
    save = ("remember", "policy", RULE, "--path", "gen/**", "--before", "edit")
    for output in (installed.run(*save), installed.refuse("doctor")):
        assert "`--before edit` is missing" in output
    installed.run("init", "--cues")
    assert entries_before_a_call(installed)[0] == first
    assert "apply_patch" in entries_before_a_call(installed)[1]["matcher"]
    assert installed.json("init")["changes"] == {}
    for output in (installed.run(*save), installed.refuse("doctor")):
        assert "`--before edit` is not approved" in output
    installed.run("uninstall")
    assert not (installed.root / ".codex").exists()


def test_what_another_chat_saves_arrives_but_not_the_chats_own_save(installed):
    installed.tool("ls")
    installed.save("lesson", "tax.py rounds half to even.")
    reply = installed.run("remember", "lesson", "fee.py counts in cents.")
    installed.tool("hotstate remember lesson -", reply)
    assert "half to even" in installed.tool("cat tax.py")
    assert installed.tool("cat fee.py") == ""


@pytest.mark.parametrize(
    ("saved", "harmless", "call"),
    [
        ("scripts/deploy.sh", "shellcheck scripts/deploy.sh", "./scripts/deploy.sh"),
        ("kubectl apply", "kubectl apply --dry-run=client", "kubectl apply"),
        ("python manage.py migrate", "python3 manage.py check", "python3 manage.py migrate"),
        ("python", "python3 a.py", "python a.py"),
        ("pytest", "pip install -U pytest", "pytest"),
        ("docker compose -f a exec db psql", "psql dev", "docker compose -f a exec db psql"),
        ("rails db:reset", "ls", "docker compose -f dev.yml exec web rails db:reset"),
        ("terraform apply", "grep -- terraform apply", "aws-vault exec prod -- terraform apply"),
        ("prisma migrate", "ls", "pnpm --filter db prisma migrate"),
        ("prisma migrate", "ls", "npx prisma@latest migrate"),
        ("rm -rf", "find . -name x", "find . -name x -exec rm -rf {} +"),
        ("edit", "cp gen/a.ts /tmp/a.bak", "cp a.ts gen"),
        ("edit", "git show HEAD:gen/a.ts", "git rm gen/a.ts"),
        ("edit", "perl -ne print gen/a.ts", "perl -0pi -e s/a/b/ gen/a.ts"),
        ("edit", "ls gen", "rm -r gen"),
        ("edit", "ls", 'git -C "$PWD" rm gen/a.ts'),
        ("edit", "patch a.ts < fix.diff", "patch gen/a.ts < fix.diff"),
        ("edit", "bash -c 'cat gen/a.ts' > a.ts", "bash -c 'echo x' > gen/a.ts"),
        ("edit", "(cat gen/a.ts) > a.ts", "(echo x) > gen/a.ts"),
        ("edit", "{ cat gen/a.ts; } 2>&1", "{ echo x; } > gen/a.ts"),
        ("edit", "> a.ts", "> gen/a.ts"),
        ("edit", "git -C src rm gen/a.ts", "git -C gen rm a.ts"),
        ("edit", f"git apply --check {DIFF}", f"git apply {DIFF}"),
        ("edit", f"cat > fix.diff {DIFF}", f"patch -p1 {DIFF}"),
        ("edit", "cd src && mkdir gen && touch gen/a.ts", "cd gen && touch a.ts"),
        ("edit", "cd src && ls", "(cd src && ls); echo x > gen/a.ts"),
        ("edit", "ls", 'cd "$(git rev-parse --show-toplevel)" && echo x > gen/a.ts'),
    ],
)
def test_the_real_call_is_held_and_a_look_alike_is_not(installed, saved, harmless, call):
    for folder in ("gen", "src"):
        (installed.root / folder).mkdir()
    installed.save("policy", RULE, "--before", saved, *["--path", "gen/**"] * (saved == "edit"))
    assert installed.tool(harmless, event="PreToolUse") == ""
    assert RULE in installed.tool(call, event="PreToolUse")


def test_a_guessed_wrapper_does_not_use_up_the_hold(installed):
    installed.save("policy", RULE, "--before", "deploy.sh")
    for line in ("lint-tool deploy.sh", "./deploy.sh"):
        assert RULE in installed.tool(line, event="PreToolUse")
