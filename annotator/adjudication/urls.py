from django.urls import path

from annotator.adjudication import api, views

urlpatterns = [
    path("studies/<str:study>/adjudicate/", views.queue, name="queue"),
    path("studies/<str:study>/adjudicate/next/", views.following, name="first-case"),
    path("studies/<str:study>/adjudicate/<int:item>/", views.case, name="case"),
    path("studies/<str:study>/adjudicate/<int:item>/next/", views.following, name="next-case"),
    path("studies/<str:study>/adjudicate/releases/", views.releases, name="releases"),
    path("studies/<str:study>/pilot/", views.pilot, name="pilot"),
    path("api/studies/<str:study>/cases/", api.CasesAPI.as_view(), name="api-cases"),
    path("api/studies/<str:study>/cases/<int:item>/", api.CaseAPI.as_view(), name="api-case"),
    path("api/studies/<str:study>/releases/", api.ReleasesAPI.as_view(), name="api-releases"),
    path("api/studies/<str:study>/pilot/review/", api.PilotReviewAPI.as_view(), name="api-pilot-review"),
]
