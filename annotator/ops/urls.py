from django.urls import path

from annotator.ops.people import account, account_api, signing_in, team, team_api
from annotator.studies import audit_api, audit_views

STUDY = "api/studies/<str:study>"

urlpatterns = [
    path("login/", signing_in.SignIn.as_view(), name="login"),
    path("logout/", signing_in.SignOut.as_view(), name="logout"),
    path("welcome/<str:secret>/", signing_in.first_account, name="first-run"),
    path("join/<str:secret>/", team.join, name="join"),
    path("reset/<uidb64>/<token>/", account.ResetPassword.as_view(), name="reset-password"),
    path("account/", account.account, name="account"),
    path("accounts/", account.accounts, name="accounts"),
    path("audit/", audit_views.server_audit, name="server-audit"),
    path("studies/<str:study>/team/", team.team, name="team"),
    path("studies/<str:study>/audit/", audit_views.study_audit, name="audit"),
    path("api/account/", account_api.MyAccountAPI.as_view(), name="api-my-account"),
    path("api/account/password/", account_api.PasswordAPI.as_view(), name="api-password"),
    path("api/account/tokens/", account_api.TokensAPI.as_view(), name="api-tokens"),
    path("api/account/tokens/<int:token>/", account_api.TokenAPI.as_view(), name="api-token"),
    path("api/accounts/", account_api.AccountsAPI.as_view(), name="api-accounts"),
    path("api/accounts/<int:account>/", account_api.AccountAPI.as_view(), name="api-account"),
    path("api/accounts/<int:account>/password-link/", account_api.PasswordLinkAPI.as_view(), name="api-password-link"),
    path("api/join/", team_api.JoinAPI.as_view(), name="api-join"),
    path("api/audit/", audit_api.AuditAPI.as_view(), name="api-server-audit"),
    path("api/audit/export/", audit_api.AuditExportAPI.as_view(), name="api-server-audit-export"),
    path(f"{STUDY}/members/", team_api.MembersAPI.as_view(), name="api-members"),
    path(f"{STUDY}/members/<int:member>/", team_api.MemberAPI.as_view(), name="api-member"),
    path(f"{STUDY}/invitations/", team_api.InvitationsAPI.as_view(), name="api-invitations"),
    path(f"{STUDY}/invitations/<int:invitation>/", team_api.InvitationAPI.as_view(), name="api-invitation"),
    path(f"{STUDY}/audit/", audit_api.AuditAPI.as_view(), name="api-audit"),
    path(f"{STUDY}/audit/export/", audit_api.AuditExportAPI.as_view(), name="api-audit-export"),
]
