"""How often the workbench's proposed fixes and cues help or harm on notes that they were not drawn from.

python -m tests.benchmarks.fixes GOLD.jsonl [MORE ...] [--algorithm NAME] [--patients 100] [--seeds 2 3]
"""

import argparse
import os
import random
from collections import Counter

import django

from assertion.formats import read
from assertion.learning import propose_cues
from assertion.learning.edits import RuledGold
from assertion.rules import RuleSet

KINDS = 10  # the first two pages of mistakes


def proposed(documents, rules, group_by):
    from annotator.workbench.mending import Mistakes

    mistakes = Mistakes(RuledGold(documents, rules, group_by))
    for number in range(min(KINDS, len(mistakes.kinds))):
        if fix := mistakes.explain(number)[0]:
            yield fix.advice, RuleSet.parse(fix.source)
    for cue in propose_cues(documents, rules, group_by=group_by):
        yield str(cue), rules.with_cue(*cue[:4])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+")
    parser.add_argument("--algorithm", default="pertinent")
    parser.add_argument("--group-by", default="report")
    parser.add_argument("--patients", type=int, default=100, help="to draw proposals from, and at most half of all")
    parser.add_argument("--seeds", type=int, nargs="+", default=[2, 3])
    args = parser.parse_args()
    rules, totals = RuleSet.builtin(args.algorithm), Counter()
    for path in args.corpora:
        documents = [document for document in read(path) if document.mentions]
        patients = sorted({document.group(args.group_by) for document in documents})
        for seed in args.seeds:
            drawn = set(random.Random(seed).sample(patients, min(args.patients, len(patients) // 2)))
            development, rest = ([d for d in documents if (d.group(args.group_by) in drawn) == side] for side in (1, 0))
            unseen = RuledGold(rest, rules, args.group_by)
            for advice, changed in proposed(development, rules, args.group_by):
                effect = unseen.effect_of(changed)
                outcome = "help" if effect.gain > 0 else "harm" if effect.gain < 0 else "no net change"
                totals.update({outcome: 1, "labels fixed": len(effect.fixed), "labels broken": effect.broken})
                print(f"{len(effect.fixed):5} fixed {effect.broken:5} broken  {advice}", flush=True)
    print(dict(totals))


if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "annotator.settings")
    django.setup()
    main()
