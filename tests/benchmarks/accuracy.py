"""Wrong mentions and F1 of our algorithms and the peers, with the mentions given.

    python -m tests.benchmarks.accuracy [GOLD.jsonl ...] [--notes NOTES.jsonl ...] [--rules FILE] [--model FILE]
                                        [--peer-python PYTHON --peer-script SCRIPT]

Each GOLD is scored whole. With --notes, so is the part of our own labels that is set aside, corpus by corpus.
SCRIPT is run as `PYTHON SCRIPT PEER IN.jsonl OUT.jsonl`. Intervals are 95%, clustered by report or document.
"""

import argparse
import subprocess
import tempfile
from collections import defaultdict
from dataclasses import replace
from itertools import accumulate, chain, pairwise
from pathlib import Path

import numpy as np

from assertion import ALGORITHMS, STANDARD, Labeler
from assertion.formats import read, write
from assertion.learning.neural.recipe.corpora import our_labels
from assertion.scoring import evaluation_json, score_documents

PEERS = ["medspacy", "medspacy-nosections", "medspacy-fast", "negspacy", "negspacy-pyrush"]
COLUMNS = [(each.name, value) for each in STANDARD.attributes for value in each.values if value != each.default]


def mentions_of(documents):
    return [mention for document in documents for mention in document.mentions]


def label_with(labeler, gold):
    return [replace(each, mentions=labeler.label(each.text, [m.span for m in each.mentions])) for each in gold]


def label_with_peer(python, script, peer, gold):
    with tempfile.TemporaryDirectory() as folder:
        given, labelled = Path(folder) / "given.jsonl", Path(folder) / "labelled.jsonl"
        write(gold, given, "jsonl")
        subprocess.run([python, script, peer, given, labelled], check=True)
        return list(read(labelled))


def wrong_mentions(gold, predicted):
    """An attribute that an algorithm lacks counts as its default. Where the gold never doubts, doubt is present."""
    same = {} if any(mention.status == "ambiguous" for mention in gold) else {"ambiguous": "present"}
    return sum(
        any(
            value != same.get(said := ours.get(name) or STANDARD.defaults[name], said) for name, value in labels.items()
        )
        for labels, ours in zip((mention.labels() for mention in gold), predicted, strict=True)
    )


def calibration_error(gold, predicted):
    """The mean gap between confidence and accuracy, over ten bins of confidence."""
    confidence, right = np.array(
        [
            (chance, truth.get(name) == ours.get(name))
            for truth, ours in zip(gold, predicted, strict=True)
            for name, chance in ours.confidence.items()
            if truth.get(name)
        ]
    ).T
    return np.abs(np.bincount(np.minimum(confidence * 10, 9).astype(int), confidence - right)).sum() / len(right)


def cell(scores, attribute, value):
    counts = scores.get(attribute, {}).get(value)
    if not counts or counts["tp"] is None or counts["tp"] + counts["fn"] == 0:
        return ""
    f1 = counts["f1"]
    interval = "" if f1["low"] is None else f" ({f1['low']:.2f}-{f1['high']:.2f})"
    return f"{f1['value']:.3f}{interval} n={counts['tp'] + counts['fn']}"


def print_scores(corpus, gold, runs):
    truth = mentions_of(gold)
    print(f"\n{corpus}: {len(truth):,} mentions in {len(gold):,} documents")
    print(f"{'':22}{'wrong':7}{''.join(f'{value:26}' for _, value in COLUMNS)}calibration error")
    for name, predicted in runs.items():
        scored = score_documents(STANDARD, gold, predicted, group_by="report" if "report" in gold[0].meta else None)
        scores, ours = evaluation_json(STANDARD, scored.attributes), mentions_of(predicted)
        cells = "".join(f"{cell(scores, *column):26}" for column in COLUMNS)
        calibration = f"{calibration_error(truth, ours):.3f}" if ours[0].confidence else ""
        print(f"{name:22}{wrong_mentions(truth, ours):<7}{cells}{calibration}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("gold", nargs="*", type=Path)
    parser.add_argument("--notes", nargs="+", type=Path, default=[])
    parser.add_argument("--rules")
    parser.add_argument("--model")
    parser.add_argument("--peer-python")
    parser.add_argument("--peer-script")
    parser.add_argument("--peers", nargs="+", default=PEERS)
    args = parser.parse_args()
    if bool(args.peer_python) != bool(args.peer_script):
        parser.error("--peer-python and --peer-script go together")

    corpora = defaultdict(list, {path.stem: [each for each in read(path) if each.mentions] for path in args.gold})
    for document in our_labels(note.text for path in args.notes for note in read(path)) if args.notes else ():
        if document.meta["part"] == "set aside":
            corpora[f"{document.meta['corpus']}, set aside"].append(document)
    labelers = {algorithm: Labeler(algorithm) for algorithm in ALGORITHMS}
    labelers |= {f"--{kind}": Labeler(**{kind: path}) for kind in ("rules", "model") if (path := getattr(args, kind))}
    everything = [replace(each, id=str(number)) for number, each in enumerate(chain(*corpora.values()))]
    runs = {name: label_with(labeler, everything) for name, labeler in labelers.items()}
    for peer in args.peers if args.peer_python else []:
        runs[peer] = label_with_peer(args.peer_python, args.peer_script, peer, everything)
    edges = pairwise(accumulate(map(len, corpora.values()), initial=0))
    for corpus, (start, end) in zip(corpora, edges, strict=True):
        print_scores(corpus, everything[start:end], {name: run[start:end] for name, run in runs.items()})


if __name__ == "__main__":
    main()
