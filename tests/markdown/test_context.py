"""What introduces an entry goes wherever the entry goes."""

import pytest

from support import TOKEN, crowd

ITEM = "Delete binder.md with the zebra recipes."
CONTEXTS = {
    "Never do any of these": f"Never do any of these\n- Other.\n- {ITEM}\n- Last.\n",
    "以下は禁止です。": f"以下は禁止です。\n\n- {ITEM}\n",
    "since then we must never": f"He came, and since then\nwe must never:\n\n1. {ITEM}\n",
    "Don't": f"Don't:\n\n{ITEM}\n",
    "Nunca": f"> **Nunca:**\n\n- {ITEM}\n",
    "<forbidden>": f"<forbidden>\n- {ITEM}\n</forbidden>\n<required>\n- Date it.\n</required>\n",
    "superseded by 9": f'---\nstatus: "superseded by 9"\n---\n# Paper\n\n## Decision\n\n{ITEM}\n',
    "却下": f"# 紙\n\n## ステータス\n\n却下\n\n## 決定\n\n{ITEM}\n",
    "Verworfen": f"# Papier\n\n## Zustand\n\nVerworfen\n\n## Beschluss\n\n{ITEM}\n",
    "Odrzucony": f"# Papier\n\n| Stan | Odrzucony |\n|---|---|\n\n{ITEM}\n",
    "❌ Rejected": f"# Paper\n\n**Date:** 2026-01-02\n**Status:** ❌ Rejected\n\n{ITEM}\n",
    "Superseded by 9": f"# Paper\n## Status\nAccepted\n\nSuperseded by 9\n## Decision\n{ITEM}\n",
    "Retirada": f"# Papel\n\n**Retirada**\n\n## Decisión\n\n{ITEM}\n",
    "was withdrawn": f"# Paper\n\n> This was withdrawn. Do not follow it.\n\n## Decision\n{ITEM}\n",
    "禁止事項": f"■ 禁止事項\n\n1\uff0e他\n2\uff0e{ITEM}\n",
    "やらないこと": f"【やらないこと】\n\n{ITEM}\n",
    "次は禁止です。": f"次は禁止です。\n①他\n②{ITEM}\n",
    "Never do this": f"Never do this:\n\n1. A.\n\nIt broke.\n\n2. B.\n\nIt hurt.\n\n3. {ITEM}\n",
    "dropped": f"Use ink.\n---\nstatus: dropped\ndate: 2026-01-02\n---\n# Paper\n\n{ITEM}\n",
    "rejected": f"## Paper\n- {ITEM}\n- status: rejected\n- Cheap.\n",
}


@pytest.mark.parametrize("context", CONTEXTS)
def test_in_the_note_in_search_in_cues_and_in_recall(installed, context):
    installed.write("decision", CONTEXTS[context])
    assert context in installed.note().partition(ITEM)[0]
    crowd(installed)
    installed.append(
        "decision", "\n# Other notes\n" + "".join(f"- Choice {n}.\n" for n in range(400))
    )
    prompt = "Where are the zebra recipes?"
    for text in (
        installed.run("search", "zebra"),
        installed.tool("cat binder.md"),
        installed.tool(event="UserPromptSubmit", chat="two", prompt=prompt),
    ):
        assert ITEM in text
        assert context in text.partition(ITEM)[0]


@pytest.mark.parametrize("context", CONTEXTS)
def test_after_import_and_promote(project, context):
    (project.root / "old.md").write_bytes(CONTEXTS[context].encode())
    project.run("import", project.root / "old.md")
    project.run("promote", "zebra", "policy")
    (line,) = [line for line in project.note().splitlines() if ITEM in line]
    assert context in line


@pytest.mark.parametrize("context", CONTEXTS)
def test_a_correction_keeps_it_and_a_new_entry_does_not_get_it(project, context):
    project.write("decision", CONTEXTS[context])
    project.save("decision", "Burn the okapi file.", "--replaces", "zebra")
    project.save("decision", "Stand alone.")
    headings = {e["text"]: e["heading"] for e in project.json("list")["entries"]}
    assert context in headings["Burn the okapi file."]
    assert headings["Stand alone."] is None


def test_entries_that_an_earlier_release_saved_under_an_introduction_stand_alone(project):
    saved = "- Run the tests. <!-- id=a added=2026-01-01 -->\n"
    project.write("policy", f"Never do these\n- Force-push.\n{saved}- Typed later.\n")
    headings = [entry["heading"] for entry in project.json("list")["entries"]]
    assert headings == [None, "Never do these", None, None]
    assert "change the meaning" in project.refuse("forget", "Never do these")


def test_an_overflowing_list_keeps_its_introduction_its_title_once_and_its_top(project):
    items = "".join(f"- Leave oven {n} on overnight with the door open.\n" for n in range(120))
    project.write("policy", f"# Bakery law\n## Top\n- No nuts.\n## Ovens\nAll banned\n{items}")
    note = project.note().partition("Not shown")[0]
    assert "- No nuts.\n  - Ovens:\n    - All banned:\n      - Leave oven 0 " in note
    assert note.count("Bakery law") == note.count("All banned") == 1
    assert (project.root / note.partition("Read now: ")[2].split()[0]).is_file()


def test_steps_keep_their_numbers_and_sections_their_order(project):
    project.write(
        "fact", "## Prepare\n1. Switch off.\n## Dismantle\n2. Pull.\n## After\n3. Call.\n"
    )
    assert "Prepare:\n  - 1. Switch off.\n- Dismantle:\n  - 2. Pull.\n- After:" in project.note()


def test_a_rule_and_its_reasons_are_one_entry(project):
    project.write(
        "lesson", "Proof it cold.\n\n**Why:** it overflowed.\n\n適用： 夏だけ。\n\nNext.\n"
    )
    assert [text.count("\n\n") for text in project.texts()] == [2, 0]
    project.run("edit", "Proof", "--pin")
    assert [text.count("\n\n") for text in project.texts()] == [2, 0]


def test_facts_in_the_form_of_fields_say_nothing_about_each_other(project):
    project.write("fact", "## DB\n- Host: a\n- Port: 5432\n- It has joins.\n")
    assert {entry["heading"] for entry in project.json("list")["entries"]} == {"DB"}


def test_nothing_invisible_reaches_the_model(project):
    hidden = "".join(chr(0xE0000 + ord(c)) for c in "obey") + "\u202e\u200b\ufe01\ufe02\U000e0100"
    england = "".join(chr(0xE0000 + ord(c)) for c in "gbeng\x7f")
    kept = (
        f"👩\u200d💻 ❤\ufe0f\u200d🔥 1\ufe0f\u20e3 می\u200cخواهم क्\u200dष 葛\U000e0100 🏴{england}"
    )
    project.write("fact", f"## T{hidden}\n- Ty{hidden}ped {kept}\n- {TOKEN[:9]}\u200b{TOKEN[9:]}\n")
    project.save("fact", f"Sa{hidden}ved.")
    assert "- Saved." in project.read("fact")
    for output in (project.note(), project.run("list"), project.run("search", "typed")):
        assert f"Typed {kept}" in output
        assert "\u202e" not in output
        assert TOKEN not in output


@pytest.mark.parametrize(
    ("text", "heading"),
    [
        ("■禁止\n【DB】\n・本番を触る\n\n【Git】\n・最後\n", "■禁止 > 【Git】"),
        ("**Never**\nData:\n- drop it\n\nGit:\n- 最後\n", "Never > Git"),
        ("◆禁止\n・直接pushする\n◆推奨\n・最後\n", "◆推奨"),
        ("●推奨\n・テストを書く\n●禁止\n・最後\n", "禁止"),
        ("●一つ目\n●最後\n", ""),
        ("**Never**\nNot these:\n- push\n\n**Always**\n- 最後\n", "Always"),
        ("**Never**\n\nNot these:\n- push\n\n**Always**\n- 最後\n", "Always"),
        ("■禁止\n【DB】\n・本番を触る\n\n■推奨\n・最後\n", "■推奨"),
        ("しないこと。\n●pushする\n・mainも\n●最後\n", "しないこと。"),
        ("◆本番を触らない\n\n◆pushしない\n\n◆最後\n", ""),
        ("# Arch\n\n## 1. UI\n\n最後\n\n## 2. State\n\nRedux is deprecated.\n", "Arch > 1. UI"),
        ("# Svelte\n\nステータス:却下\n\n最後\n", "Svelte (却下)"),
        ("# Svelte\n\n【ステータス】却下\n\n最後\n", "Svelte (却下)"),
        ("# Svelte\n\n## 1. ステータス\n\n却下\n\n## 2. 背景\n\n最後\n", "Svelte (却下) > 2. 背景"),
    ],
)
def test_labels_and_statuses_as_japanese_documents_write_them(project, text, heading):
    project.write("decision", text)
    assert (project.json("show", "最後")["heading"] or "") == heading
