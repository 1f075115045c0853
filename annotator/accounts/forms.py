from contextlib import suppress
from typing import Any

from django import forms
from django.contrib.auth import forms as auth_forms
from django.contrib.auth.password_validation import validate_password

from annotator.accounts.credentials import require_passwords
from annotator.accounts.models import User
from annotator.accounts.users import clean_username, find_user
from assertion import InputError

PASSWORD_HELP = "At least 12 characters. A few unrelated words make a good one."


def _password_field(label: str, help_text: str = "") -> forms.CharField:
    widget = forms.PasswordInput({"autocomplete": "new-password"})
    return forms.CharField(label=label, help_text=help_text, strip=False, max_length=1000, widget=widget)


class SignInForm(auth_forms.AuthenticationForm):
    error_messages = {"invalid_login": "That username and password don't match.", "inactive": "This account is off."}

    def clean_username(self) -> str:
        """Use the account's own spelling, so that changing the case doesn't get round the limit on failed tries."""
        name: str = self.cleaned_data["username"]
        with suppress(InputError):
            user = find_user(name)
            return user.username if user else clean_username(name).casefold()
        return name

    def clean(self) -> dict[str, Any]:
        require_passwords()
        return super().clean()


class NewAccountForm(forms.Form):
    """A name and password for a new account, or a password alone for the `account` that is being claimed."""

    username = forms.CharField(
        max_length=150,
        help_text="Your colleagues will see it beside your work.",
        widget=forms.TextInput({"autocomplete": "username", "autocapitalize": "none", "autofocus": True}),
    )
    password1 = _password_field("Password", PASSWORD_HELP)
    password2 = _password_field("Password again")

    def __init__(self, data: Any = None, account: User | None = None) -> None:
        super().__init__(data, initial={"username": account.username} if account else None)
        if account:
            self.fields["username"].disabled = True

    def clean_username(self) -> str:
        try:
            return clean_username(self.cleaned_data["username"])
        except InputError as error:
            raise forms.ValidationError(str(error)) from None

    def clean_password1(self) -> str:
        password: str = self.cleaned_data["password1"]
        validate_password(password, User(username=self.cleaned_data.get("username", "")))
        return password

    def clean_password2(self) -> str:
        again: str = self.cleaned_data["password2"]
        if self.cleaned_data.get("password1", again) != again:
            raise forms.ValidationError("The two passwords differ.")
        return again


class NewPasswordForm(auth_forms.SetPasswordForm):  # type: ignore[type-arg]
    new_password1 = _password_field("New password", PASSWORD_HELP)
    new_password2 = _password_field("New password again")


class ChangePasswordForm(NewPasswordForm, auth_forms.PasswordChangeForm):
    old_password = forms.CharField(
        label="Current password", strip=False, widget=forms.PasswordInput({"autocomplete": "current-password"})
    )


class ConnectForm(forms.Form):
    """Connecting replaces the password, so it asks for it: someone else may have found the session unattended."""

    password = forms.CharField(
        label="Your Pertinent password", strip=False, widget=forms.PasswordInput({"autocomplete": "current-password"})
    )

    def __init__(self, account: User, data: Any = None) -> None:
        super().__init__(data)
        self.account = account

    def clean_password(self) -> str:
        password: str = self.cleaned_data["password"]
        if not self.account.check_password(password):
            raise forms.ValidationError("That is not your password.")
        return password
