from django.urls import path

from annotator.accounts import api, views

urlpatterns = [
    path("login/", views.SignIn.as_view(), name="login"),
    path("login/provider/", views.provider_return, name="provider-return"),
    path("logout/", views.SignOut.as_view(), name="logout"),
    path("welcome/<str:secret>/", views.first_account, name="first-run"),
    path("reset/<uidb64>/<token>/", views.ResetPassword.as_view(), name="reset-password"),
    path("account/", views.account, name="account"),
    path("accounts/", views.accounts, name="accounts"),
    path("api/account/", api.MyAccountAPI.as_view(), name="api-my-account"),
    path("api/account/password/", api.PasswordAPI.as_view(), name="api-password"),
    path("api/account/tokens/", api.TokensAPI.as_view(), name="api-tokens"),
    path("api/account/tokens/<int:token>/", api.TokenAPI.as_view(), name="api-token"),
    path("api/accounts/", api.AccountsAPI.as_view(), name="api-accounts"),
    path("api/accounts/<int:account>/", api.AccountAPI.as_view(), name="api-account"),
    path("api/accounts/<int:account>/password-link/", api.PasswordLinkAPI.as_view(), name="api-password-link"),
]
