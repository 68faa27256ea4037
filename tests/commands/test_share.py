"""The team's folder: what gets there, and how it travels through git."""

import contextlib
import random
import shutil
import subprocess

import pytest

from hotstate.layout import TEAM
from support import TOKEN, Project, git, needs_git, posix_only, snapshot

pytestmark = needs_git
ELSEWHERE = f"shared, but not in {TEAM} on this branch"


@pytest.fixture
def project(project):
    project.commit()
    return project


def clone(project, name):
    git(project.root.parent, "clone", project.root, name)
    return Project(project.root.parent / name)


def put(project, name, text):
    path = project.root / TEAM / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def test_a_dry_run_shows_exactly_what_share_then_writes(project):
    entry = project.save("policy", "Use pnpm, never npm.", "--path", "web/**", "--source", "user")
    before = snapshot(project.root)
    shown = project.run("share", entry["id"], "--dry-run")
    assert snapshot(project.root) == before
    assert "AGENTS.md" in project.run("share", entry["id"])
    files = project.team_files()
    assert sorted(files) == ["README.md", f"policy/use-pnpm-never-npm-{entry['id']}.md"]
    assert all(f"{name} <==\n{data.decode()}" in shown for name, data in files.items())
    assert git(project.root, "status", "--porcelain") == f"?? {TEAM}/\n"
    (listed,) = project.json("list")["entries"]
    assert (listed["id"], listed["shared"], listed["path"]) == (entry["id"], True, ["web/**"])
    assert "AGENTS.md" not in project.run("share", project.save("fact", "日本語だけ。")["id"])
    assert all(name.isascii() for name in project.team_files())


def test_share_without_an_id_and_promote_publish_nothing(project):
    project.share("policy", "Indent with tabs.")
    before = project.tracked()
    project.save("fact", "A private fact.")
    assert "share ID" in project.refuse("share", status=2)
    project.run("promote", "private fact", "lesson")
    project.refuse("promote", "private fact", "lesson")
    project.save("policy", "Indent with spaces.")
    project.save("policy", "Indent with tabs.", "--replaces", "spaces", "--source", "in private")
    project.save("candidate", "Indent with tabs.", "--source", "in private")
    project.run("promote", project.json("list", "candidate")["entries"][0]["id"], "policy")
    assert project.tracked() == before


@pytest.mark.parametrize(
    "above",
    ["A private remark.\n", "## Plan\n\nStatus: rejected in private\n", "- Private, for now:\n"],
)
def test_the_words_of_another_entry_go_along_only_if_it_is_shared_too(project, above):
    project.write("decision", f"{above}\n- Migrate first. <!-- A private comment. -->\n")
    ids = [entry["id"] for entry in project.json("list")["entries"]]
    assert ids[0] in project.refuse("share", ids[1])
    assert project.team_files() == {}
    headings = [entry["heading"] for entry in project.json("list")["entries"]]
    project.run("share", *ids)
    project.commit()
    assert "private comment" not in project.tracked()
    assert [e["heading"] for e in clone(project, "mate").json("list")["entries"]] == headings


@pytest.mark.parametrize(
    "text",
    [
        "# Not a heading",
        "- a\n- b",
        "1. First",
        "---\npaths: x\n---\nText",
        "Resolve this:\n<<<<<<< HEAD\n=======",
        "Keep <!-- toc --> and <!-- id=1 pin -->",
        "```\n# code\n```",
    ],
)
def test_any_text_reaches_a_teammate_unchanged(project, text):
    project.share("fact", text)
    project.commit()
    assert clone(project, "mate").texts() == [text]


def test_what_must_stay_private_is_refused(project):
    assert "stays private" in project.refuse("share", project.save("preference", "Brief.")["id"])
    project.write("fact", f"- The key is {TOKEN}\n")
    assert "withheld" in project.refuse("share", "The key")
    assert project.team_files() == {}


def test_changes_keep_the_name_reach_the_copy_and_say_so(project):
    file = project.share("fact", "Port is 80.")
    assert f"changed the team's file {TEAM}/fact/" in project.run("edit", "Port", "--pin")
    project.save("fact", "Port is 443.", "--replaces", "Port", "--source", "said in private")
    assert "Port is 443." in file.read_text()
    assert "private" not in file.read_text()
    project.run("promote", "Port", "decision")
    assert sorted(project.team_files()) == ["README.md", f"decision/{file.name}"]
    assert "Port is 443." in project.read("decision")
    assert "deleted the team's file" in project.run("forget", "Port")
    assert (project.texts(), list(project.team_files())) == ([], ["README.md"])
    for _ in range(2):
        project.run("undo")
    assert "Port is 443." in file.read_text()
    project.run("forget", "Port", "--purge")
    assert b"Port is" not in b"".join(snapshot(project.root).values())


def test_the_authors_copy_applies_where_the_file_is_not(project):
    git(project.root, "switch", "-c", "rule")
    file = project.share("policy", "Never deploy on Friday.")
    file.write_text(file.read_text().replace("Friday", "Friday or Saturday"))
    project.commit()
    assert project.texts() == ["Never deploy on Friday or Saturday."]
    assert ELSEWHERE not in project.note()
    git(project.root, "switch", "main")
    assert f"Never deploy on Friday. ({ELSEWHERE})" in project.note()
    assert "another branch" in project.refuse("undo")
    assert "only your copy" in project.run("forget", "Friday")
    assert project.texts() == []


def test_five_independent_pull_requests_merge_by_squash_without_hotstate(project):
    for text in ("Alpha is one.", "Beta is two.", "Gamma is three."):
        project.share("fact", text)
    project.commit()
    changes = [
        lambda mate: mate.share("fact", "Delta is four."),
        lambda mate: mate.share("fact", "Epsilon:\n- is five"),
        lambda mate: mate.share("policy", "Use pnpm."),
        lambda mate: mate.run("edit", "Beta", "--text", "Beta is 2."),
        lambda mate: mate.run("forget", "Gamma"),
    ]
    host = clone(project, "host")
    for number, change in enumerate(changes):
        mate = clone(project, f"mate{number}")
        change(mate)
        mate.commit()
        git(host.root, "fetch", mate.root, "main")
        git(host.root, "merge", "--squash", "FETCH_HEAD")
        git(host.root, "commit", "-m", "Squash", f"--author=Mate {number} <m@example.com>")
    assert not host.bundle.exists()
    wanted = ["Alpha is one.", "Beta is 2.", "Delta is four.", "Epsilon:\n- is five", "Use pnpm."]
    assert sorted(host.texts()) == wanted
    assert "Added by: Mate 2" in host.run("show", "pnpm")
    assert host.json("show", "Beta")["added_by"] == "Test"
    assert "added by Mate 0" in host.run("review")
    git(host.root.parent, "clone", "--depth=1", host.root.as_uri(), "shallow")
    assert Project(host.root.parent / "shallow").json("show", "pnpm")["added_by"] is None


def test_a_file_with_conflict_markers_is_named_and_not_obeyed(project):
    file = project.share("policy", "Deploy on Monday.")
    project.commit()
    mate = clone(project, "mate")
    for person, day in ((mate, "Tuesday"), (project, "Friday")):
        person.save("policy", f"Deploy on {day}.", "--replaces", "Monday")
        person.commit()
    with pytest.raises(subprocess.CalledProcessError):
        git(project.root, "pull", "--no-rebase", mate.root, "main")
    assert f"{file.name} has git conflict markers" in project.note()
    assert "Deploy on" not in project.note()


def test_files_that_people_add_count_and_the_rest_is_named(project):
    original = project.share("policy", "Use tabs.")
    put(project, "policy/copied.md", original.read_text().replace("tabs", "pnpm"))
    put(
        project, "policy/api.md", "\ufeff---\r\npaths: src/**\r\n---\r\n# Never\r\n\r\n- Throw.\r\n"
    )
    put(project, "lesson/two.md", "First part.\n\nSecond part. <!-- Hidden. -->\n")
    put(project, "policies/lost.md", "In the wrong folder.")
    put(project, "fact/polish.md", "Zmień hasło.".encode("cp1250"))
    put(project, "fact/key.md", f"The key is {TOKEN}")
    note = project.note()
    for text in ("- Use tabs.", "- Use pnpm.", "Never:\n  - Throw. (only for src/**)", "Second"):
        assert text in note
    for text in ("policies is not read", "polish.md is not UTF-8", f"secret: 1 entry, at {TEAM}"):
        assert text in note
    assert not any(text in note for text in ("Hidden", "Zmie", TOKEN))
    known = project.json("show", "Throw")["id"]
    project.run("edit", known, "--text", "Raise.")
    assert project.json("show", known)["path"] == ["src/**"]


@posix_only
def test_no_link_is_followed_out_of_the_folder(project, tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/a.md").write_text("Outside words.")
    put(project, "fact/own.md", "Inside.").with_name("a.md").symlink_to(tmp_path / "outside/a.md")
    (project.root / TEAM / "policy").symlink_to(tmp_path / "outside")
    assert project.texts() == ["Inside."]
    assert "links are not followed" in project.note()
    project.refuse("share", project.save("policy", "Mine.")["id"])


def test_a_worktree_has_its_own_team_files_and_the_one_bundle(installed, tmp_path):
    installed.share("policy", "On every branch.")
    installed.save("policy", "Ask first.", "--before", "git push")
    installed.commit()
    tree = Project(tmp_path.resolve() / "tree")
    git(installed.root, "worktree", "add", tree.root)
    tree.run("init")
    assert not tree.bundle.exists()
    assert tree.share("fact", "Found in the tree.").is_relative_to(installed.root) is False
    assert len(installed.team_files()) == 2
    assert ELSEWHERE in installed.hook()
    assert ELSEWHERE not in installed.hook(cwd=tree.root)
    assert "Ask first." in installed.hook(cwd=tree.root)


def test_a_first_save_in_a_new_clone_sets_up_a_private_bundle(project):
    project.share("policy", "Use tabs.")
    project.commit()
    mate = clone(project, "mate")
    assert "Problems" not in mate.note()
    mate.save("fact", "Mine alone.")
    assert git(mate.root, "status", "--porcelain") == ""
    assert mate.json("status")["status"] == "PASS"


GIT_STEPS = [
    "add -A",
    "add -A; commit -m work",
    "add -A; commit -m work",
    "switch side",
    "switch main",
    "merge side",
    "merge --abort",
    "reset --hard",
    "stash -u",
    "stash pop",
    "stash --all",
    "clean -fdx",
    "revert --no-edit HEAD",
]


@pytest.mark.parametrize(
    "seed", [*range(4), *(pytest.param(n, marks=pytest.mark.slow) for n in range(4, 30))]
)
def test_no_sequence_gets_text_tracked_that_was_not_shared(project, editor, seed):
    generator, private = random.Random(seed), set()
    git(project.root, "branch", "side")
    project.share("policy", "A rule of the team.")
    editor("text = text.replace('skip ', 'keep ')")
    for step in range(70):
        word, kind = f"word{step:02}x", generator.choice(["policy", "fact", "lesson", "candidate"])
        entries = project.json("list").get("entries") or [
            {"id": "none", "shared": False, "text": ""}
        ]
        entry, other = generator.choice(entries), generator.choice(entries)
        typed = generator.choice([f"- {word}\n", f"\n{word} says.\n\n- Item {step}.\n"])
        commands = [
            ["remember", kind, word],
            ["remember", kind, word],
            ["remember", kind, word, "--replaces", entry["id"]],
            ["remember", kind, other["text"], "--source", word],
            ["edit", entry["id"], "--text", word],
            ["promote", entry["id"], kind],
            ["share", entry["id"]],
            ["forget", entry["id"]],
            ["state", "--objective", word],
            *(["share"], ["undo"], ["restore"], ["review", "--edit"], ["type"], ["unignore"]),
            *[["git"]] * 6,
        ]
        command = generator.choice(commands)
        private.add(word)
        if command[0] == "git":
            for line in generator.choice(GIT_STEPS).split(";"):
                with contextlib.suppress(subprocess.CalledProcessError):
                    git(project.root, *line.split())
        elif command[0] == "type" and project.file(kind).exists():
            project.append(kind, typed)
        elif command[0] == "unignore":
            shutil.rmtree(project.bundle / "runtime", ignore_errors=True)
            (project.bundle / ".gitignore").unlink(missing_ok=True)
            project.call("build")
        elif project.call(*command)[0] == 0:
            if command[0] == "share":
                private = {
                    word for word in private if word not in f"{entry['text']} {entry['source']}"
                }
            elif entry["shared"] and (command[0] == "edit" or "--replaces" in command):
                private.remove(word)  # a change to an entry that the team has
        everything = project.tracked() + git(project.root, "log", "--branches", "--patch")
        assert not [word for word in private if word in everything], command
    assert len(private) > 30


def test_steps_that_are_shared_one_at_a_time_keep_their_order(project):
    steps = ["Back up the database.", "Then run the migration.", "Finally deploy."]
    project.append("policy", "## Release\n\n" + "".join(f"- {step}\n" for step in steps))
    for step in (steps[1], steps[2], steps[0]):
        project.run("share", step)
    project.commit()
    assert clone(project, "other").texts() == steps


@pytest.mark.parametrize(
    "settlement",
    [
        ["edit", "Use yarn", "--confirm"],
        ["forget", "Use pnpm"],
        ["remember", "policy", "Use yarn.", "--replaces", "Use yarn"],
    ],
)
def test_two_wordings_that_were_shared_on_two_branches_are_both_withheld(project, settlement):
    entry = project.save("policy", "Use pnpm.")["id"]
    git(project.root, "checkout", "-b", "first")
    project.run("share", entry)
    project.commit()
    git(project.root, "checkout", "main")
    project.run("edit", entry, "--text", "Use yarn.")
    project.run("share", entry)
    project.commit()
    git(project.root, "merge", "first", "-m", "Merge")
    assert "two versions conflict" in project.note()
    assert "Use " not in project.note()
    assert project.refuse("review", "--check").count("the same id") == 2
    project.run(*settlement)
    assert "- Use yarn." in project.read("policy"), "the private copy stays"
    assert project.texts() == ["Use yarn."]
    assert "- Use yarn." in project.note()
    assert len(project.team_files()) == 2, "the README, and one entry"


@pytest.mark.parametrize(
    "change",
    [["edit", "--confirm"], ["edit", "--text", "Use Postgres 17."], ["promote", "policy"]],
)
def test_a_change_keeps_what_a_person_wrote_around_the_text(project, change):
    head = "---\ntitle: Storage\nstatus: accepted\npaths: db/**\n---\n<!-- lint off -->\n# ADR\n\n"
    put(project, "decision/adr1.md", head + "Use Postgres 16.\n")
    project.run(change[0], "Postgres", *change[1:])
    (written,) = project.team_files().values()
    assert written.decode().startswith(head + "Use Postgres 1")
    assert project.json("show", "Postgres")["path"] == ["db/**"]
    project.save("decision", "Use Postgres 18.", "--replaces", "Postgres")
    (written,) = project.team_files().values()
    assert (written.count(b"db/**"), written.count(b"lint off")) == (1, 1)


def test_a_correction_of_another_kind_moves_the_file_and_has_the_new_text(project):
    project.share("fact", "Use pnpm for installs.")
    reply = project.run("remember", "policy", "Use yarn for installs.", "--replaces", "pnpm")
    assert "not on this branch" not in reply
    (file,) = (project.root / TEAM).glob("*/*.md")
    assert (file.parent.name, file.read_text()[:8]) == ("policy", "Use yarn")
    assert "duplicate" not in project.run("promote", "yarn", "lesson")
    assert project.texts("lesson") == project.texts() == ["Use yarn for installs."]


def test_a_comment_in_a_fence_of_a_team_file_is_part_of_its_text(project):
    text = "Start each page so:\n\n```html\n<!-- expires=2020-01-01 -->\n<!-- id=header -->\n```"
    put(project, "policy/a.md", text + "\n")
    project.run("edit", "Start each", "--pin")
    assert project.texts() == [text]
    assert project.json("show", "Start each")["pinned"]


def test_shared_items_follow_their_reworded_introduction(project):
    project.append("policy", "\nNever do these in production.\n\n- Restart.\n- Delete logs.\n")
    ids = [entry["id"] for entry in project.json("list")["entries"]]
    project.run("share", *ids)
    project.run("edit", ids[0], "--text", "Never do these in staging.")
    assert "production" not in project.note() + project.read("policy")
    assert project.json("show", "Restart")["heading"] == "Never do these in staging."


def test_the_private_copy_takes_the_teams_heading_with_its_text(project):
    project.append("policy", "\n## Preferred\n\n- Use lodash.\n- Use vite.\n")
    file = project.root / project.json("share", "lodash")["shared"][-1]
    file.write_text(file.read_text().replace("Preferred", "Forbidden"))
    project.run("edit", "lodash", "--text", "Use underscore.")
    file.unlink()
    assert project.json("show", "underscore")["heading"] == "Forbidden"


@pytest.mark.parametrize(
    ("text", "is_obeyed"),
    [
        ("- Use pnpm.\n- Never touch it. <!-- path=gen/** -->\n- Ask first.\n", False),
        ("1. Use pnpm.\n2. Merge nothing.\n   <!-- expires=2020-01-01 -->\n", False),
        ("- Use pnpm. <!-- path=gen/** -->\n- Ask first. <!-- path=gen/** -->\n", True),
        ("- Use pnpm.\n- Ask first.\n<!-- path=gen/** -->\n", True),
        ("Write it so:\n\n```\n- One.\n- Two. <!-- path=gen/** -->\n```\n", True),
    ],
)
def test_the_field_of_one_item_never_hides_a_whole_team_file_silently(project, text, is_obeyed):
    project.share("policy", "A rule.").with_name("rules.md").write_text(text)
    assert ("policy/rules.md is not obeyed" not in project.note()) == is_obeyed


def test_forget_names_another_team_file_that_says_the_same(project):
    project.share("policy", "Use pnpm.").with_name("same.md").write_text("Use pnpm.\n")
    assert "says the same, and still holds" in project.run("forget", "Use pnpm")
