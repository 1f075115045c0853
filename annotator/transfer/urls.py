from django.urls import path

from annotator.transfer.api import archives, documents, exports, imports, preannotation, trial
from annotator.transfer.pages.archive import import_archive_page
from annotator.transfer.pages.deletion import delete_document_page, delete_study_page
from annotator.transfer.pages.export import download_page, export_page
from annotator.transfer.pages.notes import document_page, notes_page, search_page
from annotator.transfer.pages.preannotation import preannotation_page
from annotator.transfer.pages.trial import api_docs_page, try_page
from annotator.transfer.pages.upload import upload_page

STUDY = "studies/<str:study>/"
API = f"api/{STUDY}"

urlpatterns = [
    path(f"{STUDY}notes/", notes_page, name="notes"),
    path(f"{STUDY}notes/search/", search_page, name="search-notes"),
    path(f"{STUDY}notes/uploads/<str:token>/", upload_page, name="upload"),
    path(f"{STUDY}notes/preannotation/", preannotation_page, name="preannotation"),
    path(f"{STUDY}notes/<int:pk>/", document_page, name="document"),
    path(f"{STUDY}notes/<int:pk>/delete/", delete_document_page, name="delete-document"),
    path(f"{STUDY}export/", export_page, name="export"),
    path(f"{STUDY}export/<str:token>/", download_page, name="download"),
    path(f"{STUDY}delete/", delete_study_page, name="delete-study"),
    path("import-archive/", import_archive_page, name="import-archive"),
    path("try/", try_page, name="try"),
    path("api/docs/", api_docs_page, name="api-docs"),
    path(f"{API}documents/", documents.DocumentsAPI.as_view(), name="api-documents"),
    path(f"{API}documents/search/", documents.SearchAPI.as_view(), name="api-search"),
    path(f"{API}documents/<int:pk>/", documents.DocumentAPI.as_view(), name="api-document"),
    path(f"{API}documents/<int:pk>/labels/", documents.LabelsAPI.as_view(), name="api-document-labels"),
    path(f"{API}documents/<int:pk>/deletion/", documents.DocumentDeletionAPI.as_view(), name="api-delete-document"),
    path(f"{API}deletion/", documents.StudyDeletionAPI.as_view(), name="api-delete-study"),
    path(f"{API}import/", imports.ImportAPI.as_view(), name="api-import"),
    path(f"{API}uploads/", imports.UploadsAPI.as_view(), name="api-uploads"),
    path(f"{API}uploads/<str:token>/", imports.UploadAPI.as_view(), name="api-upload"),
    path(f"{API}uploads/<str:token>/import/", imports.UploadImportAPI.as_view(), name="api-upload-import"),
    path(f"{API}preannotation/", preannotation.PreannotationAPI.as_view(), name="api-preannotation"),
    path(f"{API}vocabularies/", preannotation.VocabulariesAPI.as_view(), name="api-vocabularies"),
    path(f"{API}export/", exports.ExportAPI.as_view(), name="api-export"),
    path(f"{API}exports/", exports.ExportJobAPI.as_view(), name="api-exports"),
    path(f"{API}exports/<str:token>/", exports.DownloadAPI.as_view(), name="api-download"),
    path(f"{API}archive/", archives.ArchiveAPI.as_view(), name="api-archive"),
    path("api/archives/", archives.ArchiveImportAPI.as_view(), name="api-import-archive"),
    path("api/label/", trial.LabelAPI.as_view(), name="api-label"),
]
