"""An uploaded archive, which a job imports."""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.core.files.uploadedfile import UploadedFile
from django.urls import reverse

from annotator.accounts.models import User
from annotator.common.progress import Progress
from annotator.exchange.archive.loading import check_archive, load_archive
from annotator.exchange.archive.reading import open_archive
from annotator.jobs.files import Folder, receive
from annotator.jobs.models import Job
from annotator.jobs.names import job_named
from annotator.jobs.running import start_job
from annotator.studies.access import require_creator
from assertion import InputError


def start_archive_import(user: User, file: UploadedFile, name: str, me: str) -> Job:
    """`me` is this person's name in the archive, if they took part. They can't link anyone else to an account."""
    folder = receive(require_creator(user), "archive", [file])
    try:
        with open_archive(folder.content) as archive:
            name, _ = check_archive(archive, name, {me: user} if me else {})
    except InputError:
        folder.remove()
        raise
    return start_job(user, f"Importing the study {name}", archive_import_job, token=folder.token, name=name, me=me)


@job_named("import-archive")
def archive_import_job(user: User, progress: Progress, token: str, name: str, me: str) -> dict[str, Any]:
    folder = Folder.find(user, "archive", token)
    if result := folder.recall("result"):
        return dict(result)
    try:
        result = load_archive(require_creator(user), folder.content, name, {me: user} if me else {}, progress)
    except (InputError, PermissionDenied):
        folder.remove()
        raise
    return folder.finish({**result, "url": reverse("study", args=[result["study"]]), "link": "Open the study"})
