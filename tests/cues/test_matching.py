import unicodedata

import pytest

from hotstate.cues.call import read_call
from hotstate.cues.index import MOST_HOLDERS, build_index
from hotstate.cues.match import best_matches
from hotstate.cues.shell import commands_in, is_run_by
from hotstate.entry import Entry
from hotstate.text.globs import glob_matches

PUSHES = [
    "git push",
    "git push -u origin main",
    "git add -A && git commit -m 'x' && git push",
    "cd api; git -C sub push | tee log",
    "GIT_TRACE=1 sudo -u ci timeout 30 /usr/bin/git push",
    "bash -lc 'make && git push'",
    "if make; then git push; fi",
    "(git push) 2>&1",
    'echo "$(git push)"',
    "git \\\n  push",
    "bash <<'EOF'\ngit push\nEOF",
    "git commit -F - <<EOF\ntext\nEOF\ngit push",
    'powershell -NoProfile -Command "git push"',
    "& 'C:\\Program Files\\Git\\cmd\\git.exe' push",
    "$out = git push",
    "cmd /c git push",
    "$r=git push",
    "if ($?) {git push}",
    "1..3 | ForEach-Object { git push }",
    "x=`git push`",
    'git commit -m "Use cout << endl\n\nMore." && git push',
    'python3 -c "print(1 << n)"\ngit push',
]
NOT_PUSHES = [
    "git commit -m 'then git push'",
    "git commit -m push",
    'git commit -m "a; git push"',
    'git commit -m "$(cat <<\'EOF\'\nSay "hi"\ngit push\nEOF\n)"',
    "git commit -m @'\nit's\ngit push\n'@",
    "echo git push",
    "grep -r 'git push' docs",
    "git stash push",
    "git pushy",
    "ls # && git push",
    "cat > notes.md <<EOF\ngit push\nEOF",
]


@pytest.mark.parametrize("line", PUSHES + NOT_PUSHES)
def test_the_command_that_runs_is_matched_and_not_text(line):
    assert is_run_by("git push", commands_in(line)) == (line in PUSHES)


@pytest.mark.parametrize(
    ("wanted", "line", "expected"),
    [
        ("rm -rf", "rm -f -r build", True),
        ("rm -rf", "rm -f build", False),
        ("git push --force", "git push origin --force", True),
        ("git push --force", "git push --force-with-lease", False),
        ("git push --force", "git push origin $(git branch --show-current) --force", True),
        ("git push --force", "git push origin `git branch --show-current` --force", True),
        ("make e2e*", "make e2e-chrome", True),
        ("make e2e*", "make unit", False),
        ("make deploy", "make lint deploy", True),
        ("uv run pytest", "python -m pytest -x", True),
        ("pytest", "uv run --with rich pytest", True),
        ("npm run release", "npm release", True),
        ("prisma migrate reset", "pnpm exec prisma migrate dev", False),
        ("rails db:reset", "docker compose exec web rails db:reset", True),
        ("Remove-Item -Recurse", "remove-item .\\out -recurse", True),
        ("scripts/deploy.ps1", "pwsh -File .\\scripts\\deploy.ps1", True),
    ],
)
def test_flags_wrappers_and_targets(wanted, line, expected):
    assert is_run_by(wanted, commands_in(line)) == expected


@pytest.mark.parametrize(
    ("glob", "matching", "other"),
    [
        ("src/api/**", "src/api/v1/a.py", "lib/src/api/a.py"),
        ("src/api", "src/api/a.py", "src/apis/a.py"),
        ("*.sql", "db/a.SQL", "db/a.sqlite"),
        ("src/**/*.{ts,tsx}", "src/a.tsx", "src/a.js"),
        ("src/*.py", "src/a.py", "src/b/a.py"),
        ("app/[id]/**", "app/[id]/page.tsx", "app/i/page.tsx"),
        ("v[12]/**", "v2/a.py", "v3/a.py"),
        ("app/**/[id].*", "app/x/[id].tsx", "app/x/i.tsx"),
        ("ガイド/**", unicodedata.normalize("NFD", "ガイド/a.md"), "カイト/a.md"),
        ("{a,b,c,d,e}/{f,g,h,i,j}/*.{ts,tsx,js}", "a/f/x.ts", "a/f/x.py"),
        ("資料/", "docs/資料/a.md", "資料集/a.md"),
    ],
)
def test_globs(glob, matching, other):
    assert (glob_matches(glob, matching), glob_matches(glob, other)) == (True, False)


NOTES = [
    "Never run `make update-fixtures`: it calls the paid API.",
    "src/ledger/round.py must use banker's rounding.",
    "Files in db/migrations/ are never edited once merged.",
    "CS0246 after a pull means that the packages were not restored.",
    "terraform applyの前に必ずplanを見せる。",
    "「接続がリセットされました」はVPNの切断が原因。",
    "When the port is already allocated, stop the old container.",
    "Never call parseLegacyDate: it ignores the zone.",
    "The team meets on Mondays.",
]
PATCH = "*** Begin Patch\n*** Update File: {}\n@@\n+{}\n*** End Patch"


@pytest.mark.parametrize(
    ("command", "output", "expected"),
    [
        ("cd /p && make -j4 update-fixtures", "", [0]),
        ("sed -n 1,40p src/ledger/round.py", "", [1]),
        ("cd src; Get-Content .\\ledger\\round.py", "", [1]),
        ("cat other/round.py", "", []),
        ("echo x >> db/migrations/01.sql", "", [2]),
        ("cat db/migrations/01.sql", "", []),
        ("dotnet build", "a.cs(3,1): error CS0246: type not found", [3]),
        ("cat build.log", "error CS0246", []),
        ("terraform -chdir=infra apply", "", [4]),
        ("curl.exe https://a", "エラー: 接続がリセットされました。", [5]),
        ("docker compose up", "Bind failed: port is already allocated", [6]),
        (f"apply_patch <<'EOF'\n{PATCH.format('a.ts', 'parseLegacyDate(x)')}\nEOF", "", [7]),
        ("git commit -m 'make update-fixtures on Mondays'", "", []),
        ("sh .codex/hooks/hotstate/run search CS0246 src/ledger/round.py", "error CS0246", []),
        ("ls -la && git status", "", []),
    ],
)
def test_each_rule(command, output, expected):
    entries = [Entry("lesson", text, str(n)) for n, text in enumerate(NOTES)]
    payload = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_response": output}
    call = read_call(payload, "/p", "/p", succeeded=not output)
    assert [int(offer.entry.id) for offer in best_matches(call, build_index(entries))] == expected


def test_an_error_is_looked_up_even_if_the_store_is_huge(monkeypatch):
    monkeypatch.setattr("hotstate.cues.index._SEARCHED_BYTES", 1)
    entry = Entry("lesson", "LeaseExpiredError means that the clock jumped.", "1")
    payload = {"tool_name": "Bash", "tool_input": {"command": "uv run pytest -x tests/unit"}}
    call = read_call(payload | {"tool_response": "E LeaseExpiredError"}, "/p", "/p", False)
    assert [found.entry.id for found in best_matches(call, build_index([entry]))] == ["1"]


@pytest.mark.parametrize(
    "unit", ["'", '"\\', "<<a ", "$(", "@'\n", "sudo ", "bash -c ", "a" * 9 + "/"]
)
def test_a_long_run_of_one_mark_is_read(unit):
    payload = {"tool_name": "Bash", "tool_input": {"command": "make x; " + unit * 20_000}}
    assert read_call(payload, "/p", "/p", True).commands[0].program == "make"


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("dotnet build", "0 errors; error CS0246 was fixed"),
        ("git -C src status", ""),
        ("git rebase origin/main", ""),
        ("touch vendor/lib/docs/a.txt", ""),
        ("make docs-site", ""),
    ],
)
def test_what_is_no_cue(command, output):
    texts = [NOTES[3], "Run `git status` first.", "See origin/main.", "docs/ is generated."]
    entries = [Entry("fact", text, str(n)) for n, text in enumerate(texts)]
    for entry in entries:
        entry.set_context(("make docs-site",))
    payload = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_response": output}
    assert best_matches(read_call(payload, "/p", "/p", succeeded=True), build_index(entries)) == []


@pytest.mark.parametrize("path", ["/c/Users/me/p/src/a.ts", r"\\?\C:\Users\me\p\src\a.ts"])
def test_windows_paths_in_other_spellings(path):
    payload = {"tool_name": "Bash", "tool_input": {"command": f"cat {path}"}}
    assert read_call(payload, r"C:\Users\me\p", r"C:\Users\me\p", True).files == ["src/a.ts"]


def test_of_too_many_entries_with_a_word_the_newest_are_found():
    entries = [Entry("fact", f"Lease {n}, lease.", str(n)) for n in range(80)]
    index = build_index(entries)
    assert [int(entry.id) for entry in index.holding("LEASE")] == [*range(80)][::-1][:MOST_HOLDERS]
    assert [entry.id for entry in index.entries()] == [entry.id for entry in entries]
