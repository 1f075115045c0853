"""Each stage lists its own pages and API routes."""

from django.urls import include, path
from drf_spectacular.views import SpectacularAPIView

from annotator.studies.job_views import JobAPI, JobsAPI, job_page

# Rating comes first because its routes are the ones called most.
STAGES = [
    "rating",
    "adjudication",
    "overview",
    "transfer",
    "reports",
    "workbench",
    "demo",
    "ops",
]

urlpatterns = [
    *(path("", include(f"annotator.{stage}.urls")) for stage in STAGES),
    path("jobs/<int:pk>/", job_page, name="job"),
    path("api/jobs/", JobsAPI.as_view(), name="api-jobs"),
    path("api/jobs/<int:pk>/", JobAPI.as_view(), name="api-job"),
    path("api/schema/", SpectacularAPIView.as_view(), name="api-schema"),
]
