from django.urls import path

from annotator.corpus import api, views

STUDY = "studies/<str:study>/"
API = f"api/{STUDY}"

urlpatterns = [
    path(f"{STUDY}notes/", views.notes_page, name="notes"),
    path(f"{STUDY}notes/search/", views.search_page, name="search-notes"),
    path(f"{STUDY}notes/preannotation/", views.preannotation_page, name="preannotation"),
    path(f"{STUDY}notes/vocabulary/", views.vocabulary_page, name="vocabulary"),
    path(f"{STUDY}notes/vocabulary/<str:token>/", views.vocabulary_upload_page, name="vocabulary-upload"),
    path(f"{STUDY}notes/<int:pk>/", views.document_page, name="document"),
    path(f"{STUDY}notes/<int:pk>/delete/", views.delete_document_page, name="delete-document"),
    path("try/", views.try_page, name="try"),
    path(f"{API}documents/", api.DocumentsAPI.as_view(), name="api-documents"),
    path(f"{API}documents/search/", api.SearchAPI.as_view(), name="api-search"),
    path(f"{API}documents/<int:pk>/", api.DocumentAPI.as_view(), name="api-document"),
    path(f"{API}documents/<int:pk>/labels/", api.LabelsAPI.as_view(), name="api-document-labels"),
    path(f"{API}documents/<int:pk>/deletion/", api.DocumentDeletionAPI.as_view(), name="api-delete-document"),
    path(f"{API}preannotation/", api.PreannotationAPI.as_view(), name="api-preannotation"),
    path(f"{API}vocabularies/", api.VocabulariesAPI.as_view(), name="api-vocabularies"),
    path(f"{API}vocabularies/preview/", api.VocabularyPreviewAPI.as_view(), name="api-vocabulary-preview"),
    path(f"{API}concepts/", api.ConceptsAPI.as_view(), name="api-concepts"),
    path("api/label/", api.LabelAPI.as_view(), name="api-label"),
    path("api/label/<str:token>/", api.LabelledAPI.as_view(), name="api-labelled"),
]
