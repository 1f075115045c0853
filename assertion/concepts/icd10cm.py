"""Turn ICD-10-CM's titles and inclusion terms into phrases that a note could hold."""

import re
from collections.abc import Iterator

from assertion.concepts.terms import Term

MAX_WORDS = 5

# External causes (V to Y) and reasons for contact (Z) name no finding, and "history of" belongs to the rules.
_SKIPPED_CHAPTERS = tuple("VWXYZ")
_OPTIONAL = re.compile(r"\s*\([^()]*\)")
_BRACKETED = re.compile(r"\s*\[[^\[\]]*\]")
_FILLER = re.compile(
    r",? (?:not elsewhere classified|not otherwise specified|nos|nec)\b"
    r"|, (?:site |organism |part )?unspecified\b.*|, uncomplicated$"
    r"|^other (?:and unspecified |specified )?| of unspecified site|\bunspecified "
)
# Whatever follows ", unspecified" is cut off. Unless it is one of these words, that drops the body site.
_LOST_SITE = re.compile(r", unspecified\b(?!(?: (?:site|organism|side|trimester|type|cause|stage|degree))?$)")
# A title is unusable if it has coders' wording, a cue (which must stay outside the mention), or a list of findings.
_UNMATCHABLE = re.compile(
    r"[,:;()\[\]<>=%/]|\b(?:other|specified|unspecified|elsewhere|classified|classifiable|conditions?|encounter"
    r"|sequelae?|not|no|without|with|and|or|due|history|suspected|possible|family|negative|if|risk|any|as|listed"
    r"|certain|forms|types|sites?|parts?|following|during|by)\b"
)
_DISEASE_WORD = re.compile(
    r"\b[a-z]{3,}(?:itis|osis|iasis|oma|pathy|emia|uria|penia|plasia|trophy|algia|cele|malacia|megaly|plegia|paresis"
    r"|rrhea|rrhage|ectasia|ectasis|spasm|dynia|phagia|phasia|opsia|opia|kinesia|dactyly|cephaly|lysis|schisis)\b"
)


def phrase_of(title: str) -> str | None:
    """A title as a clinician would write it, or None where only a coder would.

    >>> phrase_of("Essential (primary) hypertension, unspecified")
    'essential hypertension'
    """
    phrase = _BRACKETED.sub("", _OPTIONAL.sub("", title)).strip()
    if phrase.isupper():
        return None  # abbreviations are vetted one by one in our own lists
    phrase = " ".join(_FILLER.sub("", phrase.lower()).split())
    if len(phrase) < 4 or len(phrase.split()) > MAX_WORDS or _UNMATCHABLE.search(phrase):
        return None
    return phrase


def _loses_site(title: str) -> bool:
    return bool(_LOST_SITE.search(_OPTIONAL.sub("", title)))


def _titles() -> Iterator[tuple[str, str]]:
    import simple_icd_10_cm as icd  # parses 10 MB of XML on import

    for code in dict.fromkeys(icd.get_all_codes()):
        if not code.startswith(_SKIPPED_CHAPTERS) and (icd.is_category(code) or icd.is_subcategory(code, False)):
            for title in [icd.get_description(code), *icd.get_inclusion_term(code), *icd.get_includes(code)]:
                yield code, title


def icd_terms() -> Iterator[Term]:
    """Every matchable phrase. Where codes share one, the code that claims least about the patient comes first.

    A phrase that lost its title's site has no code: "effusion" is not "Effusion, unspecified joint".
    """
    ranked = [
        (_loses_site(title), title.startswith("Other"), "NOS" not in title, len(code), code, phrase)
        for code, title in _titles()
        if (phrase := phrase_of(title))
    ]
    for lost_site, *_, code, phrase in sorted(ranked):
        yield Term(phrase, None if lost_site else code)


def disease_words() -> list[str]:
    """Words such as "polyangiitis" that name a disease by their ending, from titles that are too long to match."""
    return sorted({word for _, title in _titles() for word in _DISEASE_WORD.findall(title.lower())})
