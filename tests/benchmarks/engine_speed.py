"""Time our engines and the peers side by side, in characters a second of CPU time on one core.

    python -m tests.benchmarks.engine_speed CORPUS.jsonl ... [--peer-python PYTHON --peer-script SCRIPT]

Each corpus is timed with its mentions given (those that we find, if it has none) and end to end with 50,000 terms.
spaCy caches the words it has seen, so new text and repeated text are timed apart. Both leave out reading the rules
and indexing the terms; "from cold" counts those too, but not the imports.

The peers get no needless work. No given mentions overlap, as that would take them a second pass, and they are spared
the terms that must match case, as they would find "AS" in every "as".
SCRIPT must define `spacy_pipeline(peer)` and `PEERS`; it runs under PYTHON, where the peers are installed.
"""

import argparse
import gc
import json
import runpy
import sys
import time
from contextlib import ExitStack
from itertools import islice
from math import isnan, nan
from pathlib import Path
from subprocess import PIPE, Popen

TERMS = 50_000
ROUNDS = 3
MOST_CHARACTERS = 600_000  # of each corpus, for both sides; the slowest peer would take minutes over more
COLUMNS = ("given, new text", "given, repeated", "found, new text", "found, repeated", "found, from cold")


def seconds(work):
    gc.collect()  # of what was built before, which would otherwise fall in a timing of a few milliseconds
    began = time.process_time()
    work()
    return time.process_time() - began


def labelling(label, documents):
    def work():
        for text, spans in documents:
            label(text, spans)

    return seconds(work)


def size(documents):
    return sum(len(text) for text, _ in documents)


def speeds(make_given, make_finding, documents, rounds, index=None):
    """The figures under COLUMNS. A tenth of the corpus warms an engine up, and the rest is new text to it.

    `index` finishes an engine that indexes its terms only as it meets them.
    """
    cut = len(documents) // 10 + 1
    opening, rest = documents[:cut], documents[cut:]
    given, finders = make_given(), []
    labelling(given, opening)
    given_new = labelling(given, rest)
    given_again = min((labelling(given, rest) for _ in range(rounds)), default=nan)

    preparing = seconds(lambda: finders.append(make_finding())) + labelling(finders[0], opening)
    found_new = labelling(finders[0], rest)
    cold = preparing + found_new
    found_again = min((labelling(finders[0], rest) for _ in range(rounds)), default=nan)
    if index:
        indexed = index()
        labelling(indexed, opening)
        found_new = labelling(indexed, rest)
    return [*(size(rest) / taken for taken in (given_new, given_again, found_new, found_again)), size(documents) / cold]


def serve_peer(script, peer):
    """Runs under the peers' Python. It reads the terms and then a corpus a line, and answers each with its speeds."""
    from spacy.matcher import PhraseMatcher
    from spacy.util import filter_spans

    peers = runpy.run_path(script)
    peers["spacy_pipeline"](peer)  # for its imports
    terms = json.loads(input())

    def make_finding():
        nlp, read = peers["spacy_pipeline"](peer)
        matcher = PhraseMatcher(nlp.vocab, attr="LOWER")
        matcher.add("CONCEPT", list(nlp.tokenizer.pipe(terms)))

        def label(text, _spans):
            doc = nlp.make_doc(text)
            doc.ents = filter_spans(matcher(doc, as_spans=True))
            return [read(entity) for entity in nlp(doc).ents]

        return label

    rounds = ROUNDS if peer == "negspacy" else 0  # medspaCy is too slow to repeat, and gains little from the cache
    for line in sys.stdin:
        documents = [(text, [tuple(span) for span in spans]) for text, spans in json.loads(line)]
        print(json.dumps(speeds(lambda: peers["PEERS"][peer](peer), make_finding, documents, rounds)), flush=True)


def time_ours(documents, terms):
    from assertion import Labeler
    from assertion.concepts import Vocabulary
    from assertion.rules import RuleSet

    source = RuleSet.builtin("pertinent").source

    def make_finding(indexed=False):
        labeler = Labeler(rules=RuleSet.parse(source), vocabulary=Vocabulary(terms))
        if indexed:
            labeler.vocabulary.find(". ".join(term.text for term in terms))
        return lambda text, _spans: labeler.label(text)

    def make_given():
        return Labeler(rules=RuleSet.parse(source)).label

    return speeds(make_given, make_finding, documents, ROUNDS, index=lambda: make_finding(indexed=True))


def big_vocabulary():
    """The default terms, cut or padded to 50,000. Padding is real terms with a qualifier, so it shares their words."""
    from assertion.concepts import Term, Vocabulary

    terms = sorted(Vocabulary.default(), key=lambda term: len(term.text))
    padding = (Term(f"{term.text} type {number}", term.code, False) for number in range(10, 99) for term in terms)
    vocabulary = Vocabulary(terms[:TERMS])
    while len(vocabulary) < TERMS:
        vocabulary = Vocabulary([*vocabulary, *islice(padding, TERMS - len(vocabulary))])
    return vocabulary


def apart(spans):
    """The spans in order, without those that overlap an earlier one."""
    kept = []
    for start, end in sorted(spans):
        if not kept or kept[-1][1] <= start:
            kept.append((start, end))
    return kept


def read_corpus(path, labeler):
    documents, read = [], 0
    for line in Path(path).read_text(encoding="utf-8").splitlines():
        record = json.loads(line)
        text = record["text"]
        mentions = record.get("mentions") or [mention.to_json() for mention in labeler.label(text)]
        documents.append((text, apart((mention["start"], mention["end"]) for mention in mentions)))
        if (read := read + len(text)) > MOST_CHARACTERS:
            break
    return documents


def print_hard_cases(documents):
    from assertion import Labeler
    from assertion.rules import ALGORITHMS, RuleSet

    print("\nSeconds, at a tenth of the size and at full size")
    for algorithm in ALGORITHMS:
        labeler = Labeler(algorithm)
        labeler.label("no fever")
        for name, piece, count in (
            ("5 MB note with no punctuation", "no fever but history of asthma and she has a cough ", 100_000),
            ("one sentence of 10,000 mentions", "fever, ", 10_000),
        ):
            texts = ("No " + piece * (count // share) for share in (10, 1))
            small, full = (seconds(lambda text=text, labeler=labeler: labeler.label(text)) for text in texts)
            print(f"{algorithm:10} {name:45} {small:7.3f} {full:7.3f}")

        def relabel(source=labeler.rules.source):
            fresh, done = Labeler(rules=RuleSet.parse(source)), 0
            while done < 10_000:
                for text, spans in documents:
                    if (done := done + len(fresh.label(text, spans))) >= 10_000:
                        break

        print(f"{algorithm:10} {'read the rules and label 10,000 mentions':53} {seconds(relabel):7.3f}")


def main():
    from assertion import Labeler

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--peer-python")
    parser.add_argument("--peer-script")
    parser.add_argument("--peers", nargs="+", default=["negspacy", "medspacy"])
    parser.add_argument("--skip-hard-cases", action="store_true")
    args = parser.parse_args()
    if bool(args.peer_python) != bool(args.peer_script):
        parser.error("--peer-python and --peer-script go together")

    terms = list(big_vocabulary())
    corpora = {path.stem: read_corpus(path, Labeler()) for path in args.corpora}
    print(f"Characters a second, and how many times faster ours is. Mentions are found with {len(terms):,} terms.")
    print(f"{'Corpus':16}{'Engine':12}{''.join(f'{column:>20}' for column in COLUMNS)}")
    with ExitStack() as stack:
        peers = {}
        for name in args.peers if args.peer_python else []:
            command = [args.peer_python, "-P", __file__, "--as-peer", args.peer_script, name]
            peers[name] = stack.enter_context(Popen(command, stdin=PIPE, stdout=PIPE, text=True))
            print(json.dumps([term.text for term in terms if not term.match_case]), file=peers[name].stdin, flush=True)
        # The engines take turns on each corpus, so that they meet much the same load on the machine.
        for corpus, documents in corpora.items():
            results = {"pertinent": time_ours(documents, terms)}
            for name, peer in peers.items():
                print(json.dumps(documents), file=peer.stdin, flush=True)
                results[name] = json.loads(peer.stdout.readline() or sys.exit(f"{name} stopped"))
            for engine, result in results.items():
                pairs = zip(result, results["pertinent"], strict=True)
                cells = ("" if isnan(its) else f"{its:13,.0f}{mine / its:6.1f}x" for its, mine in pairs)
                print(f"{corpus:16}{engine:12}{''.join(f'{cell:20}' for cell in cells)}")
    if not args.skip_hard_cases:
        print_hard_cases(next(iter(corpora.values())))


if __name__ == "__main__":
    if sys.argv[1:2] == ["--as-peer"]:
        serve_peer(*sys.argv[2:])
    else:
        main()
