from django.urls import path

from annotator.assignment import api, views

STUDY = "studies/<str:study>/"
API = f"api/{STUDY}"

urlpatterns = [
    path(f"{STUDY}assign/", views.assign_page, name="assign"),
    path(f"{STUDY}assign/estimate/", views.estimate_part, name="estimate"),
    path(f"{STUDY}assign/strata/", views.strata_part, name="strata"),
    path(f"{API}assignment/", api.AssignmentAPI.as_view(), name="api-assignment"),
    path(f"{API}assignment/tasks/", api.AssignedTasksAPI.as_view(), name="api-assigned-tasks"),
    path(f"{API}assignment/reopen/", api.ReopenAPI.as_view(), name="api-reopen"),
    path(f"{API}assignment/reopen/cancel/", api.CancelReopeningAPI.as_view(), name="api-cancel-reopening"),
    path(f"{API}assignment/strata/", api.StrataAPI.as_view(), name="api-strata"),
    path(f"{API}assignment/sample/", api.SampleAPI.as_view(), name="api-sample"),
    path(f"{API}assignment/estimate/", api.EstimateAPI.as_view(), name="api-estimate"),
    path(f"{API}assignment/pilot/", api.PilotRoundAPI.as_view(), name="api-pilot-round"),
]
