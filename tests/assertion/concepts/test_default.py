import gzip
import json

import pytest

from assertion.concepts import Vocabulary
from assertion.concepts.build import compile_default, own_concepts
from assertion.concepts.icd10cm import phrase_of
from assertion.concepts.vocabulary import DEFAULT_FILE


def found(text):
    return {text[mention.start : mention.end]: mention.code for mention in Vocabulary.default().find(text)}


def test_the_compiled_file_is_what_the_lists_give():
    is_current = json.loads(gzip.decompress(DEFAULT_FILE.read_bytes())) == compile_default()
    assert is_current, "run: python -m assertion.concepts.build"


def test_our_lists_are_well_formed_and_their_codes_are_real():
    import simple_icd_10_cm as icd

    concepts = own_concepts()
    assert [c for c in concepts if c.code and not icd.is_valid_item(c.code)] == []
    assert [text for c in concepts for text in c.synonyms if not text or set(text) & set("[]{}")] == []


@pytest.mark.parametrize(
    "term",
    [
        *["wheezes", "rales", "JVD", "pleural effusions", "UTIs", "metastases", "thrombi", "neuropathies"],
        *["haematuria", "iron deficiency anaemia", "ankle oedema", "diarrhoea", "oesophageal varices", "tumours"],
        *["Ménière's disease", "nstemi", "Afib", "polyangiitis", "acute pyelonephritis", "lungs clear"],
    ],
)
def test_finds_what_clinicians_write(term):
    assert list(found(f"We saw {term} today.")) == [term]


def test_synonyms_share_a_code():
    assert found("CHF, heart failure, SOB, rales, JVD") == {
        "CHF": "I50.9",
        "heart failure": "I50.9",
        "SOB": "R06.02",
        "rales": "R09.89",
        "JVD": "local:jvd",
    }


def test_a_term_without_its_titles_site_does_not_get_that_sites_code():
    assert found("Small effusions. AV fistula. A blister, exostosis. Pleural effusion, tinnitus, pneumonia.") == {
        "effusions": "local:effusion",
        "fistula": "local:fistula",
        "blister": "local:blister",
        "exostosis": "local:exostosis",
        "Pleural effusion": "J90",
        "tinnitus": "H93.19",
        "pneumonia": "J18.9",
    }


def test_everyday_words_are_no_findings():
    assert found("Ms Amelia Cad aids us all with a pad, a cap and caffeine, as the diagnosis pres. ALL AS IS.") == {}


def test_no_term_swallows_a_cue():
    assert list(found("Family history of stroke. No fever. Migraine without aura.")) == [
        "stroke",
        "fever",
        "Migraine",
        "aura",
    ]


@pytest.mark.parametrize(
    ("title", "phrase"),
    [
        ("Essential (primary) hypertension", "essential hypertension"),
        ("Anemia, unspecified", "anemia"),
        ("Other specified hypothyroidism", "hypothyroidism"),
        ("Bronchitis NOS", "bronchitis"),
        ("Arthropathy in other diseases classified elsewhere", None),
    ],
)
def test_icd_titles_become_matchable(title, phrase):
    assert phrase_of(title) == phrase
