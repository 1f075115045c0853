"""Exports and archives made for a browser or the API to fetch."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from django.http import FileResponse
from django.urls import reverse

from annotator.audit.recording import audit
from annotator.common.errors import Conflict
from annotator.common.progress import Progress, no_progress
from annotator.exchange.archive.writing import check_archiving, write_archive
from annotator.exchange.exporting import WRITABLE, export_layer, open_layer
from annotator.exchange.layers import Layer
from annotator.jobs.files import Folder
from annotator.jobs.models import Job
from annotator.jobs.names import job_named
from annotator.jobs.running import start_job
from annotator.studies.access import Access, Right, slug_for


def start_export(access: Access, layer: Layer, format: str, level: str = "mention") -> Job:
    open_layer(access, layer, format, Counter(), level)
    title, token = f"Exporting {_named(layer, level)} as {format}", Folder.make(access, "export").token
    chosen = {"layer": str(layer), "format": format, "level": level}
    return start_job(access, title, export_job, cancellable=True, token=token, **chosen)


@job_named("export")
def export_job(
    access: Access, progress: Progress, token: str, layer: str, format: str, level: str = "mention"
) -> dict[str, Any]:
    name, chosen = _file_name(access, _named(layer, level), WRITABLE[format].suffix), Layer.parse(layer)
    return _fill(access, token, name, lambda path: export_layer(access, chosen, format, path, progress, level))


def _named(layer: Layer | str, level: str) -> str:
    return str(layer) if level == "mention" else f"{layer} by {level}"


def start_archiving(access: Access) -> Job:
    check_archiving(access)
    token = Folder.make(access, "export").token
    return start_job(access, "Archiving the study", archive_job, cancellable=True, token=token)


@job_named("export-archive")
def archive_job(access: Access, progress: Progress, token: str) -> dict[str, Any]:
    name = _file_name(access, "archive", ".zip")
    return _fill(access, token, name, lambda path: write_archive(access, path, progress))


def download(access: Access, token: str) -> FileResponse:
    folder = Folder.find(access.require(Right.MANAGE), "export", token)
    if folder.job():
        raise Conflict("This export is not ready yet.")
    content = folder.content
    if _blind_items(access) - set(folder.recall("withheld") or ()):
        raise Conflict(
            "You have been given items to rate since this was made, and it may hold their answers. Export again."
        )
    audit(access, "downloaded", content.name)
    return FileResponse(content.open("rb"), as_attachment=True)


class OneTimeFile(FileResponse):
    """A download whose folder is deleted once it has been sent."""

    def __init__(self, folder: Folder) -> None:
        super().__init__(folder.content.open("rb"), as_attachment=True)
        self.folder = folder

    def close(self) -> None:
        super().close()
        self.folder.remove()


def export_now(
    access: Access, layer: Layer, format: str, level: str = "mention"
) -> tuple[FileResponse, dict[str, Any]]:
    """Export within the request. The file is written in full first, so a failure never sends a truncated file."""
    open_layer(access, layer, format, Counter(), level)
    folder = Folder.make(access, "export")
    result = export_job(access, no_progress, folder.token, str(layer), format, level)
    return OneTimeFile(folder), result


def _fill(access: Access, token: str, name: str, write: Callable[[Path], dict[str, Any]]) -> dict[str, Any]:
    folder = Folder.find(access, "export", token)
    try:
        folder.remember("withheld", sorted(_blind_items(access)))
        # Written beside the files, so that a killed worker's draft is never taken for the export.
        result = write(folder.path / name)
        (folder.path / name).replace(folder.files / name)
    except BaseException:
        folder.remove()
        raise
    parts = [access.study.slug, token]
    return {
        **result,
        "url": reverse("download", args=parts),
        "link": "Download",
        "api_url": reverse("api-download", args=parts),
    }


def _blind_items(access: Access) -> set[int]:
    return set(access.unfinished().values_list("item", flat=True))


def _file_name(access: Access, what: str, suffix: str) -> str:
    return f"{access.study.slug[:30]}-{slug_for(what)[:30]}{suffix}"
