"""The concepts that a study's raters and adjudicators choose among."""

from collections.abc import Mapping
from copy import copy
from functools import cached_property

from annotator.corpus.engines import labeler
from annotator.corpus.models import Vocabulary
from annotator.studies.access import Access
from annotator.studies.guidelines import follow_design
from annotator.studies.models import Study
from assertion import InputError, concepts

MOST_LISTED = 100  # a longer vocabulary is a dictionary to look things up in, not a list of what to look for

Lists = dict[int, dict[str, str]]  # for each version of the design, the name of each listed concept by its code


def vocabulary_of(study: Study) -> Vocabulary | None:
    return study.vocabularies.defer("content").filter(runs__suggests=True).first()


def listed_concepts(vocabulary: Vocabulary | None) -> list[list[str]]:
    """For `Study.listed_concepts`."""
    names = labeler(vocabulary=vocabulary).vocabulary.concepts if vocabulary else {}
    pairs = [[code, name] for code, name in names.items()] if len(names) <= MOST_LISTED else []
    return sorted(pairs, key=lambda pair: pair[1].casefold())


def lists_by_version(study: Study) -> Lists:
    designs = study.designs.order_by("version").values_list("version", "settings__listed_concepts")
    return {version: dict(listed or ()) for version, listed in designs}


def shared_codes(today: Mapping[str, str], earlier: Mapping[str, str]) -> set[str]:
    """Today's concepts that an earlier list had too, by the same code or the same name."""
    names = set(earlier.values())
    return {code for code, name in today.items() if code in earlier or name in names}


def ask_for_concepts(access: Access, vocabulary: Vocabulary | None) -> bool:
    """Have the design follow a new vocabulary, in the transaction that brings it. True if the gold must follow too."""
    study, before = access.study, copy(access.study)
    rated = study.outcomes.exists()
    study.listed_concepts = listed_concepts(vocabulary)
    # If the asking stopped by itself, raters' differences would turn into gold unseen.
    study.asks_concepts = vocabulary is not None or (before.asks_concepts and rated)
    study.save(update_fields=["listed_concepts", "asks_concepts"])
    if study.listed_concepts != before.listed_concepts:
        found = study.items.filter(spans__isnull=False, document__spans__isnull=True, fixed_under=None)
        found.update(fixed_under=before.design_version)  # until `preannotating.find_again` reaches them
    follow_design(access, before)
    # The gold's codes follow the vocabulary if they were imported, or if there is no short list: see `coding.Recoder`.
    imported = study.imports.filter(labelled__gt=0).exclude(layer__startswith="run:")
    return rated and (study.asks_concepts != before.asks_concepts or not study.listed_concepts or imported.exists())


class ConceptList:
    """For one request. A short list is on the study's own row, so the vocabulary is seldom needed."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self.listed: Mapping[str, str] = dict(study.listed_concepts)

    @cached_property
    def vocabulary(self) -> concepts.Vocabulary:
        return labeler(vocabulary=vocabulary_of(self.study)).vocabulary

    @property
    def names(self) -> Mapping[str, str]:
        return self.listed or self.vocabulary.concepts

    def name(self, code: str) -> str:
        """A code that came with a file, or from an earlier vocabulary, is its own name."""
        return self.names.get(code, code)

    def current(self, code: str | None, words: str) -> str | None:
        """A mention's concept. Where it has none, or one that the study's list lacks, that of its words."""
        return code if code and (code in self.listed or not self.listed) else self.vocabulary.code_of(words)

    def check(self, code: str) -> None:
        if code not in self.names:
            raise InputError(f"The study's vocabulary has no concept with the code “{code[:100]}”.")
