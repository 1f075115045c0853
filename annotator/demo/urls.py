from django.urls import path

from annotator.demo import views

urlpatterns = [
    path("demo/", views.demo, name="demo"),
    path("api/demo/", views.DemoAPI.as_view(), name="api-demo"),
]
