from django.urls import path

from annotator.jobs import api, views

urlpatterns = [
    path("jobs/<int:pk>/", views.job_page, name="job"),
    path("api/jobs/", api.JobsAPI.as_view(), name="api-jobs"),
    path("api/jobs/<int:pk>/", api.JobAPI.as_view(), name="api-job"),
]
