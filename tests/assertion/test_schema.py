import json
import pickle

import pytest

from assertion import STANDARD, Attribute, InputError, Mention, Question, Schema

SEVERITY = Attribute("severity", ("mild", "absent", "severe"), default="absent")
SIDE = Attribute("side", ("left", "right"))
OWN = Schema((*STANDARD.attributes, SEVERITY, SIDE), (Question("embolism", "Is there one?", ("yes", "no")),))


def test_a_schema_is_a_value_that_survives_json_with_sorted_keys():
    copy = Schema.from_json(json.loads(json.dumps(OWN.to_json(), sort_keys=True)))
    assert copy == OWN == pickle.loads(pickle.dumps(OWN))
    assert hash(copy) == hash(OWN)


def test_a_default_need_not_come_first_or_exist():
    assert OWN.only(["side", "severity"]).names == ("severity", "side")
    assert OWN.only(["side", "severity"]).defaults == {"severity": "absent"}
    assert (OWN["side"], OWN.values["side"]) == (SIDE, ("left", "right"))


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: Attribute("Side", ("a", "b")), "can't be a name"),
        (lambda: Attribute("start", ("a", "b")), "can't be a name"),
        (lambda: Attribute("side", ("a",)), "two or more values"),
        (lambda: Attribute("side", ("a", "a")), "all different"),
        (lambda: Question("side", "Which?", ("a", "")), "two or more values"),
        (lambda: Attribute("side", ("a", "b"), "c"), "not one of its values"),
        (lambda: Schema((SIDE,), questions=(Question("side", "Which?", ("a", "b")),)), "“side” twice"),
        (lambda: Attribute("type", ("drug", "drug")), "all different"),
        (lambda: Schema.from_json([]), "must list"),
        (lambda: Schema.from_json({"attributes": []}), "must list"),
        (
            lambda: Schema.from_json(
                {"attributes": [{"name": "type", "values": "ab", "default": None}], "questions": []}
            ),
            "must list",
        ),
        (lambda: Attribute("type", (5, "drug")), "two or more values"),
        (lambda: OWN.check_answers({"side": "left"}), "“side” is not a question"),
        (lambda: OWN.check_answers({"embolism": "maybe"}), "“maybe” is not an answer to embolism"),
        (lambda: OWN.check({"size": "big"}), "“size” is not an attribute"),
        (lambda: OWN.check({"status": "absent", "side": "absent"}), "“absent” is not a value of side"),
    ],
)
def test_a_fault_is_named(make, words):
    with pytest.raises(InputError, match=words):
        make()


def test_a_mention_holds_own_labels_beside_standard_ones_of_the_same_name():
    mention = Mention.labelled(0, 4, {"severity": "absent", "status": "present", "side": None})
    assert [mention.get(name) for name in OWN.names] == ["present", None, None, "absent", None]
    assert mention.to_json() == {"start": 0, "end": 4, "status": "present", "severity": "absent"}
    mention.set("severity", None)
    assert mention == Mention(0, 4, "present")
