from django.urls import path

from annotator.rating import api, views

urlpatterns = [
    path("api/tasks/<int:task>/", api.TaskAPI.as_view(), name="api-task"),
    path("api/studies/<str:study>/next/", api.NextTasksAPI.as_view(), name="api-next"),
    path("api/tasks/<int:task>/prelabel/", api.PrelabelAPI.as_view(), name="api-task-prelabel"),
    path("api/tasks/<int:task>/surroundings/", api.SurroundingsAPI.as_view(), name="api-task-surroundings"),
    path("api/studies/<str:study>/my-tasks/", api.OwnTasksAPI.as_view(), name="api-my-tasks"),
    path("api/studies/<str:study>/my-tasks/counts/", api.TaskCountsAPI.as_view(), name="api-my-task-counts"),
    path("studies/<str:study>/rate/", views.rate, name="rate"),
    path("studies/<str:study>/rate/list/", views.own_tasks, name="my-tasks"),
]
