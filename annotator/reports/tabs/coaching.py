"""What the methods say of qualification, feedback and checks of the gold."""

from collections import Counter
from collections.abc import Iterator

from annotator.adjudication.evidence import StudyRecord
from annotator.common.wording import counted

SCOPES = ("including", True), ("leaving out", False)


def coaching(record: StudyRecord) -> Iterator[str]:
    """The counts are of the whole study, whichever part is reported."""
    counts = Counter(record.coaching)
    if raters := counts["qualified_raters"]:
        yield (
            f"As a qualification, {counted(raters, 'rater')} rated items that already had gold "
            f"({counted(counts['qualifying_tasks'], 'rating')}); that work is in neither the agreement nor the gold."
        )
    if raters := counts["feedback_raters"]:
        later = counts["rated_after_feedback"]
        yield (
            f"Feedback was given: {counted(raters, 'rater')} saw an adjudicator's decision or reply on "
            f"{counts['feedback_tasks']:,} of their own finished items, without other raters' answers, and "
            + (f"went on to finish {later:,} more." if later else "rated nothing afterwards.")
        )
    if checks := counts["checks"]:
        wider = {"the unaided items": counts["checks_of_unaided"], "the test part": counts["checks_of_test_part"]}
        scope = {word: [name for name, times in wider.items() if bool(times) == taken] for word, taken in SCOPES}
        where = ", ".join(f"{word} {' and '.join(names)}" for word, names in scope.items() if names)
        neural = " and for labels that the neural algorithm confidently disputed"
        yield (
            f"The gold was checked {'once' if checks == 1 else f'{checks} times'}, {where}, for identical passages "
            f"with different gold{neural * (checks > counts['checks_without_neural'])}. That listed "
            f"{counted(counts['findings'], 'passage')}, and {counted(counts['corrections'], 'correction')} followed."
        )
        if disputed := counts["disputed_corrections"]:
            yield f"Of those, {disputed:,} followed a dispute by neural, which favours it on the corrected gold."
