from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("annotator", "0021_coaching_exposure")]

    operations = [
        migrations.RenameField("release", "figures_digest", "code_digest"),
        migrations.AlterField("release", "code_digest", models.CharField(blank=True, max_length=64)),
    ]
