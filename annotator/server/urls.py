from django.urls import path
from drf_spectacular.views import SpectacularAPIView

from annotator.server import api, views

urlpatterns = [
    path("api/health/", api.HealthAPI.as_view(), name="api-health"),
    path("api/docs/", views.api_docs_page, name="api-docs"),
    path("api/schema/", SpectacularAPIView.as_view(), name="api-schema"),
]
