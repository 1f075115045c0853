from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotator", "0012_concepts_and_positive_rule"),
    ]

    operations = [
        migrations.AddField(
            model_name="study",
            name="listed_concepts",
            field=models.JSONField(default=list),
        ),
    ]
