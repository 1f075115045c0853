from django.urls import path
from drf_spectacular.views import SpectacularAPIView

from annotator.server import views

urlpatterns = [
    path("api/docs/", views.api_docs_page, name="api-docs"),
    path("api/schema/", SpectacularAPIView.as_view(), name="api-schema"),
]
