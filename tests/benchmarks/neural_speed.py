"""Time `neural` and medspaCy side by side, with the mentions given, in characters a second of CPU time on one core.

    python -m tests.benchmarks.neural_speed CORPUS.jsonl ... --peer-python PYTHON --peer-script SCRIPT

SCRIPT must define `PEERS`, as for engine_speed. A tenth of each corpus warms the engines up, and is not timed.
"""

import argparse
import json
import resource
import subprocess
import time
from pathlib import Path

from assertion import Labeler
from tests.benchmarks.engine_speed import labelling, read_corpus, size

PEER = """
import json, runpy, sys, time
label = runpy.run_path(sys.argv[1])["PEERS"]["medspacy"]("medspacy")
for part in json.load(sys.stdin):
    began = time.process_time()
    for text, spans in part:
        label(text, list(map(tuple, spans)))
print(time.process_time() - began)
"""


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--peer-python", required=True)
    parser.add_argument("--peer-script", required=True)
    args = parser.parse_args()

    began, neural = time.process_time(), Labeler("neural")
    neural.label("Perhaps a fever.")
    print(f"Loading takes {time.process_time() - began:.1f} s")
    for path in args.corpora:
        documents = read_corpus(path, Labeler())
        cut = len(documents) // 10 + 1
        parts = documents[:cut], documents[cut:]
        _, ours = (labelling(neural.label, part) for part in parts)
        command = [args.peer_python, "-c", PEER, args.peer_script]
        theirs = float(subprocess.check_output(command, input=json.dumps(parts), text=True))
        rates = f"neural {size(parts[1]) / ours:9,.0f}  medspaCy {size(parts[1]) / theirs:9,.0f}"
        print(f"{path.stem:20}{rates}  {theirs / ours:.1f}x")
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB")


if __name__ == "__main__":
    main()
