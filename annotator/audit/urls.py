from django.urls import path

from annotator.audit import api, views

urlpatterns = [
    path("audit/", views.server_audit, name="server-audit"),
    path("studies/<str:study>/audit/", views.study_audit, name="audit"),
    path("api/audit/", api.AuditAPI.as_view(), name="api-server-audit"),
    path("api/audit/export/", api.AuditExportAPI.as_view(), name="api-server-audit-export"),
    path("api/studies/<str:study>/audit/", api.AuditAPI.as_view(), name="api-audit"),
    path("api/studies/<str:study>/audit/export/", api.AuditExportAPI.as_view(), name="api-audit-export"),
]
