from django.db import migrations, models

import annotator.studies.models


class Migration(migrations.Migration):
    dependencies = [
        ("annotator", "0011_release_evidence"),
    ]

    operations = [
        migrations.AddField(
            model_name="judgment",
            name="code",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="study",
            name="asks_concepts",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="study",
            name="not_positive",
            field=models.JSONField(default=annotator.studies.models.standard_exclusions),
        ),
        migrations.AddField(
            model_name="study",
            name="shown_fields",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="study",
            name="unasked_questions",
            field=models.JSONField(default=list),
        ),
    ]
