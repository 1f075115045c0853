"""What the methods say of corrections to the notes' fields."""

from collections.abc import Iterator

from annotator.adjudication.evidence import StudyRecord
from annotator.common.wording import counted
from annotator.reports.tabs.common import listed


def corrections(record: StudyRecord) -> Iterator[str]:
    for each in (each for each in record.design.get("corrections", ()) if each["after_rating"]):
        done = {
            "corrected the metadata of {}": each["notes"],
            "regrouped {}": each["regrouped"],
            "moved {} from the test part to the development part": each["to_development"],
            "moved {} from the development part to the test part": each["to_test"],
        }
        said = [words.format(counted(size, "document")) for words, size in done.items() if size]
        yield f"After rating had begun, we {listed(said)}."
    if record.sampling.get("outdated"):
        yield "The sample was drawn before the patients were corrected, so no estimate was weighted to the corpus."
    elif record.sample_replaced:
        yield "The sample was drawn again from the corrected patients, and weighted estimates rest on that one alone."
    if record.sampling.get("field_corrected"):
        yield "The field that made the strata was corrected after the draw, and the strata were kept as drawn."
