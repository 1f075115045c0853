"""Measure the model against what it builds on, on data that it never trained on, and time each part of learning.

python -m tests.benchmarks.learning GOLD.jsonl [MORE ...] [--group-by report] [--algorithm NAME] [--no-speed]

Where that was developed or trained on the same corpus it is flattered here, and the model's gain looks smaller.
"""

import argparse
import gc
import time
from dataclasses import replace

import numpy as np

from assertion import ALGORITHMS, ATTRIBUTES, InputError, Labeler
from assertion.formats import read
from assertion.learning import propose_cues, run_experiment, train
from assertion.learning.gold import deal_folds
from assertion.stats.accuracy import Evaluation
from tests.benchmarks.accuracy import calibration_error


def label(labeler, documents):
    return [mention for d in documents for mention in labeler.label(d.text, [m.span for m in d.mentions])]


def held_out(documents, args, folds, seed):
    """The gold, the algorithm's labels and the model's, each fold labelled by a whole run of `train` on the others."""
    dealt = deal_folds([d.group(args.group_by) for d in documents], [False] * len(documents), folds, seed)
    gold, ruled, learned = [], [], []
    for fold in range(folds):
        tested = [d for d, own in zip(documents, dealt, strict=True) if own == fold]
        rest = [d for d, own in zip(documents, dealt, strict=True) if own != fold]
        gold += [mention for d in tested for mention in d.mentions]
        ruled += label(Labeler(args.algorithm), tested)
        learned += label(Labeler(model=train(rest, group_by=args.group_by, algorithm=args.algorithm)), tested)
    return gold, ruled, learned


def describe(attribute, gold, predicted):
    values = ATTRIBUTES[attribute]
    codes = [[values.index(getattr(mention, attribute)) for mention in side] for side in (gold, predicted)]
    scores = Evaluation(*codes, np.arange(len(gold)), n_labels=len(values))
    f1 = [f"{value} {scores.measure('f1', code).value:.3f}" for code, value in enumerate(values) if code in codes[0]]
    return f"{scores.n - np.trace(scores.confusion)} errors, F1 {', '.join(f1)}"


def accuracy(documents, args):
    attributes = [name for name in ATTRIBUTES if all(getattr(m, name) for d in documents for m in d.mentions)]
    gold, ruled, learned = held_out(documents, args, folds=10, seed=0)
    halves = [held_out(documents, args, folds=2, seed=seed) for seed in range(5)]
    for attribute in attributes:
        print(f"  {attribute}, 10-fold: {args.algorithm} {describe(attribute, gold, ruled)}")
        print(f"  {attribute}, 10-fold: model {describe(attribute, gold, learned)}")
        errors = [describe(attribute, half[0], half[2]).split()[0] for half in halves]
        print("    errors by halves", *errors)
    print(f"  calibration error {calibration_error(gold, learned):.3f}")


def sized(documents, mentions):
    """Copies of the documents, until they hold this many mentions."""
    chosen = []
    while mentions > 0:
        document = documents[len(chosen) % len(documents)]
        chosen.append(replace(document, id=str(len(chosen)), meta={}))
        mentions -= len(document.mentions)
    return chosen


def timed(work):
    start = time.process_time()
    return work(), time.process_time() - start


def speed(documents, args):
    large = sized(documents, 10_000)
    model, taken = timed(lambda: train(large, algorithm=args.algorithm))
    print(f"  train on 10,000 mentions: {taken:.1f} s")
    characters = sum(len(document.text) for document in documents)
    labeler = Labeler(model=model)
    gc.freeze()  # or collecting the copies above would be timed too
    labeler.label("Loading the tagger is no part of the rate: fever.")
    for visit in ("first", "second"):  # a model remembers words that it has met, as spaCy does
        taken = timed(lambda: label(labeler, documents))[1]
        print(f"  label, mentions given, {visit} pass: {characters / taken:,.0f} characters a second")
    for visit in ("first", "second"):
        taken = timed(lambda: [labeler.label(document.text) for document in documents])[1]
        print(f"  label, end to end, {visit} pass: {characters / taken:,.0f} characters a second")
    print(f"  propose cues on 10,000 mentions: {timed(lambda: propose_cues(large, labeler.rules))[1]:.1f} s")
    try:
        result, taken = timed(lambda: run_experiment(documents, group_by=args.group_by))
    except InputError as error:
        print(f"  no grid: {error}")
        return
    for task in result["tasks"].values():
        print(f"  {task['lacking'] or task['title'] + ': ' + str(task['n']) + ' mentions'}")
    print(f"  the grid: {taken:.1f} s")
    for system, _, _, f1 in result["table5"]["rows"] if result["table5"] else ():
        print(f"    {system}: F1 {f1['value']:.3f} on the 70/30 hold-out")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+")
    parser.add_argument("--group-by", default="report")
    parser.add_argument("--algorithm", choices=ALGORITHMS, default="pertinent")
    parser.add_argument("--no-speed", action="store_true")
    args = parser.parse_args()
    for path in args.corpora:
        print(path)
        documents = [document for document in read(path) if document.mentions]
        accuracy(documents, args)
        if not args.no_speed:
            speed(documents, args)


if __name__ == "__main__":
    main()
