"""Time our engines and the peers side by side, in characters a second of CPU time on one core.

    python -m tests.benchmarks.engine_speed CORPUS.jsonl ... [--peer-python PYTHON --peer-script SCRIPT]

Each corpus is timed with its mentions given (those that we find, if it has none) and end to end with 50,000 terms.
spaCy caches the words it has seen, so new text and repeated text are timed apart.
SCRIPT must define `spacy_pipeline(peer)` and `PEERS`; it runs under PYTHON, where the peers are installed.
"""

import argparse
import gc
import json
import runpy
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

TERMS = 50_000
ROUNDS = 3
MOST_CHARACTERS = 600_000  # of each corpus, for both sides; the slowest peer would take minutes over more


def speed(label, documents):
    began = time.process_time()
    for text, spans in documents:
        label(text, spans)
    return sum(len(text) for text, _ in documents) / (time.process_time() - began)


def speeds(label, documents, rounds):
    """On text that it hasn't seen, after a tenth of the corpus to warm up; and at best on the same text again."""
    warm_up = len(documents) // 10 + 1
    speed(label, documents[:warm_up])
    first, *again = (speed(label, documents[warm_up:]) for _ in range(1 + rounds))
    return [first, max(again)]


def time_peer(script, peer, job_file):
    """Runs under the peers' Python, and prints their speeds as JSON."""
    from spacy.matcher import PhraseMatcher
    from spacy.util import filter_spans

    job = json.loads(Path(job_file).read_text(encoding="utf-8"))
    peers = runpy.run_path(script)
    rounds = ROUNDS if peer == "negspacy" else 1

    def end_to_end():
        nlp, read = peers["spacy_pipeline"](peer)
        matcher = PhraseMatcher(nlp.vocab, attr="LOWER")
        matcher.add("CONCEPT", list(nlp.tokenizer.pipe(job["terms"])))

        def label(text, _spans):
            doc = nlp.make_doc(text)
            doc.ents = filter_spans(matcher(doc, as_spans=True))
            return [read(entity) for entity in nlp(doc).ents]

        return label

    results = {}
    for name, documents in job["corpora"].items():
        documents = [(text, [tuple(span) for span in spans]) for text, spans in documents]
        results[name] = speeds(peers["PEERS"][peer](peer), documents, rounds) + speeds(end_to_end(), documents, rounds)
    print(json.dumps(results))


def time_ours(documents, vocabulary):
    from assertion import Labeler
    from assertion.rules import RuleSet

    source = RuleSet.builtin("pertinent").source
    given = Labeler(rules=RuleSet.parse(source))
    finding = Labeler(rules=RuleSet.parse(source), vocabulary=vocabulary)
    gc.collect()  # of what was just built, which would otherwise fall in a timing of a few milliseconds
    return speeds(given.label, documents, ROUNDS) + speeds(lambda text, _: finding.label(text), documents, ROUNDS)


def big_vocabulary():
    """The default terms, cut or padded to 50,000. Padding is real terms with a qualifier, so it shares their words."""
    from assertion.concepts import Term, Vocabulary

    terms = sorted(Vocabulary.default(), key=lambda term: len(term.text))
    padding = (Term(f"{term.text} type {number}", term.code, False) for number in range(10, 99) for term in terms)
    vocabulary = Vocabulary(terms[:TERMS])
    while len(vocabulary) < TERMS:
        vocabulary = Vocabulary([*vocabulary, *islice(padding, TERMS - len(vocabulary))])
    return vocabulary


def read_corpus(path, labeler):
    documents, size = [], 0
    for line in Path(path).read_text(encoding="utf-8").splitlines():
        record = json.loads(line)
        text = record["text"]
        mentions = record.get("mentions") or [mention.to_json() for mention in labeler.label(text)]
        documents.append((text, [(mention["start"], mention["end"]) for mention in mentions]))
        if (size := size + len(text)) > MOST_CHARACTERS:
            break
    return documents


def seconds(work):
    began = time.process_time()
    work()
    return time.process_time() - began


def print_hard_cases(documents):
    from assertion import ALGORITHMS, Labeler
    from assertion.rules import RuleSet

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

    vocabulary = big_vocabulary()
    # A vocabulary indexes its terms as it meets their first words. The peers index theirs before the clock starts.
    indexing = seconds(lambda: vocabulary.find(". ".join(term.text for term in vocabulary)))
    print(f"Indexing all of our terms, which is not timed below, took {indexing:.2f} s.")
    corpora = {path.stem: read_corpus(path, Labeler()) for path in args.corpora}
    ours = {name: time_ours(documents, vocabulary) for name, documents in corpora.items()}
    results = {"pertinent": ours}
    with tempfile.TemporaryDirectory() as folder:
        job = Path(folder) / "job.json"
        job.write_text(json.dumps({"terms": [term.text for term in vocabulary], "corpora": corpora}), encoding="utf-8")
        for peer in args.peers if args.peer_python else []:
            command = [args.peer_python, "-P", __file__, "--as-peer", args.peer_script, peer, str(job)]
            results[peer] = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)

    columns = ("given, new text", "given, repeated", "found, new text", "found, repeated")
    print(f"Characters a second, and how many times faster ours is. Mentions are found with {len(vocabulary):,} terms.")
    print(f"{'Corpus':16}{'Engine':12}{''.join(f'{column:>20}' for column in columns)}")
    for name in corpora:
        for engine, result in results.items():
            cells = (f"{its:13,.0f}{mine / its:6.1f}x" for its, mine in zip(result[name], ours[name], strict=True))
            print(f"{name:16}{engine:12}{''.join(cells)}")
    if not args.skip_hard_cases:
        print_hard_cases(next(iter(corpora.values())))


if __name__ == "__main__":
    if sys.argv[1:2] == ["--as-peer"]:
        time_peer(*sys.argv[2:])
    else:
        main()
