"""Measure the default vocabulary's coverage, and the speed of loading and finding.

python tests/benchmarks/concepts.py CORPUS.jsonl [MORE ...]

Coverage is by span overlap, on each corpus that has mentions. A hash of the report splits a corpus in two: the misses
of the "read" half were looked at while the lists were written, and those of the "unread" half never were.
"""

import argparse
import hashlib
import json
import subprocess
import sys
import time
import tracemalloc
from itertools import product
from pathlib import Path

from assertion.concepts import Term, Vocabulary
from assertion.records import Document, Mention

LOAD = (
    "import time, assertion; start = time.process_time(); from assertion.concepts import Vocabulary;"
    "Vocabulary.default().find('No chest pain.'); print(time.process_time() - start)"
)


def read(path):
    for row in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        mentions = [Mention(mention["start"], mention["end"]) for mention in row.get("mentions", [])]
        yield Document(row["id"], row["text"], row.get("meta", {}), mentions)


def half(document):
    return "unread" if hashlib.sha256(document.group("report").encode()).digest()[0] % 2 else "read"


def touched(mentions, others):
    return [any(other.start < mention.end and mention.start < other.end for other in others) for mention in mentions]


def coverage(vocabulary, documents):
    recalled, right = [], []
    for document in documents:
        found = vocabulary.find(document.text)
        recalled += touched(document.mentions, found)
        right += touched(found, document.mentions)
    return f"recall {sum(recalled) / len(recalled):.3f} of {len(recalled)}, precision {sum(right) / len(right):.3f}"


def padded(vocabulary, size):
    """The vocabulary, filled up with terms that start with common words, which is the hard case for a trie."""
    starts = ["left", "right", "acute", "chronic", "severe", "mild", "recurrent", "bilateral"]
    extra = (Term(f"{start} {term.text}") for term, start in product(vocabulary, starts))
    terms = {term.text.lower(): term for term in vocabulary}
    while len(terms) < size:
        term = next(extra)
        terms.setdefault(term.text.lower(), term)
    return list(terms.values())


def seconds(work, repeats):
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def speed(vocabulary, name, texts, repeats=5):
    taken = seconds(lambda: [vocabulary.find(text) for text in texts], repeats)
    rate = sum(map(len, texts)) / taken / 1e6
    print(f"  {name}: {rate:.1f} million characters a second, {taken / len(texts) * 1e6:,.0f} µs a text")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    corpora = {path.name: list(read(path)) for path in parser.parse_args().corpora}

    tracemalloc.start()
    default = Vocabulary.default()
    for documents in corpora.values():
        for document in documents:
            default.find(document.text)
    print(f"{len(default):,} terms, {tracemalloc.get_traced_memory()[0] / 1e6:.1f} MB after reading every corpus")
    tracemalloc.stop()
    print(f"Import, load and first find: {float(subprocess.check_output([sys.executable, '-c', LOAD])):.3f} s")

    for name, documents in corpora.items():
        if any(document.mentions for document in documents):
            for part in ("read", "unread"):
                print(f"{name}, {part} half: {coverage(default, [d for d in documents if half(d) == part])}")

    terms = padded(default, 50_000)
    large = Vocabulary(terms)
    print(f"With {len(large):,} terms, built in {seconds(lambda: Vocabulary(terms), 1):.2f} s:")
    texts = [document.text for documents in corpora.values() for document in documents]
    speed(large, "every corpus, on first use", texts, repeats=1)
    for name, documents in corpora.items():
        speed(large, name, [document.text for document in documents])
    for size in (500_000, 5_000_000):
        speed(large, f"{size:,} characters without punctuation", [("he has chest pain and a dry " * size)[:size]])


if __name__ == "__main__":
    main()
