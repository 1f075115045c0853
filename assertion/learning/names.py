"""The words of a gold standard that could identify someone. They are left out of a model, which may be shared."""

from collections.abc import Iterable

from assertion.learning.evidence import THEMES
from assertion.learning.sentence import TOKEN
from assertion.learning.tense import common_words
from assertion.records import Document

MOST_DIGITS = 2  # an age or a dose; longer numbers may be dates or record numbers


def identifying_words(documents: Iterable[Document]) -> set[str]:
    """In lower case: long numbers, and words that always have a capital and are neither plain English nor findings."""
    written, findings = set[str](), set[str]()
    for document in documents:
        written.update(TOKEN.findall(document.text))
        for mention in document.mentions or ():
            findings.update(TOKEN.findall(document.text[mention.start : mention.end].lower()))
    names = {word.lower() for word in written} - written - findings - common_words() - THEMES.keys()
    return names | {word.lower() for word in written if sum(map(str.isdigit, word)) > MOST_DIGITS}
