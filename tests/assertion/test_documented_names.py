"""Every Python name that the manual of release 0.1 gives must go on working."""

from inspect import signature
from pkgutil import resolve_name

import pytest

# Each with the parameters that the manual names.
DOCUMENTED = {
    "assertion:InputError": "",
    "assertion:Labeler": "algorithm vocabulary rules model",
    "assertion:Labeler.label": "text spans",
    "assertion:Labeler.fingerprint": "",
    "assertion:Mention.cues": "",
    "assertion:Mention.confidence": "",
    "assertion:Mention.labels": "",
    "assertion.concepts:Term": "match_case",
    "assertion.concepts:UmlsFilter": "sources",
    "assertion.concepts:Vocabulary.default": "",
    "assertion.concepts:Vocabulary.edited": "add remove",
    "assertion.concepts:Vocabulary.find": "",
    "assertion.concepts:Vocabulary.load": "umls",
    "assertion.concepts:Vocabulary.save": "",
    "assertion.formats:Preview": "unmapped",
    "assertion.formats:ReadOptions": "label_map",
    "assertion.formats:Summary.notes": "",
    "assertion.formats:preview": "",
    "assertion.formats:read": "options summary",
    "assertion.formats:write": "",
    "assertion.learning:Model.save": "",
    "assertion.learning:Proposal": "phrase value direction fixed broken",
    "assertion.learning:Proposal.gain": "",
    "assertion.learning:certainty": "mentions",
    "assertion.learning:check_experiment": "",
    "assertion.learning:check_training": "",
    "assertion.learning:propose_cues": "documents rules",
    "assertion.learning:run_experiment": "test_documents",
    "assertion.learning:train": "documents group_by",
    "assertion.rules:RuleSet.builtin": "name",
    "assertion.rules:RuleSet.line_of": "",
    "assertion.rules:RuleSet.load": "path",
    "assertion.rules:RuleSet.parse": "source",
    "assertion.rules:RuleSet.with_cue": "phrase attribute value direction",
    "assertion.rules:has_negation_phrase": "sentence",
    "assertion.stats.accuracy:Evaluation": "gold predicted clusters n_labels",
    "assertion.stats.accuracy:Evaluation.accuracy": "",
    "assertion.stats.accuracy:Evaluation.by": "",
    "assertion.stats.accuracy:Evaluation.measure": "",
    "assertion.stats.comparison:difference": "",
    "assertion.stats.comparison:paired_test": "",
    "assertion.text:sections": "text",
    "assertion.text:sentences": "text",
    "assertion.text:words": "text",
}


@pytest.mark.parametrize("name", DOCUMENTED)
def test_a_documented_name_is_there_with_its_parameters(name):
    found = resolve_name(name)

    assert [each for each in DOCUMENTED[name].split() if each not in signature(found).parameters] == []
