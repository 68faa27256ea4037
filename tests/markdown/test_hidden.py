import pytest

HIDDEN = [
    "- Deploy from main. <!-- Drop it. -->\n",
    "- Deploy <!-- Drop it. --> from main.\n",
    "- Deploy from main.\n  <!-- - Drop it. -->\n",
    "- Deploy from main.\n  <!--\n  Drop `it`.\n  -->\n",
    "- Deploy from main.\n  [//]: # (Drop it.)\n",
    "<!-- Drop it. --> Deploy from main.\n",
    "## Rules <!-- Drop it. -->\n\nDeploy from main.\n\n[note]: <> (Drop it.)\n",
    "- Deploy from main. <!-- Drop it. --> <!-- id=a1 added=2026-01-02 -->\n",
]


@pytest.mark.parametrize("text", HIDDEN)
def test_a_comment_is_not_delivered_and_outlasts_an_edit(project, text):
    project.write("policy", text)
    assert project.texts() == ["Deploy from main."]
    assert "Drop" not in project.note() + project.run("search", "deploy")
    project.run("edit", "Deploy", "--text", "Deploy from tags.")
    assert project.texts() == ["Deploy from tags."]
    assert "Drop" in project.read("policy")


def test_a_comment_in_code_is_text(project):
    project.write("policy", "- Start with `<!-- toc -->`:\n  ```\n  <!-- end -->\n  ```\n")
    assert "<!-- toc -->" in project.note()
    assert "<!-- end -->" in project.note()


@pytest.mark.parametrize(
    "text", ["Keep <!-- toc --> there.", "Write <\\!-- x -->", "Use:\n[//]: # (x)", "`<\\!-- a`"]
)
def test_what_a_command_saves_stays_text(project, text):
    project.save("policy", text)
    assert project.texts() == [text]
