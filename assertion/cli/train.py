"""Train a model that corrects the rules or `neural`, from one or more gold standards. Use it with `label --model`."""

import argparse

from tqdm import tqdm

from assertion.cli.files import prepare_output, report, with_progress
from assertion.errors import InputError
from assertion.formats import Summary, add_read_arguments, options_from, read
from assertion.labeler import ALGORITHMS
from assertion.records import Document
from assertion.rules import DEFAULT_ALGORITHM, RuleSet


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("gold", nargs="+", metavar="GOLD", help="a file, folder or zip of labelled notes")
    parser.add_argument("-o", "--output", required=True, metavar="FILE", help="where to write the model")
    base = parser.add_mutually_exclusive_group()
    base.add_argument("--algorithm", choices=ALGORITHMS, help=f"what to build on (default: {DEFAULT_ALGORITHM})")
    base.add_argument("--rules", metavar="FILE", help="a rule set of your own to build on")
    purpose = "the meta field whose documents stay in one fold (default: patient)"
    parser.add_argument("--group-by", metavar="FIELD", help=purpose)
    parser.add_argument("--seed", type=int, default=0, help="chooses the folds (default: 0)")
    add_read_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from assertion.learning import train  # so that --help doesn't wait for SciPy

    prepare_output(args.output, *args.gold, args.rules)
    algorithm, rules = args.algorithm or DEFAULT_ALGORITHM, RuleSet.load(args.rules) if args.rules else None
    documents: list[Document] = []
    summaries = [Summary() for _ in args.gold]
    for path, summary in zip(args.gold, summaries, strict=True):
        documents += with_progress(read(path, args.format, options_from(vars(args)), summary), summary)
    if args.group_by and not any(args.group_by in document.meta for document in documents):
        raise InputError(f"no document has “{args.group_by}” in its metadata, so there is nothing to group by")

    with tqdm(desc="Training", disable=None, leave=False) as bar:

        def show(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        group_by = args.group_by or "patient"
        model = train(documents, group_by=group_by, algorithm=algorithm, rules=rules, progress=show, seed=args.seed)
    model.save(args.output)
    headline = f"Trained on {model.report['mentions']:,} mentions in {model.report['groups']:,} groups."
    outcomes = [f"  {name}: {outcome['reason']}" for name, outcome in model.report["attributes"].items()]
    report("\n".join([headline, *outcomes]), *summaries)
