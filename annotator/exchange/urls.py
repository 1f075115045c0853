from django.urls import path

from annotator.exchange import api, views

STUDY = "studies/<str:study>/"
API = f"api/{STUDY}"

urlpatterns = [
    path(f"{STUDY}notes/uploads/<str:token>/", views.upload_page, name="upload"),
    path(f"{STUDY}notes/uploads/<str:token>/correction/", views.correction_page, name="upload-correction"),
    path(f"{STUDY}notes/correction/", views.correction_page, name="correction"),
    path(f"{STUDY}notes/imports/", views.imports_page, name="imports"),
    path(f"{STUDY}notes/runs/<int:pk>/unplaced/", views.unplaced_page, name="unplaced"),
    path(f"{STUDY}export/", views.export_page, name="export"),
    path(f"{STUDY}export/<str:token>/", views.download_page, name="download"),
    path("import-archive/", views.import_archive_page, name="import-archive"),
    path(f"{API}import/", api.ImportAPI.as_view(), name="api-import"),
    path(f"{API}imports/", api.ImportsAPI.as_view(), name="api-imports"),
    path(f"{API}imports/<int:pk>/", api.UndoAPI.as_view(), name="api-undo-import"),
    path(f"{API}runs/", api.RunsAPI.as_view(), name="api-runs"),
    path(f"{API}runs/<int:pk>/", api.RunAPI.as_view(), name="api-run"),
    path(f"{API}runs/<int:pk>/unplaced/", api.UnplacedAPI.as_view(), name="api-unplaced"),
    path(f"{API}uploads/", api.UploadsAPI.as_view(), name="api-uploads"),
    path(f"{API}uploads/<str:token>/", api.UploadAPI.as_view(), name="api-upload"),
    path(f"{API}uploads/<str:token>/import/", api.UploadImportAPI.as_view(), name="api-upload-import"),
    path(f"{API}uploads/<str:token>/correction/", api.CorrectionAPI.as_view(), name="api-upload-correction"),
    path(f"{API}correction/", api.CorrectionAPI.as_view(), name="api-correction"),
    path(f"{API}export/", api.ExportAPI.as_view(), name="api-export"),
    path(f"{API}exports/", api.ExportJobAPI.as_view(), name="api-exports"),
    path(f"{API}exports/<str:token>/", api.DownloadAPI.as_view(), name="api-download"),
    path(f"{API}archive/", api.ArchiveAPI.as_view(), name="api-archive"),
    path("api/archives/", api.ArchiveImportAPI.as_view(), name="api-import-archive"),
]
