import pytest


@pytest.fixture
def client(api, lead, access):
    """The lead's API client."""
    return api(lead)


@pytest.fixture
def page(signed_in, lead, access):
    return signed_in(lead)
