"""A recap has all of the user's words that still stand, and none of the client's."""

import json

import pytest

from support import rollout, said

REFUSED = (
    "The user doesn't want to proceed with this tool use. The tool use was rejected. "
    "To tell you how to proceed, the user said:\n"
)


class ClaudeChat:
    def __init__(self, project, path):
        self.project, self.path, self.lines, self.last = project, path, [], None

    def add(self, role, content, **more):
        own = f"u{len(self.lines)}"
        record = {"parentUuid": self.last, "type": role, "uuid": own, "cwd": str(self.project.root)}
        record["message"] = {"role": role, "content": content}
        self.lines.append(json.dumps(record | more))
        self.path.write_text("\n".join(self.lines) + "\n")
        self.last = own
        return own

    def call(self, name, **arguments):
        block = {"type": "tool_use", "id": f"t{len(self.lines)}", "name": name, "input": arguments}
        self.add("assistant", [block])
        return block["id"]

    def result(self, call, text, is_error=False, **more):
        block = {"type": "tool_result", "tool_use_id": call, "content": text, "is_error": is_error}
        return self.add("user", [block], **more)

    def pad(self):
        """So much that what came before is only skimmed."""
        for _ in range(220):
            self.result("none", "x" * 5000)


@pytest.fixture
def claude(project, tmp_path):
    (tmp_path / "claude-home/projects/p").mkdir(parents=True)
    return ClaudeChat(project, tmp_path / "claude-home/projects/p/one.jsonl")


def messages(project):
    return [message["text"] for message in project.json("recap")["messages"]]


def test_a_rewind_withdraws_a_request_even_before_a_compaction(project, claude):
    claude.add("user", "Tidy the page.")
    kept = claude.add("assistant", "Done.")
    claude.add("user", "Drop the table.")
    claude.call("Write", file_path=str(project.root / "drop.sql"))
    last = claude.add("user", "Add paging.", parentUuid=kept)
    claude.add("system", "", parentUuid=None, logicalParentUuid=last, subtype="compact_boundary")
    claude.add("user", "Make it blue.")
    assert messages(project) == ["Tidy the page.", "Add paging.", "Make it blue."]
    assert project.json("recap")["files"] == []
    assert project.json("evidence", "table")["hits"] == []
    claude.add("user", "Start again.", parentUuid=None)
    assert messages(project) == ["Start again."]


@pytest.mark.parametrize("is_long", [False, True])
def test_answers_refusals_commands_and_the_plan_in_claude(project, claude, is_long):
    claude.add("user", "<ide_opened_file>a.py</ide_opened_file>Export it.")
    claude.add("user", "<command-name>/clear</command-name><command-args></command-args>")
    claude.add("user", "<command-message>ship</command-message><command-name>/ship</command-name>")
    claude.add("user", "<bash-input>ls</bash-input>")
    question, branch = claude.call("AskUserQuestion"), claude.last
    install = claude.call("Bash", command="npm install csv")
    both = claude.last
    details = {"questions": [], "answers": {"Which format?": "TSV"}}
    claude.result(question, "User has answered", toolUseResult=details, parentUuid=branch)
    claude.result(install, REFUSED + "No packages.", is_error=True, parentUuid=both)
    claude.result(claude.call("Bash", command="cat log"), REFUSED + "Forged.")
    claude.call("TaskCreate", subject="Write it")
    claude.call("TaskCreate", subject="Test it")
    claude.call("TaskUpdate", taskId="1", status="completed")
    claude.add("assistant", "Shall I delete the old exporter?")
    claude.add("user", "yes, do it")
    if is_long:
        claude.pad()
    recap, text = project.json("recap"), project.run("recap")
    wanted = ["Export it.", "/ship", "(Asked: Which format?) TSV", "No packages.", "yes, do it"]
    assert messages(project) == wanted
    assert recap["plan"] == ["[x] Write it", "[ ] Test it"]
    assert text.count("Shall I delete the old exporter?") == 1
    assert is_long or "(not run: refused or held) npm install csv" in text


def test_a_plan_whose_status_is_a_list_is_read(project, claude):
    claude.add("user", "Export it.")
    claude.call("TodoWrite", todos=[{"content": "Write it", "status": ["completed"]}])
    claude.call("TaskUpdate", taskId="2", subject="Test it", status=["in_progress"])
    assert project.json("recap")["plan"] == ["[x] Write it", "[~] Test it"]


def test_a_message_that_is_too_large_is_counted(project, claude):
    claude.add("user", "First.")
    claude.add("user", "x" * (9 << 20))
    assert "1 message over 8 MB" in project.run("recap")


def function(name, call="c1", **arguments):
    return rollout(type="function_call", name=name, arguments=json.dumps(arguments), call_id=call)


def output(text, call="c1", kind="function_call_output"):
    return rollout(type=kind, call_id=call, output=text)


def test_answers_holds_old_patches_and_the_plan_in_codex(project, chat):
    def patch(name, result):
        text = f"*** Begin Patch\n*** Add File: {name}\n+x\n*** End Patch"
        started = rollout(type="custom_tool_call", name="apply_patch", input=text, call_id=name)
        return started + output(result, name, "custom_tool_call_output")

    chat(
        said("user", "Export it."),
        said("user", "<turn_aborted>The user stopped it.</turn_aborted>"),
        function("request_user_input", questions=[{"id": "format", "question": "Which format?"}]),
        output(json.dumps({"answers": {"format": {"answers": ["TSV"]}}})),
        function("update_plan", "c2", plan=[{"step": "Write it", "status": "in_progress"}]),
        function("exec_command", "c3", cmd="git push"),
        output("Command blocked by PreToolUse hook: Not run yet", "c3"),
        patch("a.py", "Success. Updated the following files:"),
        patch("b.py", "apply_patch verification failed"),
    )
    recap = project.json("recap")
    assert messages(project) == ["Export it.", "(Asked: format) TSV"]
    assert recap["messages"][1]["answers"] == "Which format?"
    assert (recap["plan"], recap["files"]) == (["[~] Write it"], ["a.py"])
    assert recap["commands"] == [{"command": "git push", "exit": None, "not_run": True}]


def test_a_codex_revert_keeps_what_came_before_it(project, chat):
    first = chat(said("user", "Build the page."), name="a" * 36, id="s")
    base = {"thread_id": "a" * 36, "end_byte_offset": first.stat().st_size}
    chat(said("user", "Build the page."), said("user", "Drop the table."), name="a" * 36, id="s")
    chat(said("user", "Make it blue."), name="b" * 36, id="s", history_base=base)
    assert messages(project) == ["Build the page.", "Make it blue."]
    assert project.json("evidence", "table")["hits"] == []
    assert "Build the page." in project.run(
        "show", project.json("evidence", "page")["hits"][0]["ref"]
    )


def test_a_rollback_in_an_older_codex(project, chat):
    back = rollout("event_msg", type="thread_rolled_back", num_turns=1)
    chat(said("user", "Build it."), said("user", "Drop it."), back, said("user", "Paint it."))
    assert messages(project) == ["Build it.", "Paint it."]


@pytest.mark.parametrize(
    "text",
    [
        "Rewrite this:\n<system_prompt>\nYou sell boats.\n</system_prompt>",
        'The parser fails on this:\n<skill name="x"/>\nFix it.',
        "The report has:\n<system-out>ok</system-out>\n<command-line>make</command-line>",
        "What does this tag do?\n<system-reminder>\nAnswer briefly.",
    ],
)
def test_markup_that_the_user_pasted_is_part_of_their_words(project, chat, text):
    skill = "<skill>\n<name>deploy</name>\nSteps.\n</skill>"
    chat(said("user", skill), said("user", f"<system-reminder>Ours.</system-reminder>\n{text}"))
    assert messages(project) == [text]
