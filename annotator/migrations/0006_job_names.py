from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps

# Release 0.1 stored a job as the dotted path of its function.
NAMES = {
    "annotator.adjudication.releases.freeze_job": "freeze",
    "annotator.corpus.preannotation.refresh": "preannotate",
    "annotator.ops.people.members.free_tasks": "free-tasks",
    "annotator.overview.reshaping.apply_design": "apply-design",
    "annotator.rating.assignment.assign_by_key": "assign",
    "annotator.rating.assignment.hand_over": "hand-over",
    "annotator.rating.assignment_changes.reopen": "reopen",
    "annotator.rating.assignment_changes.take_back": "take-back",
    "annotator.rating.sampling.draw_sample": "draw-sample",
    "annotator.rating.sampling_pilot.draw_pilot": "draw-pilot",
    "annotator.reports.backlog.catch_up_job": "update-reports",
    "annotator.transfer.archive.uploading.archive_import_job": "import-archive",
    "annotator.transfer.deletion.purge_job": "delete-study",
    "annotator.transfer.downloads.archive_job": "export-archive",
    "annotator.transfer.downloads.export_job": "export",
    "annotator.transfer.uploads.import_job": "import",
    "annotator.transfer.vocabularies.vocabulary_job": "load-vocabulary",
    "annotator.workbench.experiments.run": "run-experiment",
    "annotator.workbench.ordering.order_tasks": "order-tasks",
    "annotator.workbench.training.train": "train-model",
}


def name_jobs(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    for path, name in NAMES.items():
        apps.get_model("annotator", "Job").objects.filter(name=path).update(name=name)
    # These rows name 0.1's modules too. The worker queues every unfinished job afresh.
    apps.get_model("django_tasks_database", "DBTaskResult").objects.all().delete()


class Migration(migrations.Migration):
    dependencies = [("annotator", "0005_exclusions_and_answers"), ("django_tasks_database", "0001_initial")]

    operations = [migrations.RenameField("job", "function", "name"), migrations.RunPython(name_jobs)]
