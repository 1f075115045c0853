"""The other ways of writing a term: plurals and British spellings."""

import re
from collections.abc import Sequence

# Endings of words that are plural already, cannot be counted, or are no nouns.
_UNCOUNTED = re.compile(
    r"(?:[^su]s|ness|ing|[^e]ed|ic|ive|ous|ful|ile|ar|al|ism|ence|ance|[^m]ia|emia|[pr][nh]ea|[a-z]i|less|ant|\d"
    r"|\b(?:pale|weak|numb|tender|stiff|rigid|obese|deaf|hoarse|limp|torn|bled|pus|up|out|down|[a-z]{1,2})"
    r"|(?:ch|zz|st|at|mm|ff|ak|ws|ep|ez|al|dd|as|ss|mp|ms|ck|ad|er)y)$"
)
_COUNTED = re.compile(r"(?:hernia|arrhythmia|algia|esthesia|pneumonia|ectasia|petechia|stria|opening|finding|marking)$")
_CLASSICAL = [
    (re.compile(ending), plural)
    for ending, plural in [
        (r"(?<=[oay]s)is$", "es"),
        (r"(?:(?<=thromb)|(?<=embol)|(?<=calcul)|(?<=nev)|(?<=toph))us$", "i"),
        (r"(?<=diverticul)um$", "a"),
        (r"(?:(?<=bull)|(?<=fistul)|(?<=petechi)|(?<=stri)|(?<=verruc))a$", "ae"),
        (r"(?<=thora)x$", "ces"),
        (r"(?<=var)ix$", "ices"),
    ]
]


def plurals(term: str) -> list[str]:
    """The plurals of a term's last word.

    >>> plurals("pleural effusion"), plurals("fistula"), plurals("UTI"), plurals("swollen")
    (['pleural effusions'], ['fistulae', 'fistulas'], ['UTIs'], [])
    """
    if term[-1].isupper():
        return [f"{term}s"] if term.isalpha() and len(term) > 2 else []
    forms = [ending.sub(plural, term) for ending, plural in _CLASSICAL if ending.search(term)]
    if term.endswith(("us", "ix", "ax", "um", "en")) or (_UNCOUNTED.search(term) and not _COUNTED.search(term)):
        return forms
    if re.search(r"[^aeiou]y$", term):
        return [f"{term[:-1]}ies"]
    return [*forms, f"{term}es" if term.endswith(("s", "x", "ch", "sh")) and "stomach" not in term else f"{term}s"]


def british(term: str, spellings: Sequence[tuple[re.Pattern[str], str]]) -> set[str]:
    """Every mix of American and British spelling, since writers do mix them; the term itself is left out."""
    forms = {term}
    for american, replacement in spellings:
        if american.search(term):
            forms |= {american.sub(replacement, form) for form in forms}
    return forms - {term}
