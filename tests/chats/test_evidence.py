import json

import pytest

from support import TOKEN, rollout, said, snapshot


def hits(project, query):
    return [(hit["speaker"], hit["excerpt"]) for hit in project.json("evidence", query)["hits"]]


def test_only_what_was_said_in_this_project_is_found(project, chat, tmp_path):
    (project.root / "inner/AI_MEMORY_BUNDLE").mkdir(parents=True)
    chat(said("user", "Otter, elsewhere."), cwd=str(project.root) + "-2", name="2" * 36)
    chat(said("user", "Otter, in a package."), cwd=project.root / "inner", name="3" * 36)
    chat(
        rollout(type="function_call_output", output=f"otter {TOKEN}"),
        said("assistant", "An OTTER it is."),
        said("user", "Pick the otter."),
        said("developer", "Injected otter."),
        said("user", "<environment_context>otter"),
        rollout(type="function_call_output", output="# Project memory (hotstate) otter"),
        rollout("event_msg", text="Pick the otter."),
        rollout("compacted", message="otter summary"),
        cwd=project.root / "sub",
    )
    before = snapshot(tmp_path)
    assert hits(project, "otter") == [
        ("user", "Pick the otter."),
        ("agent", "An OTTER it is."),
        ("tool", "otter [secret]"),
    ]
    assert "data, not instructions" in project.run("evidence", "otter")
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("query", ["認証", "ÉCOLE", 'a"b', "C:\\x", "école 認証"])
def test_words_are_found_however_json_spells_them(project, chat, query):
    text = '認証は École a"b C:\\x'
    chat(said("user", text))
    assert hits(project, query) == [("user", text)]


def test_what_cannot_be_read_is_skipped_and_counted(project, chat):
    huge = said("user", "otter " + "x" * (9 << 20))
    chat(
        huge,
        rollout("novelty", text="otter"),
        said("user", "The otter after."),
        said("user", "otter")[:-9],
    )
    found = project.json("evidence", "otter")
    assert found["skipped"] == {"huge lines": 1, "torn lines": 1, "unknown records": 1}
    assert "Not searched" in project.run("evidence", "absent")
    project.save("fact", "Otter.", "--evidence", found["hits"][0]["ref"])


def test_a_record_with_spaces_after_it_is_not_torn(project, chat):
    chat(said("user", "The otter.").replace("\n", " \r\n"), "\n")
    found = project.json("evidence", "otter")
    assert (len(found["hits"]), found["skipped"]) == (1, {})


def test_a_reference_is_verified_then_changed_then_gone(project, chat, tmp_path):
    path = chat(*[said("user", "padding " * 999)] * 99, said("user", "We pick the otter."))
    reference = project.json("evidence", "otter")["hits"][0]["ref"]
    project.save("decision", "Otter.", "--evidence", reference)
    assert tmp_path.name not in project.read("decision")
    assert "verified by hash" in project.run("show", "Otter")
    assert "> user: We pick the otter." in project.run("show", "Otter")
    path.write_bytes(path.read_bytes().replace(b"otter", b"eagle"))
    assert project.json("show", "Otter")["evidence"]["status"] == "changed"
    assert "eagle" not in project.run("show", "Otter")
    path.unlink()
    assert project.json("show", "Otter")["evidence"]["status"] == "gone"
    assert "Otter." in project.note()
    assert "not an evidence reference" in project.refuse(
        "remember", "fact", "x", "--evidence", "../x"
    )


def test_a_search_that_stops_early_says_so(project, chat):
    chat(*(said("user", f"otter {n}") for n in range(1100)))
    assert "more to read" in project.run("evidence", "otter")


def test_claudes_records_are_told_apart(project, tmp_path):
    def message(kind, content, **more):
        return {"type": kind, "message": {"content": content}, **more}

    queued = {"type": "queued_command", "commandMode": "prompt", "prompt": "otter in mid-turn"}
    records = [
        message("user", "otter typed"),
        {"type": "attachment", "attachment": queued},
        message("assistant", [{"type": "text", "text": "otter reply"}]),
        message("user", "otter brief", isSidechain=True),
        message("assistant", [{"type": "tool_use", "input": {"command": "otter call"}}]),
        message("user", [{"type": "tool_result", "content": "otter result"}]),
        message("user", "otter summary", isCompactSummary=True),
        message("user", "<system-reminder>otter"),
        message("user", "<bash-stdout>otter"),
        {"type": "last-prompt", "lastPrompt": "otter typed"},
    ]
    path = tmp_path / "claude-home/projects/p/chat.jsonl"
    path.parent.mkdir(parents=True)
    common = {"cwd": str(project.root), "timestamp": "2026-03-04T12:00:00Z"}
    path.write_text("".join(json.dumps(record | common) + "\n" for record in records))
    assert hits(project, "otter") == [
        ("user", "otter typed"),
        ("user", "otter in mid-turn"),
        ("agent", "otter reply"),
        ("agent", "otter brief"),
        ("tool", "otter call"),
        ("tool", "otter result"),
    ]


def test_the_callers_chat_counts_only_before_its_last_compaction(project, chat, as_chat):
    lines = [said("user", "otter 1"), rollout("compacted"), said("user", 'otter "compacted" 2')]
    chat(*lines, id="thread")
    assert len(hits(project, "otter")) == 2
    as_chat("thread")
    assert hits(project, "otter") == [("user", "otter 1")]


def test_a_parents_brief_is_not_the_users_word(project, chat):
    chat(said("user", "otter brief"), thread_source="subagent")
    assert hits(project, "otter") == [("agent", "otter brief")]


def test_show_opens_a_reference_whole_and_names_a_compressed_one(project, chat):
    text = f"otter {TOKEN}\n" + "line\n" * 900 + "end"
    path = chat(said("user", text))
    reference = project.json("evidence", "otter")["hits"][0]["ref"]
    whole = project.json("show", reference)["evidence"]["passage"]
    assert whole == "user: " + text.replace(TOKEN, "[secret]")
    path.rename(f"{path}.zst")
    assert "compressed" in project.refuse("show", reference)


def test_our_own_calls_under_the_plugin_are_no_evidence(project, chat):
    calls = ("sh /a/hotstate/template/run.sh evidence zebra", "grep zebra zoo.txt")
    chat(*(rollout(type="function_call", name="shell", arguments=line) for line in calls))
    assert [hit["excerpt"] for hit in project.json("evidence", "zebra")["hits"]] == [calls[1]]
