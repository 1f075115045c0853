from annotator.adjudication.freezing import freeze
from annotator.coaching.checking import check_gold
from annotator.coaching.feedback import set_feedback
from annotator.coaching.qualifying import give_qualification
from annotator.common.progress import no_progress
from tests.annotator.coaching.support import API, rule
from tests.helpers import load, note


def test_the_methods_tell_of_coaching_and_a_release_keeps_what_they_said(access, study, lead, ann, cat, api):
    def methods(release=""):
        return api(lead).get(f"/api/studies/trial/reports/methods/?release={release}").text

    load(access, note("n1", "She denies [fever]."), rater="ann")
    study.documents.update(split="development")
    freeze(access, "early")
    give_qualification(access, cat)
    study.qualifying_tasks.update(state="done")
    check_gold(access, no_progress, unaided=False, test_part=False)
    rule(access, "n1", "She denies [fever|absent].", "Denied")
    set_feedback(access, open=True)
    api(ann).get(API + "my-feedback/")
    freeze(access, "late")
    check_gold(access, no_progress, unaided=False, test_part=True)

    told = [
        "As a qualification, 1 rater rated",
        "Feedback was given: 1 rater saw",
        "checked once, leaving out the unaided items and the test part,",
        "1 correction followed",
    ]
    late, early = methods("late"), methods("early")
    assert [words for words in told if words not in late or words in early] == []
    assert "checked 2 times, including the test part, leaving out the unaided items," in methods()
