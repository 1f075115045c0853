"""Our spaCy component beside medspaCy's ConText, in the same pipeline and on the same entities.

    python -m tests.benchmarks.spacy_component NOTES.jsonl

It needs medspaCy. Times are CPU seconds, the best of five for each note.
"""

import argparse
import time
from itertools import islice

import medspacy
import numpy as np
import spacy
from loguru import logger

from assertion.concepts import Vocabulary
from assertion.formats import read


def prepared(nlp, texts):
    docs = list(nlp.pipe(texts))
    for doc, text in zip(docs, texts, strict=True):
        spans = (doc.char_span(*m.span, "PROBLEM", alignment_mode="expand") for m in Vocabulary.default().find(text))
        doc.ents = spacy.util.filter_spans(spans)
    return docs


def timed(component, docs):
    seconds = []
    for doc in [doc.copy() for doc in docs]:
        start = time.process_time()
        component(doc)
        seconds.append(time.process_time() - start)
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notes")
    parser.add_argument("--count", type=int, default=100)
    args = parser.parse_args()
    texts = [document.text for document in islice(read(args.notes), args.count)]
    logger.disable("PyRuSH")
    quick = spacy.blank("en")
    quick.add_pipe("sentencizer")
    usual = medspacy.load(medspacy_enable=["medspacy_tokenizer", "medspacy_pyrush"])
    for pipeline, nlp in {"sentencizer": quick, "PyRuSH": usual}.items():
        start = time.process_time()
        docs = prepared(nlp, texts)
        seconds = {"before": time.process_time() - start}
        components = {factory: nlp.create_pipe(factory) for factory in ("medspacy_context", "pertinent")}
        runs = [[timed(component, docs) for component in components.values()] for _ in range(5)]
        seconds |= zip(components, np.min(runs, axis=0).sum(axis=1), strict=True)
        each = ", ".join(f"{name} {1000 * spent / len(texts):.2f}" for name, spent in seconds.items())
        print(f"{pipeline}: ms a note: {each}; {seconds['medspacy_context'] / seconds['pertinent']:.1f}x")


if __name__ == "__main__":
    main()
