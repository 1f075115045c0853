"""Agreement, accuracy and intervals, as pure functions of integer-coded arrays.

A label is its position among an attribute's values, and `MISSING` where there is none. Clusters, raters, mentions and
subsets are any non-negative integers, such as database keys; neither their numbering nor the order of rows changes
a result.

The modules write `scipy.special.f`, not `from scipy.special import f`: SciPy then loads each part on first use, and
every command that computes no statistic starts 0.6 s sooner.

Import what you need from its module:

    accuracy     Evaluation (an algorithm against the gold)
    agreement    Agreement (raters against each other)
    spans        find_spans (an algorithm against the gold), SpanAgreement (raters against each other)
    comparison   difference (of any two estimates), paired_test (of two algorithms)
    means        mean (time for each mention)
    stratified   StratifiedSample (a system against the gold, weighted from a sample back to its corpus)
    weighted     WeightedEvaluation (an Evaluation whose estimates come from a StratifiedSample)
    planning     expected_margins, expected_sample (for a sample that is not yet drawn)
"""

from assertion.stats.arrays import MISSING
from assertion.stats.estimate import Estimate

__all__ = ["MISSING", "Estimate"]
