"""Making one request of the walk, and noting all that came of it."""

import io
import re
import zipfile
from contextlib import ExitStack
from typing import NamedTuple
from unittest.mock import patch

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.http import HttpResponseBase
from django.test import Client
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart
from django.urls import reverse
from orjson import dumps

from annotator.audit.models import Event
from annotator.corpus.models import Exposure
from annotator.exchange.downloading import archive_job, export_job
from annotator.jobs.names import name_of_job
from tests.addresses import routes
from tests.annotator.access.planted import files, restore_files, rolled_back
from tests.helpers import run_jobs

WRITE = re.compile(r'\s*(?:INSERT(?: OR \w+)? INTO|UPDATE|DELETE FROM) "?(\w+)', re.IGNORECASE)
TELLING = ["Location", "Content-Disposition", "Pertinent-Summary"]
EXPORTING = [name_of_job(job) for job in (export_job, archive_job)]


IN_A_STUDY = {route.name for route in routes() if "study" in route.pattern.converters}


def address(rule, ids):
    parts = ["study"] * (rule.name in IN_A_STUDY) + rule.parts.split()
    return reverse(rule.name, args=[ids.get(part, part) for part in parts])


class Visit(NamedTuple):
    response: HttpResponseBase
    content: str  # the body and telling headers, with any export that the request led to
    changed: set  # the tables that were written to, and "files"
    seen: set  # the (item, kind) that went on record
    logged: bool


class Walker:
    """One person, with a session for the pages and a token for the API."""

    def __init__(self, planted, name, **options):
        self.planted, self.name = planted, name
        self.client, self.headers = Client(raise_request_exception=False, **options), {}
        if user := planted.people.get(name):
            self.client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
            self.headers = {"Authorization": f"Token {planted.tokens[name]}"}
        self.session = self.client.cookies.output(header="", attrs=[], sep=";")

    def visit(self, rule, method, ids):
        changed = set()

        def watch(execute, sql, *rest):
            changed.update(WRITE.findall(sql[:80]))
            return execute(sql, *rest)

        with rolled_back(), connection.execute_wrapper(watch):
            response = self._send(rule, method, ids)
            content = "\n".join([*(response.get(name, "") for name in TELLING), _text(response.getvalue())])
            if "annotator_job" in changed and self.planted.study.jobs.filter(name__in=EXPORTING, state="queued"):
                run_jobs()
            seen = set(Exposure.objects.values_list("item", "kind")) if Exposure._meta.db_table in changed else set()
        if method != "GET" and (now := files()) != self.planted.files:
            changed.add("files")
            exports = [now[path] for path in now.keys() - self.planted.files if "-export-" in str(path)]
            content += "".join(sorted(map(_text, exports)))
            restore_files(self.planted.files)
        return Visit(response, content, changed - {"django_session"}, seen, Event._meta.db_table in changed)

    def _send(self, rule, method, ids):
        path = address(rule, ids)
        data = {name: _filled(value, ids) for name, value in (rule.data or {}).items() if method != "GET"}
        is_api = path.startswith("/api/") and rule.name != "api-docs"
        if is_api and "file" not in data:
            body = {"data": dumps(data), "content_type": "application/json"}
        else:
            body = {"data": encode_multipart(BOUNDARY, data), "content_type": MULTIPART_CONTENT}
        self.client.cookies.clear()
        self.client.cookies.load("" if is_api and self.headers else self.session)
        with ExitStack() as stack:
            # These two are slow, read nothing of the study, and have tests of their own.
            if "demo" in rule.name:
                for module in ("views", "api"):
                    stack.enter_context(patch(f"annotator.demo.{module}.load_demo", return_value=self.planted.study))
            if rule.name == "api-schema":
                stack.enter_context(patch("drf_spectacular.generators.SchemaGenerator.get_schema", return_value={}))
            return self.client.generic(method, f"{path}?{rule.query}", headers=self.headers if is_api else {}, **body)


def _filled(value, ids):
    if isinstance(value, tuple):
        return SimpleUploadedFile(*value)
    return ids[value[1:-1]] if isinstance(value, str) and value.startswith("{") else value


def _text(content):
    if content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            content = b"\n".join(map(archive.read, archive.namelist()))
    return content.decode(errors="replace")
