from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotator", "0015_algorithm_choices"),
    ]

    operations = [
        migrations.AddField(
            model_name="study",
            name="corrections",
            field=models.JSONField(default=list),
        ),
    ]
