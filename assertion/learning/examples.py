"""Gold mentions as the rows that training learns from."""

from array import array
from collections import Counter
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from assertion.learning.evidence import BUCKETS, Evidence, word_clues
from assertion.learning.gold import Steps, verdicts
from assertion.learning.model import HEAD_START
from assertion.learning.names import identifying_words
from assertion.learning.neural import adapted
from assertion.learning.neural.engine import Neural
from assertion.records import ATTRIBUTES, Document, Mention
from assertion.rules import RuleSet
from assertion.stats.arrays import Floats, Ints

TERM_EMPHASIS, LEAST_EMPHASIS = 4.0, 0.1
READING_STEPS = 10

Base = RuleSet | Neural


class GoldMentions(NamedTuple):
    """All that is known of the gold mentions, a row for each."""

    clues: "csr_array[np.float64]"
    gold: list[Mention]
    ruled: list[Mention]
    groups: list[str]
    log_chances: Floats  # this and `vectors` come from `neural`, and have no columns for a model on rules
    vectors: Floats


class Examples(NamedTuple):
    """One attribute's mentions."""

    attribute: str
    values: tuple[str, ...]
    features: "csr_array[np.float64]"
    gold: Ints
    start: Floats  # each value's score before any feature is counted; the highest is the verdict to correct
    groups: Ints
    emphasis: Floats | None  # only for a study's own attribute: each feature's scale, which `training` adds to


def read_mentions(documents: list[Document], group_by: str, base: Base, steps: Steps) -> GoldMentions:
    evidence = Evidence(base.rules, tuple, hidden=identifying_words(documents))
    columns, edges = array("i"), [0]
    gold, ruled, groups, weighed = [], [], [], []
    for part in range(READING_STEPS):
        for document in documents[part::READING_STEPS]:
            mentions, order = verdicts(document, base.rules), []
            for index, found in evidence.read(document.text, mentions):
                columns.extend(sorted(chain.from_iterable(found)))
                edges.append(len(columns))
                order.append(index)
            gold += [(document.mentions or [])[index] for index in order]
            ruled += [mentions[index] for index in order]
            groups += [document.group(group_by)] * len(order)
            if isinstance(base, Neural):
                weighed.append([rows[order] for rows in adapted.weigh(document.text, mentions)])
        steps.advance()
    clues = csr_array((np.ones(len(columns)), np.array(columns), np.array(edges)), shape=(len(gold), BUCKETS))
    log_chances, vectors = map(np.vstack, zip(*weighed, strict=True)) if weighed else np.zeros((2, len(gold), 0))
    return GoldMentions(clues, gold, ruled, groups, log_chances, vectors)


def own_emphasis(documents: list[Document], buckets: Ints) -> Floats:
    """A scale for each clue. It favours the mention's own words, which often decide a study's own attribute."""
    words = {w for d in documents for m in d.mentions or () if m.own for w in d.text[m.start : m.end].lower().split()}
    return np.where(np.isin(buckets, [word_clues("inside", word)[0] for word in words]), TERM_EMPHASIS, LEAST_EMPHASIS)


def examples_for(
    attribute: str, mentions: GoldMentions, features: "csr_array[np.float64]", emphasis: Floats, base: Base
) -> Examples:
    labels = {row: value for row, mention in enumerate(mentions.gold) if (value := mention.get(attribute))}
    values = ATTRIBUTES.get(attribute) or tuple(value for value, _ in Counter(labels.values()).most_common())
    rows = np.array(list(labels))
    if isinstance(base, RuleSet):
        start = (
            HEAD_START * np.eye(len(values))[[values.index(getattr(mentions.ruled[row], attribute)) for row in rows]]
        )
    else:
        start = adapted.starting_scores(mentions.log_chances[rows], attribute, values)
    gold = np.array([values.index(value) for value in labels.values()])
    groups = np.unique(mentions.groups, return_inverse=True)[1]
    return Examples(
        attribute, values, features[rows], gold, start, groups[rows], None if attribute in ATTRIBUTES else emphasis
    )
