"""F1 of our algorithms and the peers on labelled corpora, with the mentions given.

    python -m tests.benchmarks.accuracy CORPUS.jsonl ... [--part PART] [--peer-python PYTHON --peer-script SCRIPT]

SCRIPT is run as `PYTHON SCRIPT PEER IN.jsonl OUT.jsonl`. Intervals are 95%, clustered by report or document.
"""

import argparse
import subprocess
import tempfile
import zlib
from dataclasses import replace
from pathlib import Path

from assertion import ALGORITHMS, Labeler
from assertion.formats import read, write
from assertion.schema import STANDARD
from assertion.scoring import evaluation_json, score_documents

PEERS = ["medspacy", "medspacy-nosections", "medspacy-fast", "negspacy", "negspacy-pyrush"]
COLUMNS = [
    ("status", "absent"),
    ("status", "ambiguous"),
    ("temporality", "historical"),
    ("temporality", "hypothetical"),
]


def is_set_aside(document):
    """About a third of the reports, chosen by a hash so that the choice needs no list."""
    return zlib.crc32(str(document.meta.get("report", document.id)).encode()) % 3 == 0


def label_with_ours(algorithm, gold):
    labeler = Labeler(algorithm)
    return [
        replace(document, mentions=labeler.label(document.text, [mention.span for mention in document.mentions]))
        for document in gold
    ]


def label_with_peer(python, script, peer, gold):
    with tempfile.TemporaryDirectory() as folder:
        given, labelled = Path(folder) / "given.jsonl", Path(folder) / "labelled.jsonl"
        write(gold, given, "jsonl")
        subprocess.run([python, script, peer, given, labelled], check=True)
        return list(read(labelled))


def cell(scores, attribute, value):
    counts = scores.get(attribute, {}).get(value)
    if not counts or counts["tp"] is None or counts["tp"] + counts["fn"] == 0:
        return ""
    f1 = counts["f1"]
    interval = "" if f1["low"] is None else f" ({f1['low']:.2f}-{f1['high']:.2f})"
    return f"{f1['value']:.3f}{interval} n={counts['tp'] + counts['fn']}"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--part", choices=["all", "read", "set-aside"], default="all")
    parser.add_argument("--peer-python")
    parser.add_argument("--peer-script")
    parser.add_argument("--peers", nargs="+", default=PEERS)
    args = parser.parse_args()
    if bool(args.peer_python) != bool(args.peer_script):
        parser.error("--peer-python and --peer-script go together")

    for path in args.corpora:
        gold = [
            document
            for document in read(path)
            if document.mentions and args.part in ("all", "set-aside" if is_set_aside(document) else "read")
        ]
        runs = {algorithm: label_with_ours(algorithm, gold) for algorithm in ALGORITHMS}
        for peer in args.peers if args.peer_python else []:
            runs[peer] = label_with_peer(args.peer_python, args.peer_script, peer, gold)
        print(f"\n{path.stem} ({args.part}): {sum(len(document.mentions) for document in gold):,} mentions")
        print(f"{'':22}{''.join(f'{value:26}' for _, value in COLUMNS)}")
        for name, predicted in runs.items():
            scored = score_documents(STANDARD, gold, predicted, group_by="report" if "report" in gold[0].meta else None)
            scores = evaluation_json(STANDARD, scored.attributes)
            print(f"{name:22}{''.join(f'{cell(scores, *column):26}' for column in COLUMNS)}")


if __name__ == "__main__":
    main()
