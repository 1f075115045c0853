import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assertion import InputError, Labeler
from assertion.rules import ALGORITHMS, RuleSet
from assertion.schema import ATTRIBUTE_OF
from tests.assertion.rules.inline import relabel, unmark

HEAD = "format: 2\nalgorithm: pertinent\n"
OR = "[grammar or]\noder\n"
PLAN = "[heading plan]\nplan\n[heading exam]\nexam\n"


@pytest.mark.parametrize(
    ("lines", "marked"),
    [
        (
            "[absent, forward]\n(is|was) (now)? clear of",
            "Was clear of [a|absent]. IS NOW CLEAR OF [b|absent]. Clear of [c]",
        ),
        ("[list x]\nzero | nix\n[absent, forward]\n{x}  # a comment", "Nix [a|absent]. Zeros [b]"),
        ("[absent, forward]\nexclu*", "Excluding [a|absent]. Nonexclusive [b]"),
        ("[absent, forward]\nkeine Größe", "KEINE GRÖßE [a|absent]"),
        ("[absent, forward]\n¬", "¬[a|absent]"),
        ("[absent, backward]\n-ve", "[a|absent] -ve. [b] +ve"),
        ("[absent, forward]\n<with | ,> zero <of>", "With zero of [a|absent]. X, zero of [b|absent]. Zero of [c]"),
        ("[absent, forward]\nno\n[pseudo]\nno change <in>", "No change of [a|absent]. No change in [b]"),
        ("[absent, forward]\nno\n[pseudo]\nno", "No [a]"),
        ("[absent, both, gap 1]\nnix", "[a] [b|absent] [c|absent] nix [d|absent] [e|absent] [f]"),
        (f"{OR}[absent, forward, until comma]\nno", "No [a|absent], [b]. No [c|absent], [d|absent] oder [e|absent]"),
        (f"{OR}[absent, forward, until comma]\nno", "No [c|absent], [d] or [e]"),
        (f"{OR}[absent, forward]\nno\n[stop, soft]\nmild", "No mild [a]. No mild [b|absent] oder [c|absent]"),
        ("[absent, forward]\nno\n[absent, forward, family x]\nnix\n[stop x]\nto", "No to [a|absent]. Nix to [b]"),
        ("[absent, forward]\nno\n[historical, forward]\nold\n[stop status]\nto", "No old to [a|historical]"),
        ("[absent, forward]\nno\n[ambiguous, forward, weak]\nmaybe", "No maybe [a|absent], maybe [b|ambiguous]"),
        ("[historical, forward, needs stop]\nwith\n[stop]\nwho", "With [a|historical] who. With [b]"),
        (
            "[absent, both, paired, family x]\nclean\n[stop x]\ntest",
            "[a] test [b|absent] clean [c|absent] test [d]. [e] clean [f]. Test [g]; [h] clean",
        ),
        ("[historical, itself]\nallergy", "[nut allergy|historical] and [rash]"),
        ("[absent, forward, inside]\nno\n[absent, forward]\nnix", "[No rash|absent]. [Nix rash]"),
        ("[heading old_things, historical]\nantecedents", "Antecedents: [a|historical]"),
        (f"{PLAN}[absent, forward, only in plan]\nnix", "Nix [a].\nPlan: nix [b|absent].\nExam: nix [c]"),
        (f"{PLAN}[absent, forward, not in plan]\nnix", "Nix [a|absent].\nPlan: nix [b].\nExam: nix [c|absent]"),
        (f"{PLAN}[absent, forward, only in other]\nnix", "Nix [a|absent].\nPlan: nix [b]"),
        (
            "[historical, forward]\nonce\n[historical, forward, continues]\nthen",
            "Then [a]. Once [b|historical]. Then [c|historical]. Then [d|historical]. Now [e]. Then [f]",
        ),
        ("[absent, forward, own stops, family x]\nnix\n[stop]\nbut\n[stop x]\nso", "Nix but [a|absent] so [b]"),
        (
            f"{PLAN}[heading old, historical]\nbefore\n[subheading old]\nexam",
            "Before: [a|historical]\nExam: [b|historical]\nPlan: [c]\nExam: [d]",
        ),
    ],
)
def test_each_part_of_the_format_does_as_documented(lines, marked):
    assert relabel(Labeler(rules=RuleSet.parse(HEAD + lines)), marked) == marked


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("[absent, forward]\n(a+)+$", "not a regular expression"),
        ("[absent, forward]\nno .* seen", "not a regular expression"),
        ("[absent, forward]\nno \\w", "not a regular expression"),
        ("[absent, forward]\n(no", "never closed"),
        ("[absent, forward]\nno)", "has no '('"),
        ("[absent, forward]\n(no)?", "nothing at all"),
        ("[absent, forward]\n{missing}", "no list named 'missing'"),
        ("[absent, forward]\nn*o", "a * must touch"),
        ("[absent, forward]\n<no>", "write a phrase"),
        ("[absent, forward]\nno {edge}", "belongs between"),
        ("[absent, forward]\n" + "(a|b|c|d) " * 40, "more than 5,000 phrases"),
        ("[absent, forward]\n" + "(" * 400 + "a" + ")" * 400, "nested"),
        ("[absent, forward]\n" + "a" * 1001, "at most 1,000 characters"),
        ("[heading x]\n--", "needs a letter"),
        ("[add terms]\n= C1", "needs a letter"),
        ("[list x]\n<no> sign", "can't depend on the words around"),
        ("[heading x]\n<no> sign", "can't depend on the words around"),
        ("[whole note, other]\nsign*", "whole words"),
        ("\n[whole note]", "[whole note, LABEL]"),
        ("\n[grammar noun]", "which part of the grammar"),
        ("\n[subheading nowhere]", "no [heading nowhere]"),
        ("\n[absent, forward, only in nowhere]", "no [heading nowhere]"),
        ("\n[absent, forward, own stops]", "needs a family"),
        ("\n[absent]", "which way"),
        ("\n[absent, forward, paired]", "needs a family"),
        ("\n[absent, sideways]", "not an option"),
        ("\n[absent, forward, gap 99]", "at most 50"),
        ("\n[missing, forward]", "not a kind of group"),
        ("\n[stop nothing]", "not an attribute"),
        ("\n[absent, forward", "must end with"),
        ("\nno", "expected 'format: 2'"),
        ("\nformat: 3", "format 1 or 2, not '3'"),
        ("\nalgorithm: other", "not an algorithm"),
    ],
)
def test_a_fault_is_reported_with_its_file_and_line(lines, cause):
    with pytest.raises(InputError) as raised:
        RuleSet.parse(HEAD + lines, name="mine.txt")
    assert cause in raised.value.cause
    assert (raised.value.file, raised.value.line) == ("mine.txt", 4)


@pytest.mark.parametrize(
    "lines",
    ["[list a]\nxx\n" + "{a}{a}\n" * 50, "[absent, forward]\n" + "{digit}{digit}{digit}\n" * 500],
    ids=["a list that doubles itself", "many large lines"],
)
def test_a_rule_set_that_grows_without_bound_is_refused(lines):
    with pytest.raises(InputError, match="more than"):
        RuleSet.parse(HEAD + lines)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text("ab (|)?*<>{}\\,-#é字\x01\x02", min_size=1, max_size=12), st.sampled_from(ALGORITHMS))
def test_any_line_either_runs_or_is_refused(line, algorithm):
    try:
        rules = RuleSet.parse(f"format: 1\nalgorithm: {algorithm}\n[absent, both]\n{line}")
    except InputError as error:
        refused_at = error.line
    else:
        refused_at = 4
        assert Labeler(rules=rules).label(f"{line} x {line}", [(len(line) + 1, len(line) + 2)])[0].status
    assert refused_at == 4


def test_a_cue_leads_to_its_line_even_after_other_lines_change():
    rules = RuleSet.builtin("pertinent")
    (cue,) = Labeler(rules=rules).label(*unmark("Nil [fever]"))[0].cues
    edited = rules.with_cue("zero", "status", "absent", "forward")
    assert rules.source.splitlines()[rules.line_of(cue.rule) - 1] == "nil"
    assert edited.line_of(cue.rule) == rules.line_of(cue.rule) + 1
    assert rules.line_of("absent forward: zero") is None


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize(
    ("cue", "marked"),
    [
        (("zero (0) of", "status", "absent", "forward"), "zero (0) of [rash|absent]"),
        (("long over", "temporality", "historical", "backward"), "[rash|historical] long over"),
    ],
)
def test_an_added_cue_takes_effect(algorithm, cue, marked):
    rules = RuleSet.builtin(algorithm)
    assert relabel(Labeler(rules=rules), marked) != marked
    assert relabel(Labeler(rules=rules.with_cue(*cue)), marked) == marked


@pytest.mark.parametrize("direction", ["forward", "backward", "both"])
@pytest.mark.parametrize(("value", "attribute"), ATTRIBUTE_OF.items())
def test_an_added_cue_counts_in_any_section_and_at_any_distance(value, attribute, direction):
    rules = RuleSet.builtin("pertinent").with_cue("zorp", attribute, value, direction)
    far = "x " * 15
    marked = f"[rash] {far}zorp" if direction == "backward" else f"zorp {far}[rash]"
    # A cue for "present" speaks only in a sentence that denies something.
    (mention,) = Labeler(rules=rules).label(*unmark(f"Past history\n\nWell. No cough, but {marked}"))
    assert any(cue.value == value and cue.rule.endswith("zorp") for cue in mention.cues)


def test_a_whole_note_takes_a_label_from_enough_different_signs():
    groups = "[whole note, hypothetical]\naa | bb | cc | dd | ee\n[whole note, against]\nshe"
    labeler, rest = Labeler(rules=RuleSet.parse(HEAD + groups)), "More. " * 40
    for marked in ("aa bb cc dd ee she she [a|hypothetical]", "aa bb cc dd dd [a]", "aa bb cc dd ee she she she [a]"):
        assert relabel(labeler, f"{marked}. {rest}") == f"{marked}. {rest}"


def test_fingerprint_follows_the_rules_and_not_the_comments():
    first, commented, other = (RuleSet.parse(f"{HEAD}[absent, forward]\n{line}") for line in ("no", "# x\nno", "nix"))
    assert first.fingerprint == commented.fingerprint != other.fingerprint


def test_terms_are_added_to_and_removed_from_the_vocabulary():
    rules = RuleSet.parse(HEAD + "[add terms]\nblorp = X1\n[add terms, exact case]\nZAP\n[remove terms]\nfever")
    found = Labeler(rules=rules).label("Blorp zap ZAP fever")
    assert [(mention.span, mention.code) for mention in found] == [((0, 5), "X1"), ((10, 13), None)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_loads_a_file_as_windows_saves_it(tmp_path, encoding):
    source = HEAD + "[absent, forward]\naucun épisode de\n"
    (tmp_path / "rules.txt").write_bytes(source.replace("\n", "\r\n").encode(encoding))
    assert RuleSet.load(tmp_path / "rules.txt").fingerprint == RuleSet.parse(source).fingerprint


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.txt: can't be read"):
        RuleSet.load(tmp_path / "absent.txt")


def test_pickles_with_its_name():
    rules = RuleSet.parse(HEAD + "[absent, forward]\nnix", name="mine")
    copy = pickle.loads(pickle.dumps(rules))
    assert (copy.name, copy.source, copy.fingerprint) == ("mine", rules.source, rules.fingerprint)
