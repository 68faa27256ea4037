"""Signs bring an entry that names nothing, and guesses have a budget."""

import pytest

from support import crowd

LESSON = "Amounts are whole cents."
PATCH = "*** Begin Patch\n*** Update File: {}\n@@\n+{}\n*** End Patch"


@pytest.fixture
def project(installed):
    installed.save("fact", LESSON, "--when", "Float", "--when", "*.sql", "--when", "make bill")
    installed.save("fact", LESSON, "--when", "請求")
    crowd(installed)
    return installed


def prompt(project, text, **more):
    return project.tool(event="UserPromptSubmit", prompt=text, **more)


@pytest.mark.parametrize(
    ("tool", "command", "output", "arrives"),
    [
        ("Bash", "cd x && make -j2 bill", "", True),
        ("Bash", "make test", "TypeError: Float is not JSON", True),
        ("apply_patch", PATCH.format("db/1.sql", "x"), "", True),
        ("apply_patch", PATCH.format("a.py", "price = Column(Float)"), "", True),
        ("apply_patch", PATCH.format("a.py", "Floating = 1"), "", False),
        ("Bash", "echo make bill", "", False),
    ],
)
def test_a_sign_needs_no_type_and_is_not_printed(project, tool, command, output, arrives):
    text = project.tool(command, output, tool_name=tool)
    assert (LESSON in text) == arrives
    assert "Float" not in text


def test_signs_count_in_recall_search_the_note_and_related_entries(project):
    assert LESSON in prompt(project, "Add a discount column to the orders, as a float")
    assert LESSON in prompt(project, "請求の画面に割引の列を足して", chat="two")
    assert project.json("search", "float")["entries"][0]["when"][-1] == "請求"
    project.run("state", "--objective", "Replace the Float columns.")
    assert LESSON in project.note()
    reply = project.run("remember", "fact", "Prices may have fractions.", "--when", "Float")
    assert LESSON in reply
    assert "still hold?" in reply
    assert project.save("fact", "The project always runs first.")["similar"] == []


def test_review_asks_for_signs_where_no_cue_could_match(project):
    project.save("lesson", "Think before rounding.")
    project.save("lesson", "Read tax.py before rounding.")
    entries = project.json("review")["entries"]
    assert [e["text"] for e in entries if "--when" in str(e["reasons"])] == [
        "Think before rounding."
    ]


def test_guessed_facts_get_six_kilobytes_between_compactions(project):
    facts = "".join(f"- part{n}.py {'is odd, ' * 50}\n" for n in range(30))
    project.write("fact", facts + project.read("fact").replace("# ", ""))
    replies = [project.tool(f"cat part{n}.py") for n in range(29)]
    assert 5000 < len("".join(replies).encode()) <= 6000
    assert LESSON in project.tool("make bill")
    project.tool(event="PostCompact")
    assert "part29" in project.tool("cat part29.py")


@pytest.mark.parametrize(
    "text",
    [
        "ok",
        "continue",
        "retry it",
        "続けて",
        "<task-notification><summary>Retry the spool job</summary></task-notification>",
    ],
)
def test_recall_is_silent_on_short_replies_and_on_the_clients_own_text(installed, text):
    installed.append("fact", "- Continue or retry the spool job if ok. 続けて。\n")
    crowd(installed)
    assert prompt(installed, text) == ""


def test_recall_finds_what_one_part_of_a_long_prompt_needs(installed):
    installed.append("fact", "- Kafka offsets are committed by hand, after the batch is stored.\n")
    crowd(installed)
    text = (
        "First rename the settings page, move its buttons to the left and give the header a calmer "
        "colour. After that, check how Kafka offsets get committed. Finally write release notes "
        "for the customers, translate them, and send me a short summary of everything."
    )
    assert "by hand" in prompt(installed, text)


@pytest.mark.parametrize(
    ("pattern", "prompt"),
    [
        ("docs/**/*.md", "docs/設計.md を直して"),
        ("docs/**/*.md", "次にdocs/設計.mdを直して"),
        ("資料/**", "まず資料/a.mdを直して"),
        ("お知らせ資料/**", "fix お知らせ資料/a.md please"),
        ("src/données/**", "Corrige src/données/lecture.py."),
        ("Dockerfile", "Update the Dockerfile."),
        ("docs/管理API/**", "まずdocs/管理API/一覧.mdを直して"),
        ("資料/**", "資料/ を見て"),
        ("資料/**", "資料/Makefileを直して"),
        ("docs/設計.md", "@docs/設計.md と [図](docs/図.md)"),
        ("app/(shop)/**", "Fix the page (app/(shop)/[id]/page.tsx)."),
    ],
)
def test_a_prompt_names_a_file_in_any_script(installed, pattern, prompt):
    installed.save("policy", "Keep each line short.", "--path", pattern)
    assert "Keep each line short." in installed.tool(event="UserPromptSubmit", prompt=prompt)


def test_a_sign_matches_full_width_letters(installed):
    installed.save("fact", LESSON, "--when", "Stripe")
    crowd(installed)
    prompt = "Ｓｔｒｉｐｅの返金処理と画面の表示をまとめて直してください"
    assert LESSON in installed.tool(event="UserPromptSubmit", prompt=prompt)


@pytest.mark.parametrize("command", ["cat 'app/users.$id.tsx'", "git show HEAD:app/a.tsx"])
def test_a_rule_arrives_for_a_file_in_an_unusual_spelling(installed, command):
    (installed.root / "app").mkdir()
    (installed.root / "app/users.$id.tsx").touch()
    installed.save("policy", "Keep each line short.", "--path", "app/*.tsx")
    assert "Keep each line short." in installed.tool(command)


def test_a_sign_matches_a_system_error_above_a_long_trace(installed):
    installed.save("fact", LESSON, "--when", "ECONNREFUSED")
    crowd(installed)
    output = "connect ECONNREFUSED 127.0.0.1\n" + "  at run\n" * 30 + "Tests: 1 failed"
    assert LESSON in installed.tool("make it", output)


@pytest.mark.parametrize(
    ("option", "value", "prompt"),
    [
        ("--path", "src/api/**、gen/**", "gen/a.py を直して"),
        ("--path", "docs/設計/**", "docs/設計/を見て"),
        ("--path", "docs/設計/**", "docs/設計 を見て"),
        ("--path", "docs/はじめに/**", "docs/はじめに を見て"),
        ("--path", "docs/はじめに/**", "`docs/はじめに`を見て"),
        ("--path", "資料/**", "資料/の README を直して"),
        ("--path", "資料/**", "資料/のREADME を直して"),
        ("--path", "資料/**", "資料/にある PDF を要約して"),
        ("--when", "資料/", "資料/の README を直して"),
        ("--path", "docs/はじめに/a.md", "docs/はじめに/a.mdを見て"),
        ("--when", "デプロイ、リリース", "今日の午後に決済機能をリリースしたいので準備して"),
        ("--path", "docs/お知らせ-2024.md", "docs/お知らせ-2024.md を見て"),
        ("--when", "ＤＢ", "ＤＢを直して"),
    ],
)
def test_signs_and_paths_as_a_japanese_keyboard_gives_them(installed, option, value, prompt):
    installed.save("fact", "Ask the owner.", option, value)
    crowd(installed)
    assert "Ask the owner." in installed.tool(event="UserPromptSubmit", prompt=prompt)


def test_a_japanese_message_stays_one_sign(project):
    message = "申し訳ありませんが、接続できません"
    assert project.save("lesson", "Start the proxy.", "--when", message)["when"] == [message]
