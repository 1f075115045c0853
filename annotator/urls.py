"""Every subject's routes, and the error pages."""

from django.urls import include, path

from annotator.server import errors

# Rating comes first because its routes are the ones called most.
SUBJECTS = [
    "rating",
    "adjudication",
    "studies",
    "assignment",
    "corpus",
    "exchange",
    "reports",
    "workbench",
    "coaching",
    "jobs",
    "accounts",
    "audit",
    "demo",
    "server",
]

urlpatterns = [path("", include(f"annotator.{subject}.urls")) for subject in SUBJECTS]

handler400 = errors.bad_request
handler403 = errors.forbidden
handler404 = errors.not_found
handler500 = errors.server_error
