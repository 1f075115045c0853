from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotator", "0020_fixed_under"),
    ]

    operations = [
        migrations.AddField(
            model_name="feedback",
            name="opened_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="qualifyingtask",
            name="exposed",
            field=models.BooleanField(default=False),
        ),
    ]
