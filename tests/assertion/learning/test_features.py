import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assertion.learning import features
from assertion.learning.gold import deal_folds
from assertion.rules import RuleSet
from assertion.text.headings import NO_HEADINGS


def features_of(note):
    placed = dict(features.settings(note.text, [m.span for m in note.mentions], RuleSet.builtin("pertinent").headings))
    return [dict(zip(features.FEATURES, features.paper_features(placed[i]), strict=True)) for i in sorted(placed)]


@pytest.mark.parametrize(
    ("name", "marked", "values"),
    [
        ("precededByHistTerm", "History of a [stroke] and [gout]. H/o [MI].", [1, 0, 1]),
        ("containsHistMention", "[Gout], long ago. A 3-day history of [cough].", [1, 0]),
        ("containsPseudoTerms", "[Gout], long ago. A 3-day history of [cough].", [0, 1]),
        ("hasRelativeMention", "An aunt has [gout]. She has [gout].", [1, 0]),
        ("hasPatientMention", "An aunt has [gout]. The patient has [gout].", [0, 1]),
        ("containsDeath", "He passed away from [sepsis]. He passed a [stone].", [1, 0]),
        ("mentionsCommunity", "There is [measles] in the community. No [rash].", [1, 0]),
        ("precededByWith", "Came with [fever] and [cough].", [1, 0]),
        ("hasPastTense", "He developed [fever]. A [rash] is noted. An elevated [pulse].", [1, 0, 0]),
        ("hasPresentTense", "He developed [fever]. The patient reports [rash]. See the reports on [gout].", [0, 1, 0]),
        ("containsModalVerb", "It could be [gout]. It is [gout].", [1, 0]),
        ("tenseInClause", "The [cough] has stopped, but he complains of [pain] and [rash]. [Gout].", [-1, 1, 1, 0]),
        ("tenseChange", "[Spasms] persist yet the [rash] faded. He had [gout] and took pills.", [1, 1, 0]),
        ("isInFamHist", "FAMILY HISTORY: [Gout].\n\nASSESSMENT: [Gout].", [1, 0]),
        ("isInList", "[Gout]\n[Asthma]\n\n[Rash] and [fever]\n\n1. [Cough]\n\nHas [pain].", [1, 1, 0, 0, 1, 0]),
        ("numOfConditions", "[Gout], [rash] and [cough]. [Pain].", [3, 3, 3, 1]),
        # Two relatives among mother, uncle and gout; "his", "and" and "have" are stop words.
        ("relativeScore", "His mother and uncle have [gout]. It is [it].", [2 / 3, 0]),
    ],
)
def test_each_feature_means_what_the_paper_says(document, name, marked, values):
    assert [row[name] for row in features_of(document("n", marked))] == values


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text(" .\nİa:😀", min_size=1, max_size=30), st.data())
def test_any_span_of_any_text_has_features(text, data):
    starts = data.draw(st.lists(st.integers(0, len(text) - 1), max_size=4))
    spans = [(start, data.draw(st.integers(start + 1, len(text)))) for start in starts]
    found = features.settings(text, spans, NO_HEADINGS)
    rows = {index: features.paper_features(setting) for index, setting in found}
    assert {index: len(row) for index, row in rows.items()} == dict.fromkeys(range(len(spans)), len(features.FEATURES))


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.tuples(st.sampled_from("abcdefghijkl"), st.booleans()), min_size=1), st.integers(0, 3))
def test_folds_keep_groups_whole_leave_none_empty_and_ignore_order(rows, seed):
    groups, rare = zip(*rows, strict=True)
    folds = deal_folds(groups, rare, 5, seed)
    assert len(set(zip(groups, folds, strict=True))) == len(set(groups))
    assert len(set(folds)) == min(5, len(set(groups)))
    assert deal_folds(groups[::-1], rare[::-1], 5, seed) == folds[::-1]
