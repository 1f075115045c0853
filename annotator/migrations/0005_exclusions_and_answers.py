from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotator", "0004_unapplied_steps"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="study",
            name="reshaping",
        ),
        migrations.AddField(
            model_name="decision",
            name="answers",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="decision",
            name="excluded",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="decision",
            name="policy",
            field=models.CharField(blank=True, max_length=20),
        ),
        migrations.AddField(
            model_name="outcome",
            name="answers",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="releaseitem",
            name="answers",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="task",
            name="answers",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="task",
            name="blind_answers",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="task",
            name="remarked_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AlterField(
            model_name="outcome",
            name="state",
            field=models.CharField(
                choices=[
                    ("waiting", "waiting for a rater"),
                    ("disputed", "raters disagree"),
                    ("skipped", "skipped by a rater"),
                    ("stale", "a judgment changed after the decision"),
                    ("excluded", "excluded by an adjudicator"),
                    ("gold", "Gold"),
                ],
                max_length=20,
            ),
        ),
    ]
