from datetime import timedelta

from django.conf import settings
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps
from django.utils import timezone


def forget_failed_sign_ins(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Release 0.1 kept what was typed, which may be a password or an invitation."""
    apps.get_model("axes", "AccessAttempt").objects.all().delete()


class Migration(migrations.Migration):
    dependencies = [("annotator", "0009_samples_and_reopening"), ("axes", "0010_accessattemptexpiration")]

    operations = [
        migrations.AddField("user", "identity", models.CharField(max_length=600, null=True, unique=True)),
        migrations.AddField("user", "locked_at", models.DateTimeField(null=True)),
        # The tokens that exist get a whole lifetime from the upgrade, so that no script stops on that day.
        migrations.AddField(
            "token",
            "expires_at",
            models.DateTimeField(default=timezone.now() + timedelta(days=settings.TOKEN_DAYS)),
            preserve_default=False,
        ),
        migrations.RunPython(forget_failed_sign_ins),
    ]
