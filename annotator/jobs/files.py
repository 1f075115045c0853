"""Where uploads wait for their job, and exports for their download. Each has a folder, which lasts a day at most."""

import errno
import re
import secrets
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any, Literal

import orjson
from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.http import Http404
from django.utils import timezone

from annotator.accounts.models import User
from annotator.jobs.models import ACTIVE, Job
from annotator.studies.access import Access
from annotator.studies.models import Study
from assertion import InputError
from assertion.formats.common.outputs import atomic_file

KEPT_FOR = timedelta(days=1)
TOKEN = re.compile(r"[0-9a-f]{32}")

Purpose = Literal["notes", "vocabulary", "archive", "export", "texts"]
Owner = Access | User


def _root() -> Path:
    return Path(settings.DATA_DIR, "transfers")


def _prefix(owner: Owner, purpose: Purpose) -> str:
    study, user = (owner.study.pk, owner.user) if isinstance(owner, Access) else (0, owner)
    return f"{study}-{user.pk if user else 0}-{purpose}-"


@dataclass(frozen=True)
class Folder:
    """One upload or export. The folder's name includes its study and its owner, so nobody else can reach it."""

    path: Path

    @staticmethod
    def make(owner: Owner, purpose: Purpose) -> "Folder":
        folder = Folder(_root() / (_prefix(owner, purpose) + secrets.token_hex(16)))
        folder.files.mkdir(parents=True)
        return folder

    @staticmethod
    def find(owner: Owner, purpose: Purpose, token: str) -> "Folder":
        folder = Folder(_root() / (_prefix(owner, purpose) + token))
        if not TOKEN.fullmatch(token) or not folder.path.is_dir():
            raise Http404("That file is no longer on the server.")
        return folder

    @staticmethod
    def all(owner: Owner, purpose: Purpose) -> "list[Folder]":
        return [Folder(path) for path in sorted(_root().glob(_prefix(owner, purpose) + "*"))]

    @property
    def token(self) -> str:
        return self.path.name.rpartition("-")[2]

    @property
    def files(self) -> Path:
        return self.path / "files"

    @property
    def content(self) -> Path:
        """The file, if there is just one, and otherwise the folder of files."""
        held = list(self.files.glob("*"))
        if not held:
            raise Http404("That file is no longer on the server.")
        return held[0] if len(held) == 1 else self.files

    @property
    def name(self) -> str:
        content = self.content
        return f"{len(list(content.iterdir())):,} files" if content.is_dir() else content.name

    def recall(self, what: str) -> Any:
        """What was last given to `remember`, or None."""
        try:
            return orjson.loads((self.path / f"{what}.json").read_bytes())
        except FileNotFoundError:
            return None

    def remember(self, what: str, value: Any) -> None:
        with atomic_file(self.path / f"{what}.json") as stream:
            stream.write(orjson.dumps(value))

    def finish(self, result: dict[str, Any]) -> dict[str, Any]:
        """Delete the files and keep the result. If the worker dies now, the job's next run returns that result."""
        self.remember("result", result)
        shutil.rmtree(self.files)
        return result

    def job(self) -> Job | None:
        """The job that is using this folder now, if any."""
        return Job.objects.filter(state__in=ACTIVE, arguments__token=self.token).first()

    def remove(self) -> None:
        shutil.rmtree(self.path, ignore_errors=True)


def receive(owner: Owner, purpose: Purpose, files: Sequence[UploadedFile]) -> Folder:
    """Keep uploaded files under their own names, which Django has cut down to the last part."""
    folder = Folder.make(owner, purpose)
    try:
        for file in files:
            _keep(file, folder.files)
    except BaseException:
        folder.remove()
        raise
    return folder


def _keep(file: UploadedFile, folder: Path) -> None:
    try:
        with (folder / str(file.name)).open("xb") as stream:
            stream.writelines(file.chunks())
    except FileExistsError:
        raise InputError("two files have this name. Rename one, or zip their folders.", file.name) from None
    except OSError as error:
        if error.errno in (errno.ENAMETOOLONG, errno.EINVAL):
            raise InputError("the server can't store a file of this name. Rename it.", file.name) from None
        raise


def remove_all(study: Study) -> None:
    for path in _root().glob(f"{study.pk}-*"):
        Folder(path).remove()


def remove_expired() -> None:
    for folder in map(Folder, _root().glob("*")):
        with suppress(FileNotFoundError):
            if folder.path.stat().st_mtime < (timezone.now() - KEPT_FOR).timestamp() and not folder.job():
                folder.remove()
