from django.urls import path

from annotator.reports import api, views

PAGES = "studies/<str:study>/reports/"
API = f"api/{PAGES}"
FILE = "<slug:name>/<slug:key>.<slug:suffix>"

urlpatterns = [
    path(PAGES, views.tab_page, name="reports"),
    path(f"{PAGES}mentions/", views.mentions_page, name="report-mentions"),
    path(f"{PAGES}document/", views.report_file, name="report-document"),
    path(f"{PAGES}fields/", views.share_action, name="report-fields"),
    path(f"{PAGES}algorithms/", views.lineup_action, name="report-algorithms"),
    path(f"{PAGES}progress/<int:pk>/", views.progress, name="report-progress"),
    path(f"{PAGES}<slug:name>/", views.tab_page, name="report-tab"),
    path(f"{PAGES}{FILE}", views.exhibit_file, name="report-file"),
    path("api/studies/<str:study>/report/", api.ReportAPI.as_view(), name="api-report"),
    path(f"{API}mentions/", api.DevelopmentMentionsAPI.as_view(), name="api-report-mentions"),
    path(f"{API}mentions/test-part/", api.TestMentionsAPI.as_view(), name="api-report-test-mentions"),
    path(f"{API}fields/", api.SharedFieldsAPI.as_view(), name="api-report-fields"),
    path(f"{API}algorithms/", api.LineupAPI.as_view(), name="api-report-algorithms"),
    path(f"{API}document/", api.ReportFileAPI.as_view(), name="api-report-document"),
    path(f"{API}<slug:name>/", api.TabAPI.as_view(), name="api-report-tab"),
    path(f"{API}{FILE}", api.ExhibitFileAPI.as_view(), name="api-report-file"),
]
