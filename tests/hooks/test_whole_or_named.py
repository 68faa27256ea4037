"""What the saver asked for arrives at once and whole. Guesses come after it."""

import json

import pytest

from hotstate.hooks import chat_record
from hotstate.hooks.main import respond
from support import crowd, day

FILLER = "It was agreed at the counter after a long talk about queues, paper and noise. "


def prompt(project, text, **more):
    return project.tool(event="UserPromptSubmit", prompt=text, **more)


def write_old(project, kind, *entries):
    """They are old, and the note is full, so only a hook can bring them."""
    lines = (f"- {text} <!-- added={day(-90)} {fields} -->\n" for text, fields in entries)
    project.write(kind, "".join(lines))
    project.write("policy", "".join(f"- Never stack crate {n} by the door.\n" for n in range(150)))


@pytest.mark.parametrize(
    "ask",
    [
        lambda p: p.tool("cat fares/price.py"),
        lambda p: prompt(p, "Fix fares/price.py, please."),
        lambda p: prompt(p, "Add the night tariff."),
    ],
)
def test_all_entries_with_a_sign_arrive_at_once_and_whole(installed, ask):
    rules = [f"Rule {n}: {FILLER * 4}End of {n}." for n in range(6)]
    write_old(installed, "decision", *((rule, 'when="fares/**|tariff"') for rule in rules))
    text = ask(installed)
    assert [rule in text for rule in rules] == [True] * 6


@pytest.mark.parametrize(
    ("command", "arrives"),
    [("find fares -exec cat {} +", True), ("rg round fares", True), ("ls fares", False)],
)
def test_reading_a_whole_folder_brings_its_entries(installed, command, arrives):
    (installed.root / "fares").mkdir()
    write_old(installed, "decision", ("Round down.", "when=fares/**"))
    assert ("Round down." in installed.tool(command)) == arrives


def test_what_does_not_fit_is_counted_and_follows(installed):
    rules = [f"Rule {n}: {FILLER * 4}End of {n}." for n in range(30)]
    write_old(installed, "fact", *((rule, "when=tariff") for rule in rules))
    first = prompt(installed, "Add the night tariff.")
    assert f"{30 - first.count('End of')} more follow" in first
    replies = [first, *(installed.tool("ls") for _ in range(4))]
    assert ["".join(replies).count(rule) for rule in rules] == [1] * 30
    assert max(len(reply.encode()) for reply in replies) <= 4096


def test_an_entry_longer_than_any_delivery_is_named_and_not_quoted(installed):
    write_old(installed, "fact", (f"Never start. {FILLER * 60}", "id=a1 when=tariff"))
    text = prompt(installed, "Add the night tariff.")
    assert "about tariff [not quoted" in text
    assert "canonical/facts.md:1, or `show a1`" in text
    assert "Never start" not in text


def test_a_guess_that_was_only_named_still_comes_whole_with_its_sign(installed):
    rule = f"till.py is slow. {FILLER * 30}End."
    write_old(installed, "fact", (rule, "when=tariff"))
    assert "not quoted" in installed.tool("cat till.py")
    assert rule in prompt(installed, "Add the night tariff.")


def test_a_path_rule_arrives_with_a_prompt_that_names_the_file(installed):
    installed.save("policy", "Handlers never throw.", "--path", "src/api/**")
    assert prompt(installed, "Tidy src/web/a.py") == ""
    assert "never throw" in prompt(installed, "Tidy @src/api/a.py:12")


@pytest.mark.parametrize("kind", ["fact", "lesson", "decision"])
@pytest.mark.parametrize("others", [0, 600])
def test_a_correction_comes_along(installed, kind, others):
    old, new = "The ferry timetable is published on Monday.", "Timetable day is now Thursday."
    write_old(installed, kind, (old, "when=ferry"), (new, ""))
    crowd(installed, others)
    text = prompt(installed, "Book the ferry.")
    assert old in text
    assert new in text
    assert f"compare the newer {kind}" in text


def test_entries_with_different_signs_are_never_on_the_same_subject(installed):
    installed.save("decision", "The till graphs its rejections.", "--when", "till/**")
    saved = installed.save("decision", "Bakery rejections go up.", "--when", "bakery/**")
    assert saved["similar"] == []
    assert not installed.concerns("perhaps reversed")
    assert "Newer" not in installed.run("search", "graphs")
    saved = installed.save("decision", "Rejections are only logged.", "--when", "till/**")
    assert [entry["text"] for entry in saved["similar"]] == ["The till graphs its rejections."]


def test_pointers_for_different_files_are_not_versions_of_each_other(installed):
    areas = ["merge", "merge-steps", "output", "hooks", "config", "list", "shell", "remote"]
    text = "docs/{0}.md settles how {0} works. Read it before you change that."
    pointers = [{"kind": "fact", "text": text.format(a), "path": [f"src/{a}/**"]} for a in areas]
    status, reply = installed.update({"remember": pointers})
    assert (status, reply.count("Saved fact"), reply.count("Related")) == (0, 8, 0)
    assert installed.tool("cat src/merge/a.rs").count(" settles ") == 1


def test_a_lesson_comes_again_with_its_error_even_if_it_is_in_the_note(installed):
    installed.save("lesson", "Restart the spooler.", "--when", "lp", "--when", "SpoolError")
    assert "Restart the spooler." in installed.hook()
    assert installed.tool("lp a.txt") == ""
    assert "Restart the spooler." in installed.tool("lp a.txt", "SpoolError: stuck")
    assert installed.tool("lp a.txt", "SpoolError: stuck") == ""


def test_an_entry_counts_as_sent_only_if_the_chats_own_note_had_it(installed):
    installed.save("policy", "Never stop the kiln.", "--when", "kiln")
    transcript = installed.root / "chat.jsonl"
    transcript.write_text(json.dumps({"text": installed.hook()}) + "\n")
    installed.save("policy", "Vent the kiln first.", "--when", "kiln")
    text = prompt(installed, "Fire the kiln.", transcript_path=str(transcript))
    assert "Vent the kiln" in text
    assert "Never stop" not in text


def test_rules_arrive_where_the_chats_record_cannot_be_written(installed, monkeypatch):
    def refuse(*_):
        raise OSError(30, "Read-only file system")

    installed.save("policy", "Handlers never throw.", "--path", "src/**")
    monkeypatch.setattr(chat_record, "open_locked", refuse)
    monkeypatch.chdir(installed.root)
    call = {"session_id": "a", "tool_name": "Bash", "tool_input": {"command": "cat src/a.py"}}
    program = str(installed.root / ".codex/hooks/hotstate")
    assert "never throw" in str(respond("PostToolUse", call, program))


@pytest.mark.parametrize(
    ("command", "is_held"),
    [
        ("rtk git commit -m x", True),
        ("dotenv run git commit", True),
        ("echo git commit", False),
        ("man git commit", False),
        ("notify 'git commit'", False),
    ],
)
def test_a_command_behind_an_unknown_wrapper_is_held(installed, command, is_held):
    installed.save("policy", "Run the linter first.", "--before", "git commit")
    assert ("linter" in installed.tool(command, event="PreToolUse")) == is_held


def test_weak_guesses_bring_nothing(installed):
    write_old(
        installed,
        "lesson",
        ("Start the database before `mise run integration`.", ""),
        ("Build with `go build -tags sqlite ./cmd/till`, or the driver is missing.", ""),
        ("The cache under docs/site/ is stale after a rename.", "when=mkdocs"),
    )
    assert installed.tool("mise run fmt; touch cmd/till/a.go docs/site/a.md") == ""
    assert "Start the database" in installed.tool("mise run integration")


@pytest.mark.parametrize("sign", ["??", "a || b"])
def test_a_sign_may_be_symbols(installed, sign):
    installed.save("fact", "The kiosk browser is old.", "--when", sign)
    crowd(installed)
    assert prompt(installed, "Add the night tariff.") == ""
    assert "kiosk" in prompt(installed, f"Can I write x = {sign} here")


@pytest.mark.parametrize(
    ("text", "asked", "arrives"),
    [
        ("Синяя кнопка отправляет заявку менеджеру.", "Куда синие кнопки отправляют заявки?", True),
        ("Niebieski przycisk wysyła zamówienie.", "Gdzie przyciski wysyłają zamówienia?", True),
        ("Если принтер завис, включить ещё раз.", "давай ещё раз", False),
        ("If the scanner hangs, switch it off once again.", "try it once again", False),
    ],
)
def test_recall_needs_no_word_list(installed, text, asked, arrives):
    write_old(installed, "fact", (text, ""))
    assert (text in prompt(installed, asked)) == arrives


def test_a_vowel_sign_stays_in_its_word(project):
    project.save("fact", "किताब की सूची कैश में रहती है।")
    assert project.json("search", "किताब")["matches"] == 1
    assert project.json("search", "तालाब")["matches"] == 0


def test_a_full_note_lists_signed_decisions_by_subject_and_stays_short(installed):
    decisions = (
        f"- Choice {n}: {FILLER * 2}<!-- added={day(n - 50)} when=area{n % 4}/** -->\n"
        for n in range(43)
    )
    installed.write("decision", "".join(decisions))
    installed.write("lesson", "- Oil the hinge.\n")
    installed.write("fact", "- The gate is green.\n")
    note = installed.note()
    assert [n for n in range(43) if f"Choice {n}:" in note] == [40, 41, 42]
    assert "40 decisions will arrive: area3/** (10), area2/** (10)" in note
    assert "Oil the hinge." in note
    assert "The gate is green." in note
    assert len(note.encode()) < 1600
    installed.run("init", "--minimal")  # nothing would bring them now
    assert installed.note().count("Choice") > 10


def test_if_everything_fits_the_note_shows_everything(installed):
    for n in range(10):
        reply = installed.run("remember", "decision", f"Choice {n}.", "--when", f"area{n}")
    assert installed.note().count("Choice") == 10
    assert "one of its signs" in reply
    assert "while there is room" in installed.run("remember", "fact", "The gate is green.")


def test_a_note_that_names_a_file_says_where_the_bundle_is_from_a_subfolder(installed):
    (installed.root / "src").mkdir()
    assert " is at " not in installed.hook(cwd=installed.root / "src")
    installed.append("policy", "".join(f"- Do thing {n} with all due care.\n" for n in range(200)))
    note = installed.hook(cwd=installed.root / "src")
    assert "Read now: AI_MEMORY_BUNDLE/canonical/policy.md" in note
    assert "\nAI_MEMORY_BUNDLE/ is at ../AI_MEMORY_BUNDLE/\n" in note
    assert len(note.encode()) <= 4096
    assert " is at " not in installed.hook()
