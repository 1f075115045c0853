from annotator.studies.models import Study


def test_one_click_gives_gold_disagreements_and_work_left_to_try(signed_in, lead, study):
    assert signed_in(lead).post("/demo/").url == "/studies/demo/"
    demo = Study.objects.get(slug="demo")
    assert demo.documents.count() == 30
    assert demo.tasks.filter(rater=lead, state="open").count() == 4
    assert demo.outcomes.filter(queued=True).count() == 5
    assert demo.outcomes.filter(state="gold").count() >= 20
    assert not any(each.user.has_usable_password() for each in demo.memberships.exclude(user=lead))


def test_a_rater_cannot_make_a_study_this_way(signed_in, ann):
    assert signed_in(ann).post("/demo/").status_code == 403
