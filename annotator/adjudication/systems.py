"""The systems that can be scored against a study's gold: algorithms, rule sets, models and runs."""

from collections import defaultdict
from dataclasses import dataclass
from enum import StrEnum

from annotator.adjudication.origins import Origin, origin_of
from annotator.corpus.engines import labeler
from annotator.corpus.models import Algorithm, Run
from annotator.corpus.runs import runs_of
from annotator.studies.models import Study
from assertion import ALGORITHMS, DEFAULT_ALGORITHM

AS_SUGGESTED = " as suggested"


class SystemKind(StrEnum):
    BUILT_IN = "built-in"
    RULES = "rule set"
    MODEL = "model"
    IMPORTED = "imported"
    SUGGESTED = "suggested"  # a pre-annotator's labels, as they were on the raters' screens


@dataclass(frozen=True)
class System:
    name: str
    kind: str
    fingerprint: str
    vocabulary: str = ""  # the fingerprint of the study's own, if it finds mentions with one
    origin: str = ""
    listed: bool = True  # earlier versions of a rule set or model are scored only when asked for
    slow: bool = False
    sources: tuple[int, ...] = ()  # the key of its algorithm, or those of its runs; a release needs none
    answers: bool = False  # an imported run that answers questions

    @property
    def imported(self) -> bool:
        return self.kind == SystemKind.IMPORTED

    @property
    def stored(self) -> bool:
        """Whether its output is stored already, on its own spans. Other systems are run on the gold's spans."""
        return self.kind in (SystemKind.IMPORTED, SystemKind.SUGGESTED)

    @property
    def tuned(self) -> bool:
        """It may have seen the development part, so only the test part can judge it."""
        return bool(self.origin)

    @property
    def may_know_test_part(self) -> bool:
        """Nothing shows that it was made without the notes of the test part."""
        return self.origin in (Origin.UNKNOWN, Origin.EARLIER_SPLIT)

    @property
    def finds(self) -> bool:
        """Whether the spans that it finds are scored. All built-in algorithms find the same, so only one is."""
        return self.name == DEFAULT_ALGORITHM or self.kind not in (SystemKind.BUILT_IN, SystemKind.SUGGESTED)


def suggesting_run(study: Study) -> Run | None:
    """The pre-annotator as it is stored. Unlike `preannotator`, this never starts a run."""
    return runs_of(study).filter(suggests=True).first()


def systems_of(study: Study) -> dict[str, System]:
    """By name. One that was made from notes of the test part is left out, since no gold here can judge it."""
    runs, suggesting = list(runs_of(study).order_by("pk")), suggesting_run(study)
    terms = suggesting.vocabulary.fingerprint if suggesting and suggesting.vocabulary else ""
    engines = {name: labeler(name) for name in ALGORITHMS}
    systems = {
        name: System(name, SystemKind.BUILT_IN, engine.fingerprint, terms, slow=engine.slow)
        for name, engine in engines.items()
    }
    origins = {each: origin_of(study, each) for each in study.algorithms.defer("content").order_by("name", "version")}
    own = [each for each, origin in origins.items() if origin != Origin.TEST_PART]
    latest = {algorithm.name: algorithm for algorithm in own}
    for each in own:
        listed = latest[each.name] == each or bool(suggesting and suggesting.algorithm == each)
        slow = each.kind != Algorithm.Kind.RULES and labeler(each).slow
        about = each.get_kind_display(), each.fingerprint, terms, origins[each], listed, slow
        systems[str(each)] = System(str(each), *about, (each.pk,))
    for run in sorted((run for run in runs if run.imported), key=str):
        name = f"{run.name} (imported)" if run.name in systems else run.name
        listed = run.outputs.filter(has_mentions=True).exists()  # a run of answers alone is not scored on mentions
        answers = bool(study.questions) and run.outputs.exclude(answers={}).exists()
        systems[name] = System(name, SystemKind.IMPORTED, "", listed=listed, sources=(run.pk,), answers=answers)

    seen = set(study.tasks.exclude(finished_at=None).values_list("run", flat=True).distinct())
    shown = defaultdict(list)
    for run in runs:
        if run.pk in seen:
            shown[run.name + AS_SUGGESTED].append(run)
    for name, some in shown.items():
        origin = origin_of(study, some[0].algorithm) if some[0].algorithm else ""
        keys = tuple(run.pk for run in some)
        if origin != Origin.TEST_PART:
            systems[name] = System(name, SystemKind.SUGGESTED, "", origin=origin, listed=False, sources=keys)
    return systems
