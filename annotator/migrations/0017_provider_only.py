from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX, make_password
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps


def remove_passwords(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """An account that is connected to the sign-in provider has no password."""
    connected = apps.get_model("annotator", "User").objects.exclude(identity=None)
    connected.exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX).update(password=make_password(None))


class Migration(migrations.Migration):
    dependencies = [("annotator", "0016_corrections")]

    operations = [migrations.RunPython(remove_passwords, migrations.RunPython.noop)]
