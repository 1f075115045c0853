from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotator", "0018_stored_reports"),
    ]

    operations = [
        migrations.AddField(
            model_name="release",
            name="lineup",
            field=models.JSONField(null=True),
        ),
    ]
