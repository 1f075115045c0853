"""Make the weights of `neural` from public notes and our labels. It takes about half an hour on one core.

The validation notes are kept back until the mixing has been fitted to them, and are then learned in one last epoch.
"""

import argparse
import json
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from assertion.formats import read
from assertion.learning.gold import verdicts
from assertion.learning.model import Model
from assertion.learning.neural import MIXING, SCREEN
from assertion.learning.neural.encoder import Encoder
from assertion.learning.neural.passages import passages
from assertion.learning.neural.recipe import corpora
from assertion.learning.neural.recipe.export import export
from assertion.learning.neural.recipe.mixing import UNFITTED, fit_mixing, gather, wrong_mentions
from assertion.learning.neural.recipe.network import Example, Network, fine_tune
from assertion.learning.neural.weighing import Mixing, Weigher, mix, one_hot, screened
from assertion.learning.training import train
from assertion.records import Document

BASE = "intfloat/e5-small-v2"
EPOCHS, RATE, LAST_RATE = 4, 1.2e-4, 3e-5
LEAST_LOSS = 0.05  # gives the easiest passages a 50% chance of being sampled in the first epoch


def examples(documents: Sequence[Document], screen: Model) -> Iterator[Example]:
    """The screen's loss on a passage is the first estimate of how hard the encoder will find it."""
    for document in documents:
        ruled, targets = verdicts(document, screen.rules), one_hot(document.mentions or ())
        losses = -(targets * screened(screen, document.text, ruled)).sum(axis=1)
        for passage in passages(document.text, [mention.span for mention in ruled], screen.rules):
            yield Example(passage, targets[passage.mentions], max(losses[passage.mentions].max(), LEAST_LOSS))


def validate(screen: Model, folder: Path, validation: Sequence[Document]) -> Mixing:
    """Fit the mixing for the encoder in this folder, and print how many mentions are then wrong."""
    opinions, gold = gather(Weigher(screen, Encoder(folder), UNFITTED), validation)
    mixing = fit_mixing(opinions, gold)
    systems = *opinions.scores[:2], mix(opinions, mixing)
    names = np.array([document.meta["corpus"] for document in validation for _ in document.mentions or ()])
    for corpus in np.unique(names):
        rows = names == corpus
        wrong = [wrong_mentions(scores[rows], gold[rows]) for scores in systems]
        print(f"{corpus}: of {rows.sum():,} mentions,", "rules {}, screen {}, neural {} wrong".format(*wrong))
    return mixing


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m assertion.learning.neural.recipe", description=__doc__)
    parser.add_argument("notes", nargs="*", type=Path, help="files that hold the notes which our labels are for")
    parser.add_argument("--gold", nargs="+", type=Path, default=[], help="corpora that have labels of their own")
    parser.add_argument("--labels", type=Path, default=corpora.LABELS, help="a folder to use in place of our labels")
    parser.add_argument("--base", default=BASE, help=f"a BERT model's name or folder (default: {BASE})")
    parser.add_argument("--output", type=Path, required=True, help="the folder to write")
    args = parser.parse_args(argv)

    documents = list(corpora.our_labels((note.text for path in args.notes for note in read(path)), args.labels))
    for path in args.gold:
        documents += corpora.other_labels(path)
    training, validation = corpora.usable_parts(documents)
    args.output.mkdir(parents=True, exist_ok=True)

    screen, network = train(training), Network(args.base)
    fine_tune(network, list(examples(training, screen)), epochs=EPOCHS, rate=RATE)
    export(network, args.output)
    (args.output / MIXING).write_text(json.dumps(validate(screen, args.output, validation)) + "\n")

    fine_tune(network, list(examples([*training, *validation], screen)), epochs=1, rate=LAST_RATE)
    export(network, args.output)
    train([*training, *validation]).save(args.output / SCREEN)


if __name__ == "__main__":
    main()
