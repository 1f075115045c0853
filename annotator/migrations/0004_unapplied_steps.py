from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps

APPLYING = "Applying the new design"


def list_steps(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Release 0.1 kept what was left to do in a flag, and in the arguments of a job."""
    studies = apps.get_model("annotator", "Study").objects
    studies.filter(reshaping=True).update(unapplied={"regroup": 0, "recut": 0})
    for job in apps.get_model("annotator", "Job").objects.filter(title=APPLYING).exclude(state="done"):
        study = studies.get(pk=job.study_id)
        # The flag tells whether a later job has since done the other two.
        study.unapplied |= {step: 0 for step in ("settle", "redraw") if job.arguments.get(step)}
        study.save()
        job.arguments = {}
        job.save()


class Migration(migrations.Migration):
    dependencies = [("annotator", "0003_labels_by_name")]

    operations = [
        migrations.AddField("study", "unapplied", models.JSONField(default=dict)),
        migrations.RunPython(list_steps),
    ]
