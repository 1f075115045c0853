"""A small study with a row in every table that an archive holds.

`python -m tests.annotator.exchange.sample_study FILE` writes its archive. Add such a file for each new version of the
format, and never replace one that a release has written.
"""

import os
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory


def fill(access):
    from annotator.adjudication.freezing import freeze
    from annotator.adjudication.settling import basis_of, settle_study
    from annotator.coaching.feedback import set_feedback
    from annotator.coaching.models import FeedbackSeen, Reply
    from annotator.common.progress import no_progress
    from annotator.corpus.preannotating import use_vocabulary
    from annotator.corpus.vocabularies import add_vocabulary
    from annotator.reports.keeping import report_json
    from annotator.reports.lineup import choose_algorithms
    from annotator.reports.reporting import Options, Report
    from annotator.reports.sharing import share_fields
    from annotator.studies.reshaping import apply_design
    from assertion import Quote
    from assertion.rules import RuleSet
    from assertion.schema import Question
    from tests.helpers import give_task, item_of, load, note

    study = access.study
    first, second = "Wheeze 🫁 but no [edema|absent].\r\nHad [gout|{}].", "Return if [fever|hypothetical]."
    load(access, note("n1", first.format("historical"), patient="007"), note("n2", second, patient="008"), rater="ann")
    load(access, note("n1", first.format("recent")), rater="ben")
    study.schema = replace(study.schema, questions=(Question("ill", "Is the patient ill?", ("yes", "no")),))
    study.save()
    load(access, replace(note("n2", second), answers={"ill": "no"}), rater="ben")
    load(access, replace(note("n3", "Mother has [asthma|other]."), answers={"ill": "no"}), gold=True)
    invented = [Quote("eczema", {"status": "present"})]
    load(access, replace(note("n3", "Mother has [asthma]."), answers={"ill": "yes"}, unplaced=invented), run="theirs")
    load(access, note("n4", "No zorp."))
    load(access, note("n4", "No [zorp|]."))

    ann, disputed = study.memberships.get(user__username="ann").user, item_of(study, "n1")
    decided = disputed.tasks.get(rater=ann).mentions
    disputed.decisions.create(number=1, adjudicator=access.user, basis=basis_of(disputed.tasks.all()), mentions=decided)
    settle_study(study)
    freeze(access, "first")
    report_json(Report(access, Options(release="first")))
    share_fields(access, ["ward"])
    choose_algorithms(access, "theirs", ["negex"])
    give_task(item_of(study, "n4"), ann)
    access.saw([disputed.pk], answers=True)
    stratum = study.strata.create(name="all", population=4, size=1)
    study.items.filter(pk=disputed.pk).update(stratum=stratum)
    stratum.frame.create(document=disputed.document, units=1)
    study.guidelines.update_or_create(version=1, defaults={"text": "Rate what is written.", "author": access.user})
    rules = RuleSet.builtin("negex")
    study.algorithms.create(
        name="ours", version=1, kind="rules", fingerprint=rules.fingerprint, content=rules.source.encode(), author=ann
    )
    study.drafts.create(author=ann, base="negex", source=rules.source)
    study.experiments.create(author=ann, mentions=4, result={"version": 1})
    study.qualifying_tasks.create(item=item_of(study, "n3"), rater=ann, round=1, answers={"ill": "yes"})
    set_feedback(access, open=True)
    Reply.objects.create(task=disputed.tasks.get(rater=ann), author=access.user, text="Yes, it is past.")
    FeedbackSeen.objects.create(task=disputed.tasks.get(rater=ann))
    check = study.gold_checks.create(author=access.user, items=1, attributes=study.attributes)
    check.findings.create(kind="repeated", group=0, item=disputed, start=0, end=disputed.end, mentions=decided)
    with TemporaryDirectory() as folder:
        Path(folder, "terms.csv").write_text("term,code\nzorp,Z1\nwheeze,R06.2\n")
        use_vocabulary(access, add_vocabulary(access, Path(folder, "terms.csv"), "terms.csv")[0])
    apply_design(access, no_progress)  # as the worker would: the study now asks for concepts


def main(path):
    import django
    from django.core.management import call_command

    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    os.environ.pop("DATABASE_URL", None)
    django.setup()
    call_command("migrate", verbosity=0)

    from annotator.accounts.models import User
    from annotator.studies.creating import create_study

    fill(create_study(User.objects.create_user("lead"), "Sample"))
    call_command("export_archive", "Sample", path)


if __name__ == "__main__":
    main(sys.argv[1])
