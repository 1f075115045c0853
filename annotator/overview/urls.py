from django.urls import path

from annotator.overview import api, assign_api, assign_views, views

STUDY = "studies/<str:study>/"
API = f"api/{STUDY}"

urlpatterns = [
    path("", views.home, name="home"),
    path("new-study/", views.new_study, name="new-study"),
    path(STUDY, views.overview, name="study"),
    path(f"{STUDY}design/", views.design_page, name="design"),
    path(f"{STUDY}guidelines/", views.guidelines_page, name="guidelines"),
    path(f"{STUDY}guidelines/<int:version>/", views.guidelines_page, name="guidelines-version"),
    path(f"{STUDY}design/guidelines/", views.edit_guidelines, name="edit-guidelines"),
    path(f"{STUDY}assign/", assign_views.assign_page, name="assign"),
    path(f"{STUDY}assign/estimate/", assign_views.estimate_part, name="estimate"),
    path("api/studies/", api.StudiesAPI.as_view(), name="api-studies"),
    path("api/presets/", api.PresetsAPI.as_view(), name="api-presets"),
    path(API, api.StandingAPI.as_view(), name="api-study"),
    path(f"{API}design/", api.DesignAPI.as_view(), name="api-design"),
    path(f"{API}guidelines/", api.GuidelinesAPI.as_view(), name="api-guidelines"),
    path(f"{API}guidelines/standard/", api.StandardGuidelinesAPI.as_view(), name="api-standard-guidelines"),
    path(f"{API}guidelines/versions/", api.GuidelinesVersionsAPI.as_view(), name="api-guidelines-versions"),
    path(f"{API}assignment/", assign_api.AssignmentAPI.as_view(), name="api-assignment"),
    path(f"{API}assignment/tasks/", assign_api.AssignedTasksAPI.as_view(), name="api-assigned-tasks"),
    path(f"{API}assignment/reopen/", assign_api.ReopenAPI.as_view(), name="api-reopen"),
    path(f"{API}assignment/sample/", assign_api.SampleAPI.as_view(), name="api-sample"),
    path(f"{API}assignment/estimate/", assign_api.EstimateAPI.as_view(), name="api-estimate"),
    path(f"{API}assignment/pilot/", assign_api.PilotRoundAPI.as_view(), name="api-pilot-round"),
]
