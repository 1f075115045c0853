"""The names under which jobs are stored, so that a queued job still runs after its function has moved."""

from collections.abc import Callable
from importlib import import_module
from typing import Any, TypeVar

from django.conf import settings

from assertion import InputError

JobFunction = TypeVar("JobFunction", bound=Callable[..., Any])

_functions: dict[str, Callable[..., Any]] = {}


def job_named(name: str) -> Callable[[JobFunction], JobFunction]:
    """Let a function run as a job. Changing a released job's name or arguments takes a migration."""

    def register(function: JobFunction) -> JobFunction:
        if _functions.setdefault(name, function) is not function:
            raise ValueError(f"Two jobs are named {name!r}.")
        return function

    return register


def name_of_job(function: Callable[..., Any]) -> str:
    for name, known in _functions.items():
        if known is function:
            return name
    raise ValueError(f"{function.__qualname__} needs @job_named to run as a job.")


def function_of_job(name: str) -> Callable[..., Any]:
    if name not in _functions:
        import_module(settings.ROOT_URLCONF)  # which imports every job; an idle worker saves memory by not doing so
    if name not in _functions:
        raise InputError("This job was started by another release of Pertinent. Start it again.")
    return _functions[name]
