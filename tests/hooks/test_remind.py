import os

import pytest

from support import rollout


@pytest.fixture
def remind(installed, tmp_path):
    """Plays a Codex tool call at some size of the context, and says if a reminder came."""

    def play(tokens, output=""):
        path = tmp_path / f"{os.urandom(4).hex()}.jsonl"
        info = {"model_context_window": 258_400, "last_token_usage": {"total_tokens": 1}}
        path.write_text(
            rollout("event_msg", type="token_count", info=info)
            + rollout("token_usage_record", usage={"total_tokens": tokens})
        )
        return "Checkpoint" in installed.tool("true", output, transcript_path=str(path))

    return play


def test_it_comes_once_before_each_compaction_and_not_by_count(remind):
    assert not any(remind(50_000) for _ in range(31))
    sizes = (210_000, 216_000, 230_000, 9_000, 220_000)
    assert [remind(tokens) for tokens in sizes] == [False, True, False, False, True]


def test_a_large_result_counts_before_it_is_sent(remind):
    assert remind(210_000, "x" * 30_000)


def test_a_configured_limit_is_followed(remind, tmp_path):
    (tmp_path / "codex-home").mkdir()
    (tmp_path / "codex-home/config.toml").write_text("model_auto_compact_token_limit = 90_000\n")
    assert [remind(50_000), remind(61_000)] == [False, True]


def test_a_checkpoint_just_made_is_not_asked_for(installed, remind):
    remind(210_000)
    installed.run("state", "--next", "Go.")
    assert not remind(216_000)


def test_the_note_says_when_another_chat_worked_past_the_last_save(installed):
    def says_so(chat="two"):
        return "worked on after the last save" in installed.hook(session_id=chat, source="startup")

    installed.tool("true")
    assert not says_so()
    for event in ("PostToolUse", "PostToolUseFailure"):
        installed.tool("true", event=event)
    assert [says_so(), says_so("one")] == [True, False]
    installed.run("state", "--next", "Go.")
    assert not says_so()
