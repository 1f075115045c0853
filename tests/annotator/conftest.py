import pytest
from django.test import Client
from rest_framework.test import APIClient

from annotator.accounts.tokens import create_token


@pytest.fixture(autouse=True)
def _database(db):
    pass


@pytest.fixture
def signed_in():
    """`signed_in(user)` is a browser client with that person's session."""

    def sign_in(user):
        client = Client()
        client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
        return client

    return sign_in


@pytest.fixture
def api():
    """`api(user)` is an API client with that person's token."""
    return lambda user: APIClient(headers={"Authorization": f"Token {create_token(user)}"})
