import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotator", "0006_job_names"),
    ]

    operations = [
        migrations.CreateModel(
            name="QuestionJudgment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("version", models.PositiveIntegerField()),
                ("question", models.CharField(max_length=40)),
                ("answer", models.TextField(blank=True)),
                ("exposed", models.BooleanField(default=False)),
                ("design_version", models.PositiveIntegerField(null=True)),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "task",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="question_judgments",
                        to="annotator.task",
                    ),
                ),
            ],
        ),
    ]
