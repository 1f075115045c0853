"""Time our engines and the peers side by side, in characters a second of CPU time on one core.

    python -m tests.benchmarks.engine_speed CORPUS.jsonl ... [--peer-python PYTHON --peer-script SCRIPT]

Each corpus is timed with its mentions given (those that we find, if it has none) and end to end with 50,000 terms.
SCRIPT must define `spacy_pipeline(peer)` and `PEERS`; it runs under PYTHON, where the peers are installed.
"""

import argparse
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
PEER_CHARACTERS = 150_000  # of each corpus, for both sides; the slowest peer would take minutes over more


def speed(label, documents, rounds=ROUNDS):
    """The best round, after one that warms the caches."""
    times = []
    for _ in range(rounds + 1):
        began = time.process_time()
        for text, spans in documents:
            label(text, spans)
        times.append(time.process_time() - began)
    return sum(len(text) for text, _ in documents) / min(times[1:])


def time_peer(script, peer, job_file):
    """Runs under the peers' Python, and prints their speeds as JSON."""
    from spacy.matcher import PhraseMatcher
    from spacy.util import filter_spans

    job = json.loads(Path(job_file).read_text(encoding="utf-8"))
    peers = runpy.run_path(script)
    given = peers["PEERS"][peer](peer)
    nlp, read = peers["spacy_pipeline"](peer)
    matcher = PhraseMatcher(nlp.vocab, attr="LOWER")
    matcher.add("CONCEPT", list(nlp.tokenizer.pipe(job["terms"])))

    def end_to_end(text, _spans):
        doc = nlp.make_doc(text)
        doc.ents = filter_spans(matcher(doc, as_spans=True))
        return [read(entity) for entity in nlp(doc).ents]

    rounds = ROUNDS if peer == "negspacy" else 1
    speeds = {}
    for name, documents in job["corpora"].items():
        documents = [(text, [tuple(span) for span in spans]) for text, spans in documents]
        speeds[name] = [speed(given, documents, rounds), speed(end_to_end, documents, rounds)]
    print(json.dumps(speeds))


def big_vocabulary():
    """The default terms, cut or padded to 50,000. Padding is real terms with a qualifier, so it shares their words."""
    from assertion.concepts import Term, Vocabulary

    terms = sorted(Vocabulary.default(), key=lambda term: len(term.text))
    padding = (Term(f"{term.text} type {number}", term.code, False) for number in range(10, 99) for term in terms)
    return Vocabulary(terms[:TERMS] + list(islice(padding, max(TERMS - len(terms), 0))))


def read_corpus(path, labeler):
    documents, size = [], 0
    for line in Path(path).read_text(encoding="utf-8").splitlines():
        record = json.loads(line)
        text = record["text"]
        mentions = record.get("mentions") or [mention.to_json() for mention in labeler.label(text)]
        documents.append((text, [(mention["start"], mention["end"]) for mention in mentions]))
        if (size := size + len(text)) > PEER_CHARACTERS:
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
    labeler = Labeler(vocabulary=vocabulary)
    corpora = {path.stem: read_corpus(path, labeler) for path in args.corpora}
    ours = {
        name: [speed(labeler.label, documents, 10), speed(lambda text, _: labeler.label(text), documents, 10)]
        for name, documents in corpora.items()
    }
    results = {"pertinent": ours}
    with tempfile.TemporaryDirectory() as folder:
        job = Path(folder) / "job.json"
        job.write_text(json.dumps({"terms": [term.text for term in vocabulary], "corpora": corpora}), encoding="utf-8")
        for peer in args.peers if args.peer_python else []:
            command = [args.peer_python, "-P", __file__, "--as-peer", args.peer_script, peer, str(job)]
            results[peer] = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)

    print(
        f"{'Corpus':18}{'Engine':16}{'mentions given':>16}{'ours is':>9}{f'{len(vocabulary):,} terms':>16}{'ours is':>9}"
    )
    for name in corpora:
        for engine, speeds in results.items():
            cells = (
                f"{theirs:16,.0f}{mine / theirs:8.1f}x" for theirs, mine in zip(speeds[name], ours[name], strict=True)
            )
            print(f"{name:18}{engine:16}{''.join(cells)}")
    if not args.skip_hard_cases:
        print_hard_cases(next(iter(corpora.values())))


if __name__ == "__main__":
    if sys.argv[1:2] == ["--as-peer"]:
        time_peer(*sys.argv[2:])
    else:
        main()
