from django.urls import path

from annotator.studies import api, views

STUDY = "studies/<str:study>/"
API = f"api/{STUDY}"

urlpatterns = [
    path("", views.home, name="home"),
    path("new-study/", views.new_study, name="new-study"),
    path(STUDY, views.overview, name="study"),
    path(f"{STUDY}design/", views.design_page, name="design"),
    path(f"{STUDY}design/schema/", views.schema_part_page, name="schema-part"),
    path(f"{STUDY}guidelines/", views.guidelines_page, name="guidelines"),
    path(f"{STUDY}guidelines/<int:version>/", views.guidelines_page, name="guidelines-version"),
    path(f"{STUDY}design/guidelines/", views.edit_guidelines, name="edit-guidelines"),
    path(f"{STUDY}delete/", views.delete_study_page, name="delete-study"),
    path("join/<str:secret>/", views.join, name="join"),
    path(f"{STUDY}team/", views.team, name="team"),
    path("api/studies/", api.StudiesAPI.as_view(), name="api-studies"),
    path("api/presets/", api.PresetsAPI.as_view(), name="api-presets"),
    path(API, api.StudySummaryAPI.as_view(), name="api-study"),
    path(f"{API}design/", api.DesignAPI.as_view(), name="api-design"),
    path(f"{API}design/unlabelled/", api.UnlabelledAPI.as_view(), name="api-unlabelled"),
    path(f"{API}guidelines/", api.GuidelinesAPI.as_view(), name="api-guidelines"),
    path(f"{API}guidelines/standard/", api.StandardGuidelinesAPI.as_view(), name="api-standard-guidelines"),
    path(f"{API}guidelines/versions/", api.GuidelinesVersionsAPI.as_view(), name="api-guidelines-versions"),
    path(f"{API}deletion/", api.StudyDeletionAPI.as_view(), name="api-delete-study"),
    path("api/join/", api.JoinAPI.as_view(), name="api-join"),
    path(f"{API}members/", api.MembersAPI.as_view(), name="api-members"),
    path(f"{API}members/<int:member>/", api.MemberAPI.as_view(), name="api-member"),
    path(f"{API}invitations/", api.InvitationsAPI.as_view(), name="api-invitations"),
    path(f"{API}invitations/<int:invitation>/", api.InvitationAPI.as_view(), name="api-invitation"),
]
