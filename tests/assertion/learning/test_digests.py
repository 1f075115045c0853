from assertion.learning import train
from assertion.learning.digests import digests_of, made_from_any, text_hashes, with_digests, without_digests
from assertion.rules import RuleSet


def texts(site, count):
    return [f"Patient {number} of {site} was seen today, and has no fever." for number in range(count)]


def test_shared_notes_are_found_and_chance_matches_are_not():
    digests = digests_of(texts("north", 300))
    others = texts("south", 300)
    assert made_from_any(digests, text_hashes(others + [text.replace(" ", "\r\n") for text in texts("north", 10)]))
    assert not any(made_from_any(digests, text_hashes(texts(site, 500))) for site in range(20))


def test_a_guessed_text_matches_too_often_to_prove_anything():
    digests = digests_of(texts("north", 300))
    (bits,) = {digest.bit_length() - 1 for digest in digests}
    assert 1 / 520 < len(digests) / 2**bits < 1 / 256
    assert not digests_of(["John Smith has HIV."])


def test_digests_are_made_as_stored_files_expect():
    assert digests_of(texts("north", 2)) == {1058, 1783}


def test_a_rule_file_carries_its_digests_into_a_model(gold):
    rules, digests = RuleSet.builtin("negex"), digests_of(texts("north", 500))
    marked = RuleSet.parse(with_digests(rules.source, digests))
    assert marked.fingerprint == rules.fingerprint
    assert without_digests(marked.source) == (rules.source, digests)
    assert train(gold(), rules=marked).digests == digests | digests_of(note.text for note in gold())
