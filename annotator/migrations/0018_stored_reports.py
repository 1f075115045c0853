import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotator", "0017_provider_only"),
    ]

    operations = [
        migrations.AddField(
            model_name="release",
            name="evidence_digest",
            field=models.CharField(blank=True, max_length=64),
        ),
        migrations.AddField(
            model_name="release",
            name="figures_digest",
            field=models.CharField(blank=True, default="not recorded", max_length=64),
        ),
        migrations.CreateModel(
            name="ReleaseView",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=64)),
                ("content", models.TextField()),
                ("seal", models.CharField(max_length=64)),
                (
                    "release",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="views",
                        to="annotator.release",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("release", "key"), name="one_view_of_a_kind_in_a_release")
                ],
            },
        ),
    ]
