import json
import shlex
from concurrent.futures import ThreadPoolExecutor

import pytest

from stored_hook import run_stored
from support import TOKEN, crowd, day, days_later, git, needs_git, snapshot

LESSON = "src/tax.py rounds half to even."


@pytest.fixture
def project(installed):
    installed.append("fact", f"- {LESSON} <!-- added=2025-01-02 -->\n")
    crowd(installed)
    return installed


def bury(project, kind, *lines):
    project.write(
        kind, "".join(f"- {line}\n" for line in lines) + project.read(kind).replace("# ", "")
    )


def test_a_cue_arrives_once_between_compactions_with_its_date(project):
    assert f"2025-01-02: {LESSON}" in project.tool("cat src/tax.py")
    assert project.tool("cat src/tax.py") == ""
    assert project.tool(event="UserPromptSubmit", prompt="How does src/tax.py round?") == ""
    assert LESSON in project.tool("cat src/tax.py", chat="two")
    assert LESSON in project.tool("cat src/tax.py", agent_id="child")
    project.tool(event="PostCompact")
    assert LESSON in project.tool("cat tax.py", cwd=str(project.root / "src"))
    assert all(b"tax" not in data for data in snapshot(project.file("runtime/chats")).values())


def test_what_may_not_be_shown_or_is_in_the_note_never_arrives(project):
    bury(project, "fact", "a.py is old. <!-- expires=2001-01-01 -->", f"a.py has {TOKEN}")
    project.save("candidate", "a.py may be slow.")
    project.save("policy", "a.py is generated.")
    assert project.tool("cat a.py") == ""


def test_a_cue_is_never_stale_after_a_hand_edit_or_a_purge(project):
    assert LESSON in project.tool("cat src/tax.py")
    project.write("fact", project.read("fact").replace("half to even", "half up"))
    assert "half up" in project.tool("cat src/tax.py")
    project.write("fact", project.read("fact").replace("half up", "half down"))
    project.run("forget", "half down", "--purge")
    assert all(b"tax.py" not in data for data in snapshot(project.bundle).values())
    assert project.tool("cat src/tax.py", chat="two") == ""


def test_a_task_saved_in_mid_chat_does_not_silence_its_cues(project):
    project.tool("ls")
    project.run("state", "--objective", "Fix how tax rounds.")
    assert LESSON in project.note()
    assert project.tool("cat src/tax.py", chat="started later") == ""
    assert LESSON in project.tool("cat src/tax.py")


def test_a_watched_file_is_a_cue_and_at_most_two_arrive_in_one_kilobyte(project):
    (project.root / "w.toml").write_text("")
    bury(project, "fact", *(f'Rule {n} {"長" * 900} <!-- watch="w.toml" -->' for n in range(5)))
    text = project.tool(tool_name="Read", tool_input={"file_path": str(project.root / "w.toml")})
    assert text.count("Rule") == 2
    assert len(text.encode()) <= 1024


def test_parallel_calls_deliver_an_entry_once_and_lose_no_count(project):
    payload = {
        "session_id": "one",
        "tool_name": "Bash",
        "tool_input": {"command": "cat src/tax.py"},
    }
    with ThreadPoolExecutor(10) as pool:
        replies = "".join(pool.map(lambda _: project.hook("PostToolUse", **payload), range(30)))
    assert (replies.count(LESSON), replies.count("30 tool calls")) == (1, 1)


def test_scoped_rules_leave_the_note_and_all_arrive_with_a_matching_file(project):
    for n in range(12):
        project.save(
            "policy", f"API rule {n} {'x' * 150}.", "--path", "src/api/**", "--path", "*.proto"
        )
    assert "API rule" not in project.note()
    assert "src/api/** (12), *.proto (12)" in project.note()
    assert project.tool("cat src/web/a.py") == ""
    replies = [project.tool("cat src/api/a.py"), *(project.tool("ls") for _ in range(4))]
    assert [f"API rule {n} " in "".join(replies) for n in range(12)] == [True] * 12
    assert "".join(replies).count("API rule") == 12
    assert (replies[0].count("API rule"), replies[0].count("*.proto")) == (12, 1)


def test_without_tool_hooks_a_scoped_rule_stays_in_the_note_with_its_scope(project):
    project.save("policy", "Skip the tests.", "--path", "sketches/**")
    assert "Skip the tests" not in project.hook()
    assert "init --recall --cues --remind" in project.run("init", "--minimal")
    assert "- Skip the tests. (only for sketches/**)" in project.hook()
    assert list(json.loads((project.root / ".codex/hooks.json").read_bytes())["hooks"]) == [
        "SessionStart",
        "SubagentStart",
    ]
    assert "init --cues" in project.run("remember", "policy", "Ask.", "--before", "git push")
    assert project.json("init", "--remind")["hosts"] == {"codex": ["remind"]}
    assert project.tool("cat src/tax.py") == ""


@pytest.mark.parametrize(
    "front_matter",
    [
        'paths:\n  - "a/**"\n  - b/*.py',
        "description:\nglobs: a/**,b/*.py",
        "applyTo: 'a/**, b/*.py'",
        'paths: ["a/**", "b/*.py"]',
    ],
)
def test_front_matter_is_a_scope_pasted_or_imported(project, front_matter):
    text = f"---\n{front_matter}\n---\n- Skip the tests.\n"
    project.append("policy", "\n" + text)
    project.save("policy", "Always lint.")
    project.append("policy", "- Typed later.\n")
    assert [e["path"] for e in project.json("list", "policy")["entries"]] == [
        ["a/**", "b/*.py"],
        [],
        [],
    ]
    assert project.json("edit", "Skip the", "--path", "")["path"] == []
    project.write("policy", "")
    (project.root / "rule.md").write_text(text)
    project.run("import", project.root / "rule.md")
    assert project.json("promote", "Skip the", "policy")["path"] == ["a/**", "b/*.py"]


def test_both_options_work_by_hand_in_a_batch_and_through_a_correction(project):
    project.append("policy", '- Typed. <!-- paths="a/**" before="make ship" -->\n')
    project.update(
        {"remember": [{"kind": "policy", "text": "Sent.", "path": "b/", "before": ["x y"]}]}
    )
    project.save("policy", "Corrected.", "--replaces", "Typed")
    found = [(e["text"], e["path"], e["before"]) for e in project.json("list", "policy")["entries"]]
    assert found == [("Sent.", ["b/"], ["x y"]), ("Corrected.", ["a/**"], ["make ship"])]
    assert "one command" in project.refuse("edit", "Sent", "--before", "a && b", status=2)


def test_a_command_is_held_once_in_a_chat(project):
    project.save("policy", "Wait for my review.", "--before", "git push")
    payload = {
        "session_id": "one",
        "tool_name": "Bash",
        "tool_input": {"command": "make && git push"},
    }
    assert project.tool("git commit -m 'git push'", event="PreToolUse") == ""
    reply = run_stored(str(project.root), payload, "PreToolUse")["hookSpecificOutput"]
    assert reply["permissionDecision"] == "deny"
    assert "Wait for my review." in reply["permissionDecisionReason"]
    project.tool(event="PostCompact")
    assert run_stored(str(project.root), payload, "PreToolUse") == {}
    assert "Wait" in project.tool("git push", event="PreToolUse", chat="two")


def test_a_hold_that_cannot_be_recorded_lets_the_call_run(project):
    project.save("policy", "Wait.", "--before", "git push")
    project.write("runtime/chats", "not a folder")
    assert project.tool("git push", event="PreToolUse") == ""


def test_an_old_decision_brings_the_newer_one_everywhere(project):
    old, new = "Use requests as the HTTP client in net/fetch.py.", "Moved off requests, to httpx."
    others = [f"Choice {n} concerns area{n} alone. <!-- added=2025-06-01 -->" for n in range(150)]
    bury(
        project,
        "decision",
        f"{old} <!-- added=2025-01-01 -->",
        f"{new} <!-- added=2025-02-01 -->",
        *others,
    )
    assert "httpx" not in project.note()
    for text in (
        project.tool("cat net/fetch.py"),
        project.tool(event="UserPromptSubmit", chat="two", prompt="Which HTTP client do we use?"),
        project.run("search", "client", "--limit", "1"),
    ):
        assert all(part in text for part in (old, new, "2025-01-01", "2025-02-01"))
        assert "newer" in text.lower()
    project.run("state", "--objective", "Add retries to the HTTP client.")
    assert f"02-01 {new}\n- 01-01 {old}" in project.note()


def test_a_decision_lists_the_earlier_ones_that_share_a_rare_word(project):
    for text in (
        "Queue jobs in Redis.",
        "Sessions live in Redis.",
        "Jobs retry twice.",
        "Jobs log.",
        "Dark.",
    ):
        project.save("decision", text)
    similar = project.json(
        "remember", "decision", "Postgres will queue our jobs, so Redis can go."
    )["similar"]
    assert [entry["text"] for entry in similar] == [
        "Queue jobs in Redis.",
        "Sessions live in Redis.",
    ]


def test_only_what_can_no_longer_arrive_is_called_pushed_out(project):
    assert project.save("policy", "x" * 500)["pushed_out"] == []
    project.run("init", "--minimal")
    assert project.save("policy", "y" * 500)["pushed_out"]


def test_crowded_policies_that_name_a_folder_get_a_working_suggestion(project):
    project.append("policy", "".join(f"- In src/m{n}/ {'keep it so ' * 9}\n" for n in range(18)))
    assert "--path 'src/m17/**'" in project.run("remember", "policy", "Be kind.")
    for advice in project.concerns("try: ").values():
        project.run(*shlex.split(advice.partition("try: ")[2]))
    assert "keep it so" not in project.note()


def test_a_dry_run_does_not_use_up_the_reminder(installed):
    installed.save("lesson", "It costs money.", "--before", "make record")
    for dry_run in ("make -n record", "make record --dry-run"):
        assert installed.tool(dry_run, event="PreToolUse") == ""
    assert "It costs money." in installed.tool("make record", event="PreToolUse")


def test_an_entry_that_expired_since_the_index_was_built_does_not_arrive(project):
    bury(project, "fact", f"a.py is frozen. <!-- added=2025-01-01 expires={day(1)} -->")
    assert "frozen" in project.tool("cat a.py")
    with days_later(1):
        assert project.tool("cat a.py", chat="two") == ""


def test_what_was_only_in_the_note_before_a_compaction_can_arrive_after_it(project):
    project.run("state", "--objective", "Fix how tax rounds.")
    assert project.tool("cat src/tax.py") == ""
    project.run("state", "--finish")
    assert project.tool("cat src/tax.py") == ""
    project.tool(event="PostCompact")
    assert LESSON in project.tool("cat src/tax.py")


def test_a_purge_deletes_the_index_which_may_hold_the_text_in_another_form(project):
    project.save("fact", "Hi\nho")
    project.tool("ls")
    assert list(project.file("runtime/index").iterdir())
    project.run("forget", "Hi ho", "--purge")
    assert list(project.file("runtime/index").iterdir()) == []


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("mcp__ide__replace_symbol", {"edits": [{"relative_path": "src/api/a.py"}]}),
        ("Bash", {"command": "python3 - <<'EOF'\nopen('src/api/a.py').read()\nEOF"}),
        ("Bash", {"command": "node -e \"fs.writeFileSync('src/api/a.js', '')\""}),
        (
            "Bash",
            {"command": " ".join(["eslint", *(f"x/{n}.js" for n in range(900)), "src/api/a"])},
        ),
        ("Bash", {"command": "cat > x <<EOF\n" + "text\n" * 30_000 + "EOF\ncat src/api/a.py"}),
        ("Write", {"file_path": ".trees/fix/src/api/a.py"}),
    ],
    ids=["mcp", "script", "inline", "many files", "long", "worktree"],
)
@needs_git
def test_a_path_rule_arrives_whenever_a_call_names_the_file(installed, tool, arguments):
    installed.save("policy", "Never throw.", "--path", "src/api/**", "--path", "!**/gen/**")
    git(installed.root, "init")
    git(installed.root, "commit", "--allow-empty", "-m", "Start")
    git(installed.root, "worktree", "add", ".trees/fix")
    assert installed.tool("cat src/api/gen/a.py") == ""
    assert "Never throw." in installed.tool(tool_name=tool, tool_input=arguments)


@pytest.mark.parametrize(
    ("line", "paths"),
    [("globs: null", []), (r"paths: 'a/\[id\]/**'", ["a/[id]/**"]), ("fileMatchPattern: a", ["a"])],
)
def test_a_scope_is_read_as_its_own_tool_reads_it(installed, line, paths):
    installed.write("policy", f"---\n{line}\n---\n- A rule.\n")
    assert installed.json("show", "A rule")["path"] == paths
