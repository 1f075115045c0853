from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotator", "0019_release_lineup"),
    ]

    operations = [
        migrations.AddField(
            model_name="item",
            name="fixed_under",
            field=models.PositiveIntegerField(null=True),
        ),
    ]
