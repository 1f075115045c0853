import os
import uuid
from urllib.parse import urlsplit

import pytest
from django.db import connection

from tests.servers import Server


@pytest.fixture
def new_server(tmp_path):
    """`new_server()` has an empty database of the kind that this test run uses, and isn't started."""
    servers, databases = [], []

    def make(**variables):
        if connection.vendor == "postgresql":
            databases.append(name := f"test_{uuid.uuid4().hex}")
            with connection._nodb_cursor() as cursor:
                cursor.execute(f"CREATE DATABASE {name}")
            variables["DATABASE_URL"] = urlsplit(os.environ["DATABASE_URL"])._replace(path=name).geturl()
        servers.append(Server(tmp_path / str(len(servers)), **variables))
        return servers[-1]

    yield make
    for server in servers:
        server.stop()
    for name in databases:
        with connection._nodb_cursor() as cursor:
            cursor.execute(f"DROP DATABASE {name} WITH (FORCE)")
