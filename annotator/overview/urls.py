from django.urls import path

from annotator.overview import views

urlpatterns = [
    path("", views.home, name="home"),
    path("studies/<str:study>/", views.overview, name="study"),
]
