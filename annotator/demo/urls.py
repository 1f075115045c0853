from django.urls import path

from annotator.demo import api, views

urlpatterns = [
    path("demo/", views.demo, name="demo"),
    path("api/demo/", api.DemoAPI.as_view(), name="api-demo"),
]
