"""An algorithm's labels as documents: from a stored run, or made on the spot."""

from collections import Counter
from collections.abc import Iterator

import assertion
from annotator.adjudication.gold import show_output
from annotator.corpus.engines import labeler, labeler_of
from annotator.corpus.models import Algorithm, Document, Run
from annotator.corpus.preannotating import algorithm_choices
from annotator.corpus.runs import annotate, preannotator, runs_of, spans_to_label
from annotator.exchange.rated_documents import Notes
from annotator.studies.access import Access
from assertion import InputError, Mention


def run_choices(access: Access) -> dict[str, Run | Algorithm | str]:
    """All that `run:NAME` can name. A pre-annotator of the past is told from today's by its number."""
    current = preannotator(access.study)
    choices: dict[str, Run | Algorithm | str] = {**algorithm_choices(access)}
    choices[current.name] = current
    for run in runs_of(access.study).exclude(pk=current.pk).order_by("pk"):
        if run.imported:
            choices[run.name] = run
        elif run.outputs.exists():
            choices[f"{run.name} #{run.pk}"] = run
    return choices


class RunDocuments:
    """A run's layer, without the documents that this person has yet to rate unaided."""

    def __init__(self, access: Access, name: str, counts: Counter[str]) -> None:
        self.access, self.counts = access, counts
        choices = run_choices(access)
        latest = access.study.algorithms.filter(name=name).defer("content").order_by("version").last()
        chosen = choices.get(name) or latest
        if chosen is None:
            raise InputError(f"There is no run or algorithm named {name!r}. Choose from: {', '.join(choices)}.")
        # Left out whole, since a stretch of text with no mention would say that the algorithm found none there.
        self.withheld = set(access.withheld(runs=True).values_list("item__document", flat=True))
        self.run = chosen if isinstance(chosen, Run) else None
        if isinstance(chosen, Run):
            self.engine = labeler_of(chosen) if chosen.suggests else None
        else:
            self.engine = labeler(chosen, preannotator(access.study).vocabulary)

    def label(self, notes: Notes) -> Iterator[assertion.Document]:
        withheld = notes.keys() & self.withheld
        found = show_output(self.access, self._mentions({key: notes[key] for key in notes.keys() - withheld}))
        self.counts["Documents withheld until you have rated them unaided"] += len(withheld)
        self.counts["Documents left out, since the run doesn't cover them"] += len(notes) - len(withheld) - len(found)
        for key, note in notes.items():
            if key in found:
                yield assertion.Document(note.id, note.text, note.meta, found[key])

    def _mentions(self, notes: Notes) -> dict[int, list[Mention]]:
        found = {}
        if self.run:
            found = dict(self.run.outputs.filter(document__in=list(notes)).values_list("document", "mentions"))
        if self.engine and (missing := notes.keys() - found.keys()):
            for key, given in spans_to_label(list(Document.objects.filter(pk__in=missing).only("spans"))).items():
                found[key] = annotate(self.engine, notes[key].text, given)
        return found
