"""Search and recall quality, beside SQLite FTS5 and (if installed) bm25s with PyStemmer.

The data is a JSON list of stores: {"entries": [text], "questions": [{"query", "relevant": [n]}]}.
"""

import json
import re
import sqlite3
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from statistics import mean

from checkout import ROOT
from hotstate.entry import Entry
from hotstate.json_types import JsonObject
from hotstate.search import prompt as prompt_search
from hotstate.search.rank import Ranking

Searcher = Callable[[str], list[int]]
SAMPLE = ROOT / "tests/search/code_notes.json"


def hotstate(entries: list[str]) -> Searcher:
    return lambda query: Ranking(query, entries).hits


def fts5(entries: list[str]) -> Searcher:
    database = sqlite3.connect(":memory:")
    database.execute("create virtual table notes using fts5(text, tokenize=porter)")
    database.executemany("insert into notes(rowid, text) values (?, ?)", enumerate(entries))

    def search(query: str) -> list[int]:
        words = " OR ".join(
            f'"{word}"' for word in dict.fromkeys(re.findall(r"\w+", query.lower()))
        )
        rows = database.execute("select rowid from notes(?) order by rank, rowid", [words])
        return [row[0] for row in rows]

    return search


def bm25s(entries: list[str]) -> Searcher:
    library, stemmer = import_module("bm25s"), import_module("Stemmer").Stemmer("english")
    options = {"stopwords": "en", "stemmer": stemmer, "show_progress": False}
    index = library.BM25()
    index.index(library.tokenize(entries, **options), show_progress=False)
    return lambda query: list(
        index.retrieve(library.tokenize([query], **options), k=10, show_progress=False)[0][0]
    )


def quality(
    stores: list[JsonObject], method: Callable[[list[str]], Searcher]
) -> tuple[float, float]:
    """hit@5 and MRR@10."""
    ranks = []
    for store in stores:
        search = method(store["entries"])
        for question in store["questions"]:
            hits = enumerate(search(question["query"])[:10], 1)
            ranks.append(next((rank for rank, n in hits if n in question["relevant"]), 0))
    return mean(0 < rank <= 5 for rank in ranks), mean(rank and 1 / rank for rank in ranks)


def relevant_to(prompt: str, texts: list[str]) -> list[int]:
    entries = [Entry("fact", text) for text in texts]
    for at, entry in enumerate(entries):
        entry.start = at
    return [entry.start for entry in prompt_search.relevant_to(prompt, entries)]


def recalled(stores: list[JsonObject]) -> float:
    return mean(
        not set(relevant_to(question["query"], store["entries"])[:3]).isdisjoint(
            question["relevant"]
        )
        for store in stores
        for question in store["questions"]
    )


def silent(stores: list[JsonObject], prompts: Callable[[JsonObject], list[str]]) -> float:
    return mean(
        not relevant_to(text, store["entries"]) for store in stores for text in prompts(store)
    )


def measure(path: Path) -> bool:
    """Print the figures; True if a target was missed."""
    stores, notes = (json.loads(file.read_text(encoding="utf-8")) for file in (path, SAMPLE))
    if len(stores) < 2:
        sys.exit(f"{path} needs two stores or more: each is asked the others' questions.")
    scores = {}
    for method in (hotstate, fts5, bm25s):
        try:
            hit, mrr = scores[method] = quality(stores, method)
            own = "{:.3f} / {:.3f}".format(*quality(notes, method))
            print(f"{method.__name__:<9} hit@5 / MRR@10: {hit:.3f} / {mrr:.3f}; code notes {own}")
        except ImportError:
            print(f"{method.__name__} was not run: pip install bm25s PyStemmer")
    hit, mrr = scores.pop(hotstate)
    missed = hit < 0.73 or mrr < 0.62 or any(h >= hit or m >= mrr for h, m in scores.values())

    def others(store: JsonObject) -> list[str]:
        return [q["query"] for other in stores if other is not store for q in other["questions"]]

    for what, share, target in (
        ("right entry", recalled(stores), 0.5),
        ("right entry, code notes", recalled(notes), 0.5),
        ("silent on the other stores' questions", silent(stores, others), 0.95),
        ("silent, code notes, on those questions", silent(notes, others), 0.95),
        ("silent, code notes, on coding prompts", silent(notes, lambda s: s["unrelated"]), 0.95),
    ):
        print(f"recall: {what:<42}{share:.3f} (at least {target})")
        missed |= share < target
    return missed
