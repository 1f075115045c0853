"""An algorithm's labels as documents: from a stored run, or made on the spot."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import assertion
from annotator.adjudication.gold import show_output
from annotator.corpus.engines import labeler, labeler_of
from annotator.corpus.models import Algorithm, Document, Run
from annotator.corpus.preannotating import algorithm_choices
from annotator.corpus.runs import label_documents, preannotator, runs_of
from annotator.exchange.rated_documents import Notes
from annotator.studies.access import Access
from assertion import InputError, Quote


def run_choices(access: Access) -> dict[str, Run | Algorithm | str]:
    """Everything that `run:NAME` can name. An earlier pre-annotator's name ends in its run's key."""
    current = preannotator(access.study)
    choices: dict[str, Run | Algorithm | str] = {**algorithm_choices(access)}
    choices[current.name] = current
    for run in runs_of(access.study).exclude(pk=current.pk).order_by("pk"):
        if run.imported:
            choices[run.name] = run
        elif run.outputs.exists():
            choices[f"{run.name} #{run.pk}"] = run
    return choices


def run_title(name: str, chosen: Run | Algorithm | str) -> str:
    """The title of one of `run_choices`. An earlier pre-annotator is described by its vocabulary and date."""
    if not isinstance(chosen, Run) or chosen.imported or chosen.suggests:
        return name
    vocabulary = chosen.vocabulary or "the default vocabulary"
    return f"{chosen.name} with {vocabulary}, from {chosen.created_at:%Y-%m-%d %H:%M} UTC"


class RunDocuments:
    """A run's layer, without the documents that this person has yet to rate unaided."""

    def __init__(self, access: Access, name: str, counts: Counter[str]) -> None:
        self.access, self.counts = access, counts
        choices = run_choices(access)
        latest = access.study.algorithms.filter(name=name).defer("content").order_by("version").last()
        chosen = choices.get(name) or latest
        if chosen is None:
            titles = {each: run_title(each, run) for each, run in choices.items()}
            listed = ", ".join(each if title == each else f"{each} ({title})" for each, title in titles.items())
            raise InputError(f"There is no run or algorithm named {name!r}. Choose from: {listed}.")
        # Left out whole, since a stretch of text with no mention would say that the algorithm found none there.
        self.withheld = set(access.withheld(runs=True).values_list("item__document", flat=True))
        self.run = chosen if isinstance(chosen, Run) else None
        if isinstance(chosen, Run):
            self.engine = labeler_of(chosen) if chosen.suggests and not chosen.imported else None
        else:
            self.engine = labeler(chosen, preannotator(access.study).vocabulary)

    def label(self, notes: Notes) -> Iterator[assertion.Document]:
        wanted = notes.keys() - self.withheld
        stored = {each.document_id: each for each in self.run.outputs.filter(document__in=wanted)} if self.run else {}
        found = {key: output.mentions for key, output in stored.items()}
        if self.engine and (missing := wanted - found.keys()):
            found |= label_documents(self.engine, list(Document.objects.filter(pk__in=missing).only("text", "spans")))
        found = show_output(self.access, found)
        self.counts["Documents withheld until you have rated them unaided"] += len(notes) - len(wanted)
        self.counts["Documents left out, since the run doesn't cover them"] += len(wanted) - len(found)
        for key, note in notes.items():
            if output := stored.get(key):
                mentions, unplaced = found[key] if output.has_mentions else None, [Quote(**q) for q in output.unplaced]
                yield replace(note, mentions=mentions, answers=output.answers, unplaced=unplaced)
            elif key in found:
                yield replace(note, mentions=found[key])
