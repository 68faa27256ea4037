"""The rules that tie an entry to a tool call. docs/delivery.md explains them to users.

Each rule yields entries with a weight. An entry's score is the sum of its best weight from each.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from hotstate.bundle.watch import parse_watched
from hotstate.cues.call import Call, matching_files
from hotstate.cues.index import EntryIndex, own_text
from hotstate.cues.shell import is_run_by, possible_subcommands
from hotstate.entry import Entry, Offer
from hotstate.text.globs import glob_matches
from hotstate.text.names import (
    code_spans,
    has_phrase,
    identifiers_in,
    plain_words,
    unspaced_runs,
    words_in,
)

_CONSIDERED = 4  # more than this would hand out every weak match over repeated calls
_MOST_WORDS = 12
_MOST_FILES = 200  # only `--path` looks at all the files of a call
_BY_ERROR = "names the error"
_STRONG = 4  # an entry that has signs is guessed only with a weight of at least this
# Agents read these to get to know any project, so reading one says little about the work.
_READ_FIRST = frozenset(
    """readme.md agents.md claude.md contributing.md package.json pyproject.toml cargo.toml go.mod
    pom.xml build.gradle gemfile composer.json""".split()
)

_IMPORT_WORDS = frozenset(["import", "from", "use", "using", "require", "include"])
# Nearly every edit adds these, so there they are not the sign that the saver meant.
_KEYWORDS = _IMPORT_WORDS | frozenset("return export class function default type new".split())

Weighted = Iterator[tuple[Entry, int]]
MOST_GUESSES = 2


def asked_for(call: Call, index: EntryIndex) -> dict[Entry, int]:
    """The entries whose `path` or signs match, each with how many do. Rules keep their order."""
    counts = Counter(matching_files(index.scoped() if call.files else [], call.files))
    counts.update(_by_sign(call, index))
    return counts


def weigh(call: Call, index: EntryIndex) -> dict[Entry, dict[str, int]]:
    """For each entry that matches at all, its best weight from each rule, by the rule's name."""
    rare = 3 + min(30, len(index) // 300)  # a word in more entries than this says little
    rules = {
        "names the path": _by_path,
        "names the command": _by_command,
        _BY_ERROR: _by_error,
        "names the new code": _by_new_code,
        "shares rare words": _by_shared_words,
    }
    weights: dict[Entry, dict[str, int]] = {}
    for name, rule in rules.items():
        for entry, weight in rule(call, index, rare):
            if weight >= _STRONG or "when" not in entry.meta:
                own = weights.setdefault(entry, {})
                own[name] = max(weight, own.get(name, 0))
    return weights


def best_matches(call: Call, index: EntryIndex) -> list[Offer]:
    """Best first. The caller drops those that the chat already has."""
    asked, weights = asked_for(call, index), weigh(call, index)
    scores = Counter({entry: sum(by_rule.values()) for entry, by_rule in weights.items()})
    scores.update({entry: _STRONG * count for entry, count in asked.items()})
    ranked = sorted(scores, key=lambda entry: (scores[entry], entry.date), reverse=True)
    ranked = [entry for entry in ranked if not entry.paths]
    guessed = [e for e in ranked[:_CONSIDERED] if scores[e] > scores[ranked[0]] / 2]
    rules = [entry for entry in asked if entry.paths]
    # Those that match in several ways come first, then the rules for the files, then the rest.
    wanted = sorted(rules + [e for e in ranked if e in asked], key=lambda entry: asked[entry] == 1)
    offers = [
        Offer(entry, is_asked_for=entry in asked) for entry in dict.fromkeys(wanted + guessed)
    ]
    for offer in offers:
        has_sign = any(has_phrase(call.error.lower(), sign.lower()) for sign in offer.entry.signs)
        offer.is_for_error = has_sign or _BY_ERROR in weights.get(offer.entry, ())
    return offers


def _by_sign(call: Call, index: EntryIndex) -> Iterator[Entry]:
    """A sign has no type, so it is tried as a command, as a file, and as a word."""
    files, text = call.files[:_MOST_FILES], f"{call.added_text}\n{call.error}".lower()
    typed = [word for command in call.commands for word in command.words]
    for entry in index.signed(" ".join([text, *files, *typed])):
        for sign in entry.signs:
            # A file that is only read counts as much as one that is written.
            name = sign.replace("\\", "/").removeprefix("./")
            is_file = " " not in sign and any(_path_weight(name, path, True) for path in files)
            is_command = "*" not in sign.split()[0] and is_run_by(sign, call.commands)
            is_syntax = sign in _KEYWORDS and bool(call.written)
            if is_file or is_command or (has_phrase(text, sign.lower()) and not is_syntax):
                yield entry


def _by_path(call: Call, index: EntryIndex, rare: int) -> Weighted:
    """The entry names or watches the file. For a file that is written, its folder is enough."""
    for path in call.files[:_MOST_FILES]:
        *folders, name = path.split("/")
        is_written = path in call.written
        is_read_first = name.lower() in _READ_FIRST and not is_written
        needles = [name, "*." + name.rpartition(".")[2]]
        if is_written:
            needles += [f"{folder}/" for folder in folders[-3:]] + [f"/{f}" for f in folders[-2:]]
        for entry in _candidates(index, needles):
            if path in parse_watched(entry.meta.get("watch", "")):
                yield entry, 4
            if is_read_first and entry.kind in ("fact", "decision"):
                continue
            if not path.isascii() and name in own_text(entry):
                yield entry, 4
            examples = " ".join(span for span in code_spans(own_text(entry)) if " " in span)
            for word in words_in(own_text(entry)):
                weight = _path_weight(word.removeprefix("./"), path, is_written)
                if weight >= _STRONG or (weight and word not in examples):  # a folder is weaker
                    yield entry, weight


def _path_weight(word: str, path: str, is_written: bool) -> int:
    if "*" in word:
        is_specific = "/" in word or is_written
        is_pattern = any(map(str.isalnum, word)) and ("/" in word or "." in word)
        return 4 if is_pattern and is_specific and glob_matches("**/" + word, path) else 0
    if "/" not in word and "." not in word:  # such as Makefile: only as it is spelled
        return 4 if word == path.rpartition("/")[2] and not word.islower() else 0
    word, path = "/" + word.lower().strip("/"), "/" + path.lower()
    if path.endswith(word):
        return 4
    # A bare name such as `tests/` is the folder at the top, and not every one of that name.
    is_in_folder = word + "/" in path if word.count("/") > 1 else path.startswith(word + "/")
    return 3 if is_written and is_in_folder else 0


def _by_command(call: Call, index: EntryIndex, rare: int) -> Weighted:
    """The entry quotes the command, names its program and subcommand, or names a task of it."""
    for command in call.commands[:_MOST_WORDS]:
        subcommands = possible_subcommands(command)
        names = [word for word in (command.program, *command.arguments[:4]) if _is_task_name(word)]
        settings = [" ".join(pair) for pair in pairwise(command.words) if pair[0] in command.flags]
        yield from _naming_rarely(index, names + settings[:4], rare, 3)
        for entry in _candidates(index, [*subcommands, command.program]):
            words = [word.lower() for word in words_in(own_text(entry))]
            spans = [s for s in code_spans(own_text(entry)) if command.program in s.lower()]
            if any(" " in span.strip() and is_run_by(span, [command]) for span in spans):
                yield entry, 5
            if any((command.program, word) in pairwise(words) for word in subcommands):
                yield entry, 4 if set(command.flags) & set(words) else 3
            is_rule = entry.kind in ("policy", "preference")
            if is_rule and command.program in ("git", "gh") and set(subcommands) & set(words[:3]):
                yield entry, 3  # "Never push to main"
        naming = _with_word(index, command.program)
        is_only_rule = len(naming) == 1 and naming[0].kind in ("policy", "lesson")
        if is_only_rule and command.program != "git" and command.words[1:2] != ["run"]:
            yield naming[0], 2


def _is_task_name(word: str) -> bool:
    """Such as `update-fixtures` or `db:migrate`."""
    parts = word.replace(":", "-").split("-")
    return len(parts) > 1 and all(part.isalnum() for part in parts) and word[0].isalpha()


def _by_error(call: Call, index: EntryIndex, rare: int) -> Weighted:
    """The entry names the error, or quotes a few words of its message."""
    yield from _naming_rarely(index, identifiers_in(call.error)[:_MOST_WORDS], rare, 5)
    triples = {three for three in _triples(call.error) if max(map(len, three)) > 4}
    pieces = _pieces(call.error)
    quoting = [
        entry
        for entry in _candidates(index, _words_to_look_up(call.error))
        if not triples.isdisjoint(_triples(own_text(entry)))
        or (pieces and not pieces.isdisjoint(_pieces(own_text(entry))))
    ]
    if len(quoting) <= rare:
        yield from ((entry, 4) for entry in quoting)


def _triples(text: str) -> Iterator[tuple[str, str, str]]:
    """Each three words in a row."""
    words = plain_words(text)
    return zip(words, words[1:], words[2:], strict=False)


def _pieces(text: str) -> set[str]:
    """Each six characters in a row, in a script without spaces."""
    return {run[at : at + 6] for run in unspaced_runs(text) for at in range(len(run) - 5)}


def _words_to_look_up(text: str) -> list[str]:
    """What to look up to find the entries that may share a phrase with `text`."""
    words = sorted(dict.fromkeys(w for w in plain_words(text) if len(w) > 3), key=len, reverse=True)
    pieces = [run[at : at + 3] for run in unspaced_runs(text) for at in range(0, len(run) - 2, 3)]
    return pieces[: 2 * _MOST_WORDS] + words[: 2 * _MOST_WORDS]


def _by_new_code(call: Call, index: EntryIndex, rare: int) -> Weighted:
    """The entry names an identifier that the edit adds, or is the only one to name an import."""
    yield from _naming_rarely(index, identifiers_in(call.added_text)[: 2 * _MOST_WORDS], rare, 3)
    for words in map(plain_words, call.added_text.split("\n")[:200]):
        if _IMPORT_WORDS.intersection(words[:1]):
            names = [word for word in words if len(word) > 3 and word not in _IMPORT_WORDS]
            yield from _naming_rarely(index, names, 1, 3)


def _by_shared_words(call: Call, index: EntryIndex, rare: int) -> Weighted:
    """The entry shares two rare words with the command or written path, or three with the error."""
    typed = [w for c in call.commands if c.program != "git" for w in c.words if " " not in w]
    for text, needed in ((" ".join([*typed, *call.written]), 2), (call.error, 3)):
        roots = dict.fromkeys(word.removesuffix("s") for word in plain_words(text) if len(word) > 2)
        roots.pop("run", None)  # it only introduces a task, as in `mise run fmt`
        shared: Counter[Entry] = Counter()
        for root in list(roots)[: 2 * _MOST_WORDS]:
            naming = [e for e in index.holding(root) if f" {root}" in _spaced(own_text(e))]
            if len(naming) <= rare:
                shared.update(naming)
        for entry, count in shared.items():
            names_other_files = any("/" in word for word in words_in(own_text(entry)))
            if count >= needed and entry.kind != "decision" and not names_other_files:
                yield entry, 2


def _candidates(index: EntryIndex, needles: list[str]) -> list[Entry]:
    return list(dict.fromkeys(entry for needle in needles for entry in index.holding(needle)))


def _naming_rarely(index: EntryIndex, names: list[str], most: int, weight: int) -> Weighted:
    """The entries that have one of the names, unless more than `most` have it."""
    for name in names:
        if len(naming := _with_word(index, name)) <= most:
            yield from ((entry, weight) for entry in naming)


def _with_word(index: EntryIndex, word: str) -> list[Entry]:
    """The entries that have `word` whole, and not as part of a longer word."""
    wanted = _spaced(word)
    return [entry for entry in index.holding(word) if wanted in _spaced(own_text(entry))]


def _spaced(text: str) -> str:
    return f" {' '.join(plain_words(text))} "
