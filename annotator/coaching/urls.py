from django.urls import path

from annotator.coaching import api, views

PAGES = "studies/<str:study>/coaching/"
API = f"api/{PAGES}"
OWN = f"{API}my-qualification/"

urlpatterns = [
    path(PAGES, views.team_page, name="coaching"),
    path(f"{PAGES}feedback/", views.feedback_page, name="my-feedback"),
    path(f"{PAGES}reasons/", views.reasons_page, name="reasons"),
    path(f"{PAGES}comments/", views.comments_page, name="comments"),
    path(f"{PAGES}check/", views.check_page, name="gold-check"),
    path(f"{PAGES}qualification/", views.qualify, name="qualify"),
    path(f"{PAGES}qualification/results/", views.results_page, name="my-qualification"),
    path(f"{PAGES}qualification/<int:member>/", views.results_page, name="qualification"),
    path(f"{API}raters/", api.RaterFiguresAPI.as_view(), name="api-rater-figures"),
    path(f"{API}feedback/", api.FeedbackAPI.as_view(), name="api-feedback"),
    path(f"{API}reasons/", api.ReasonsAPI.as_view(), name="api-reasons"),
    path(f"{API}my-feedback/", api.OwnFeedbackAPI.as_view(), name="api-my-feedback"),
    path(f"{API}comments/", api.CommentsAPI.as_view(), name="api-comments"),
    path(f"{API}comments/<int:pk>/reply/", api.ReplyAPI.as_view(), name="api-reply"),
    path(f"{API}check/", api.CheckAPI.as_view(), name="api-gold-check"),
    path(f"{API}check/findings/", api.FindingsAPI.as_view(), name="api-findings"),
    path(f"{API}qualifications/", api.RoundsAPI.as_view(), name="api-qualifications"),
    path(f"{API}qualifications/<int:member>/", api.QualificationAPI.as_view(), name="api-qualification"),
    path(f"{OWN}results/", api.OwnResultsAPI.as_view(), name="api-my-qualification"),
    path(f"{OWN}next/", api.NextAPI.as_view(), name="api-qualifying-next"),
    path(f"{OWN}counts/", api.CountsAPI.as_view(), name="api-qualifying-counts"),
    path(f"{OWN}tasks/", api.TasksAPI.as_view(), name="api-qualifying-tasks"),
    path(f"{OWN}tasks/<int:pk>/", api.TaskAPI.as_view(), name="api-qualifying-task"),
    path(f"{OWN}tasks/<int:pk>/prelabel/", api.PrelabelAPI.as_view(), name="api-qualifying-prelabel"),
    path(f"{OWN}tasks/<int:pk>/surroundings/", api.SurroundingsAPI.as_view(), name="api-qualifying-surroundings"),
]
