from django.urls import path

from annotator.ops.people import signing_in

urlpatterns = [
    path("login/", signing_in.SignIn.as_view(), name="login"),
    path("logout/", signing_in.SignOut.as_view(), name="logout"),
    path("welcome/<str:secret>/", signing_in.first_account, name="first-run"),
]
