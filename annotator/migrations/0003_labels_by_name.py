import orjson
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps

from annotator.common.fields import name_labels

COLUMNS = [
    ("document", "id", "spans"),
    ("item", "id", "spans"),
    ("output", "id", "mentions"),
    ("task", "id", "mentions"),
    ("task", "id", "blind"),
    ("decision", "id", "mentions"),
    ("outcome", "item_id", "mentions"),
    ("releaseitem", "id", "mentions"),
]


def store_labels_by_name(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """In SQL, since the models' field no longer reads the old form."""
    with schema_editor.connection.cursor() as cursor:
        for table, key, column in COLUMNS:
            select = f"SELECT {key}, {column} FROM annotator_{table} WHERE {key} > %s AND {column} <> '[]' ORDER BY 1 LIMIT 2000"
            cursor.execute(select, [0])
            while rows := cursor.fetchall():
                changed = [(orjson.dumps(name_labels(orjson.loads(stored))).decode(), pk) for pk, stored in rows]
                cursor.executemany(f"UPDATE annotator_{table} SET {column} = %s WHERE {key} = %s", changed)
                cursor.execute(select, [rows[-1][0]])


class Migration(migrations.Migration):
    dependencies = [("annotator", "0002_schema_and_design_versions")]

    operations = [migrations.RunPython(store_labels_by_name)]
